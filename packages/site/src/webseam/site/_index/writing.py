"""One run of `index` over one site.

Pages are stored as they come, and removed only at the end of a run that saw the whole site.
"""

import hashlib
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Self

from webseam.read import WebPage

from .._crawling.frontier import Frontier, State
from .._scope import identity
from .database import SECTIONS_A_PAGE
from .sections import Section, weight_of
from .words import spaced

# What an older run had read is too stale to go on from.
RESUME_SECONDS = 24 * 3_600
KNOWN_AT_ONCE = 1_000
MAX_NOTICE_CHARACTERS = 1_500


class Refresh:
    """As a context, it forgets a new site of which nothing could be read."""

    def __init__(self, database: sqlite3.Connection, url: str) -> None:
        self._database = database
        with database:
            database.execute("INSERT OR IGNORE INTO sites (url) VALUES (?)", (url,))
            query = "SELECT id, started_at FROM sites WHERE url = ?"
            self._site, started_at = database.execute(query, (url,)).fetchone()
            self.frontier = Frontier(database, self._site)
            is_recent = started_at and time.time() - started_at < RESUME_SECONDS
            if is_recent and self.frontier.count(State.READ):
                self._execute(  # What failed gets another try, and nothing is gone on an old word.
                    "UPDATE visits SET state = :waiting WHERE site = :site AND state != :read",
                    waiting=State.WAITING,
                    read=State.READ,
                )
            else:
                self._execute("DELETE FROM visits WHERE site = :site")
                self._execute(
                    "UPDATE sites SET started_at = :now WHERE id = :site", now=time.time()
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._execute("SELECT 1 FROM pages WHERE site = :site LIMIT 1").fetchall():
            remove_site(self._database, self._site)

    def known(self) -> Iterator[str]:
        """The address of each page that the index has."""
        last = ""
        while rows := self._execute(
            "SELECT url FROM pages WHERE site = :site AND url > :last ORDER BY url LIMIT :count",
            last=last,
            count=KNOWN_AT_ONCE,
        ).fetchall():
            yield from (url for (url,) in rows)
            (last,) = rows[-1]

    def keeps(self, page: WebPage) -> bool:
        """Whether the index has this page and should leave it as it is.

        So it is when nothing has changed, and when the page has turned into the same few words as
        another, as a notice of maintenance does at every address.
        """
        query = "SELECT digest FROM pages WHERE site = :site AND url = :url"
        stored = self._execute(query, url=page.url).fetchall()
        digest = _digest(page)
        if not stored or len(page.markdown) > MAX_NOTICE_CHARACTERS:
            return stored == [(digest,)]
        query = "SELECT 1 FROM pages WHERE site = :site AND digest = :digest LIMIT 1"
        return bool(self._execute(query, digest=digest).fetchall())

    def store(self, page: WebPage, sections: Sequence[Section]) -> None:
        title, weight = page.title or "", weight_of(page)
        stated = (page.title, page.published_at, page.language)
        names = spaced("\n".join(section.name for section in sections))
        body = spaced("\n".join(section.body for section in sections))
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            query = "SELECT id FROM pages WHERE site = :site AND url = :url"
            _remove_pages(database, self._execute(query, url=page.url).fetchall())
            number = database.execute(
                "INSERT INTO pages (site, url, digest, title, published_at, language, weight, "
                "length) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (self._site, page.url, _digest(page), *stated, weight, len(body)),
            ).lastrowid
            database.execute(
                "INSERT INTO page_text (rowid, title, names, body) VALUES (?, ?, ?, ?)",
                (number, spaced(title), names, body),
            )
            for row, section in enumerate(sections, (number or 0) * SECTIONS_A_PAGE):
                database.execute(
                    "INSERT INTO section_text (rowid, name, trail, body) VALUES (?, ?, ?, ?)",
                    (row, spaced(section.name), spaced(section.trail), spaced(section.body)),
                )
                database.execute(
                    "INSERT INTO section_names (rowid, name, fragment) VALUES (?, ?, ?)",
                    (row, spaced(section.name), section.fragment),
                )

    def finish(self, *, is_complete: bool) -> int:
        """End the run, and say how many pages were gone."""
        self._database.create_function("identity_of", 1, identity)
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            gone = self._execute(
                "SELECT id FROM pages JOIN visits ON visits.site = pages.site "
                "AND visits.identity = identity_of(pages.url) "
                "WHERE pages.site = :site AND state = :gone AND :is_complete",
                gone=State.GONE,
                is_complete=is_complete,
            ).fetchall()
            _remove_pages(database, gone)
            self._execute("DELETE FROM visits WHERE site = :site")
            self._execute(
                "UPDATE sites SET started_at = NULL, indexed_at = :now WHERE id = :site",
                now=time.time(),
            )
        return len(gone)

    def _execute(self, query: str, **values: object) -> sqlite3.Cursor:
        return self._database.execute(query, {"site": self._site, **values})


def remove_site(database: sqlite3.Connection, site: int) -> int:
    """Also say how many pages it had."""
    with database:
        database.execute("DELETE FROM sites WHERE id = ?", (site,))
        database.execute("DELETE FROM visits WHERE site = ?", (site,))
        pages = database.execute("SELECT id FROM pages WHERE site = ?", (site,)).fetchall()
        _remove_pages(database, pages)
    return len(pages)


def _digest(page: WebPage) -> str:
    """Of all that the index takes from a page."""
    stated = (page.title, page.published_at, page.language)
    anchors = [(anchor.name, anchor.start) for anchor in page.anchors]
    return hashlib.sha256(ascii((stated, anchors, page.markdown)).encode()).hexdigest()[:32]


def _remove_pages(database: sqlite3.Connection, ids: Sequence[tuple[int]]) -> None:
    database.executemany("DELETE FROM pages WHERE id = ?", ids)
    database.executemany("DELETE FROM page_text WHERE rowid = ?", ids)
    rows = [(page * SECTIONS_A_PAGE, (page + 1) * SECTIONS_A_PAGE) for (page,) in ids]
    database.executemany("DELETE FROM section_text WHERE rowid >= ? AND rowid < ?", rows)
    database.executemany("DELETE FROM section_names WHERE rowid >= ? AND rowid < ?", rows)
