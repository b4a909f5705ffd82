"""The tables that every index has, in SQLite's spelling."""

from . import pages

_SITES = """CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    started_at REAL,  -- of a run that has not ended
    indexed_at REAL,  -- of the last run that did
    name TEXT,        -- every site has one, and no two differ only in case
    setup TEXT        -- as JSON
)"""

TABLES = (_SITES, *pages.SCHEMA)


def crawl_tables() -> tuple[str, ...]:
    """Those that only a writer needs, and makes if they are missing."""
    # Their modules bring in the reader, which a search has no use for.
    from .._crawling import frontier, memory
    from .._keeping import held

    return (*frontier.SCHEMA, *memory.SCHEMA, held.SCHEMA)
