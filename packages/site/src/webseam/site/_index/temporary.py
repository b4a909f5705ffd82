"""Room for the tables of a crawl that has no index."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from .schema import crawl_tables


@contextmanager
def temporary_database() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect("")) as database:  # It spills into a nameless file.
        for statement in crawl_tables():
            database.execute(statement)
        yield database
