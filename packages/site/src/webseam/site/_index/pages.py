"""The tables of pages, and writing to them.

Invariants:
- A page's rows in all of these tables change in one transaction, which the caller holds.
- `vocabulary` may keep a word that no page has any more, until its site is dropped.
"""

from .._ranking.entry import Entry
from .._ranking.store import Page
from .database import Database

SCHEMA = (
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY,
        site INTEGER NOT NULL,
        url TEXT NOT NULL,
        digest TEXT NOT NULL,
        title TEXT,
        published_at TEXT,
        modified_at TEXT,
        language TEXT,
        weight REAL NOT NULL,
        read_as TEXT NOT NULL,
        length INTEGER NOT NULL,
        UNIQUE (site, url)
    )""",
    "CREATE INDEX pages_by_content ON pages (site, digest)",
    "CREATE INDEX pages_by_nearness ON pages (site, length(url))",
    """CREATE TABLE sections (
        page INTEGER NOT NULL,
        number INTEGER NOT NULL,
        name TEXT NOT NULL,
        trail TEXT NOT NULL,
        body TEXT NOT NULL,
        fragment TEXT NOT NULL,
        UNIQUE (page, number)
    )""",
    "CREATE TABLE tallies (page INTEGER PRIMARY KEY, tally BLOB NOT NULL)",
    """CREATE TABLE vocabulary (
        site INTEGER NOT NULL,
        word TEXT NOT NULL,
        PRIMARY KEY (site, word)
    ) WITHOUT ROWID""",
    """CREATE TABLE totals (
        site INTEGER NOT NULL,
        read_as TEXT NOT NULL,
        pages INTEGER NOT NULL,
        sections INTEGER NOT NULL,
        length INTEGER NOT NULL,
        PRIMARY KEY (site, read_as)
    )""",
    """CREATE TABLE vectors (
        page INTEGER PRIMARY KEY,
        site INTEGER NOT NULL,
        embedder TEXT NOT NULL,
        sections TEXT NOT NULL, -- as JSON: the section of each row
        rows BLOB NOT NULL      -- a signed byte for each number, times 127
    )""",
    "CREATE INDEX vectors_by_site ON vectors (embedder, site)",
)
PAGE_COLUMNS = ", ".join(Page._fields)


def insert_page(database: Database, site: int, digest: str, entry: Entry) -> None:
    page = entry.page._replace(site=site)
    query = f"INSERT INTO pages (digest, {PAGE_COLUMNS}) VALUES (?{', ?' * len(page)})"
    database.execute(query, (digest, *page))
    query = "SELECT id FROM pages WHERE site = ? AND url = ?"
    (number,) = database.execute(query, (site, page.url)).fetchone()
    database.executemany(
        "INSERT INTO sections VALUES (?, ?, ?, ?, ?, ?)",
        ((number, index, *section) for index, section in enumerate(entry.sections)),
    )
    database.execute("INSERT INTO tallies VALUES (?, ?)", (number, entry.tally))
    database.add_words(number, site, entry)
    _add_to_totals(database, site, page.read_as, 1, len(entry.sections), page.length)


def delete_page(database: Database, number: int) -> None:
    query = "SELECT site, read_as, length FROM pages WHERE id = ?"
    site, read_as, length = database.execute(query, (number,)).fetchone()
    database.execute("DELETE FROM pages WHERE id = ?", (number,))
    sections = database.execute("DELETE FROM sections WHERE page = ?", (number,)).rowcount
    for table in ("tallies", "vectors"):
        database.execute(f"DELETE FROM {table} WHERE page = ?", (number,))
    database.remove_words(number)
    _add_to_totals(database, site, read_as, -1, -sections, -length)


def delete_pages_of(database: Database, site: int) -> int:
    """Remove all of a site from these tables, and say how many pages it had."""
    pages = database.execute("SELECT id FROM pages WHERE site = ?", (site,)).fetchall()
    for (number,) in pages:
        delete_page(database, number)
    for table in ("vocabulary", "totals"):
        database.execute(f"DELETE FROM {table} WHERE site = ?", (site,))
    return len(pages)


def _add_to_totals(database: Database, site: int, read_as: str, *counts: int) -> None:
    database.execute(
        "INSERT INTO totals VALUES (?, ?, ?, ?, ?) ON CONFLICT (site, read_as) DO UPDATE SET "
        "pages = totals.pages + excluded.pages, sections = totals.sections + excluded.sections, "
        "length = totals.length + excluded.length",
        (site, read_as, *counts),
    )
