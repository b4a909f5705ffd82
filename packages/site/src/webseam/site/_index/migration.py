"""An index of version 1 becomes one of version 2, from the text that it holds."""

import logging

from .._ranking.entry import entry_of
from .._ranking.store import Page, Section
from .._setup import usual_name
from . import pages, sqlite
from .sqlite import Sqlite

_log = logging.getLogger("webseam.site")

MANY_PAGES = 500  # They take about five seconds.

# In version 1 a page's sections are numbered from its id times this, and a zero-width space stands
# between the characters of a script that has no spaces.
_SECTIONS_A_PAGE = 1 << 14
_GAP = "\u200b"


def migrate(database: Sqlite) -> None:
    """The caller holds the transaction, so a kill leaves version 1 as it was."""
    database.execute("ALTER TABLE sites ADD COLUMN name TEXT")
    database.execute("ALTER TABLE sites ADD COLUMN setup TEXT")
    names: list[str] = []
    for site, url in database.execute("SELECT id, url FROM sites ORDER BY id").fetchall():
        names.append(usual_name(url, names))
        database.execute("UPDATE sites SET name = ? WHERE id = ?", (names[-1], site))

    old = database.execute(
        "SELECT id, digest, site, url, title, published_at, NULL, language, weight FROM pages"
    ).fetchall()
    if len(old) > MANY_PAGES:
        _log.warning("Migrating an index of %d pages, once. Searches wait or time out.", len(old))
    for table in ("pages", "page_text"):  # First, so that the new rows take their room.
        database.execute(f"DROP TABLE {table}")
    for statement in (*pages.SCHEMA, *sqlite.SCHEMA):
        database.execute(statement)
    for number, digest, *stated in old:
        page = Page(*stated)
        pages.insert_page(database, page.site, digest, entry_of(page, _sections(database, number)))
    for table in ("section_text", "section_names"):
        database.execute(f"DROP TABLE {table}")


def _sections(database: Sqlite, page: int) -> list[Section]:
    rows = database.execute(
        "SELECT text.name, trail, body, fragment FROM section_text AS text "
        "JOIN section_names AS names ON names.rowid = text.rowid "
        "WHERE text.rowid >= ? AND text.rowid < ? ORDER BY text.rowid",
        (page * _SECTIONS_A_PAGE, (page + 1) * _SECTIONS_A_PAGE),
    )
    return [Section(*(text.replace(_GAP, "") for text in row)) for row in rows]
