"""A connection to the index file as a `Database`.

`postings` is FTS5 as a plain inverted index. A row is a page, and its words are the page's keys.
"""

import heapq
import json
import sqlite3
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager

from .._crawling.crew import Crew
from .._ranking.entry import Entry
from .._ranking.store import Key, Vectors
from .._ranking.terms import MARKS
from .._tables import among
from .vectors import unpacked

SCHEMA = (
    f"""CREATE VIRTUAL TABLE postings USING fts5 (
        keys, detail = none, columnsize = 0, tokenize = "ascii tokenchars '.{MARKS}'"
    )""",
    "CREATE VIRTUAL TABLE key_counts USING fts5vocab (postings, row)",
)


class Sqlite(sqlite3.Connection):
    lock: Callable[[str], AbstractContextManager[None]]
    """What holds a site. Whoever opens a file for writing sets it."""

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self:
            self.execute("BEGIN IMMEDIATE")
            yield

    def sole_writer(self, site: str) -> AbstractContextManager[None]:
        return self.lock(site)

    @asynccontextmanager
    async def crew(self, site: str, max_seconds: float) -> AsyncIterator[Crew]:
        with self.sole_writer(site):
            yield Crew()

    def add_words(self, page: int, site: int, entry: Entry) -> None:
        keys = " ".join(_token(Key(term, site, level)) for term, level in entry.levels.items())
        self.execute("INSERT INTO postings (rowid, keys) VALUES (?, ?)", (page, keys))
        self.execute(
            "INSERT OR IGNORE INTO vocabulary SELECT ?, value FROM json_each(?)",
            (site, json.dumps(sorted(entry.vocabulary))),
        )

    def remove_words(self, page: int) -> None:
        self.execute("DELETE FROM postings WHERE rowid = ?", (page,))

    def count(self, terms: Collection[str]) -> dict[Key, int]:
        query = "SELECT term, doc FROM key_counts WHERE term >= ? AND term <= ?"
        counts = {}
        for term in terms:
            for found, pages in self.execute(query, (f"{term}.", f"{term}/")):
                _, site, level = found.rsplit(".", 2)
                counts[Key(term, int(site), int(level))] = pages
        return counts

    def postings(self, keys: Collection[Key], limit: int) -> dict[Key, list[int]]:
        query = "SELECT rowid FROM postings(?) LIMIT ?"
        return {
            key: [page for (page,) in self.execute(query, (f'"{_token(key)}"', limit))]
            for key in keys
        }

    def add_vectors(self, page: int, rows: Vectors) -> None:
        """`nearest` goes through the table itself."""

    def nearest(
        self, embedder: str, vector: Vectors, sites: Collection[int], limit: int
    ) -> list[int]:
        query = f"SELECT page, rows FROM vectors WHERE embedder = ? AND site {among(sites)}"
        cosines = (
            ((unpacked(data).reshape(-1, len(vector)) @ vector).max(), page)
            for page, data in self.execute(query, (embedder, *sites))
            if data
        )
        return [page for _, page in heapq.nlargest(limit, cosines)]


def _token(key: Key) -> str:
    return f"{key.term}.{key.site}.{key.level}"
