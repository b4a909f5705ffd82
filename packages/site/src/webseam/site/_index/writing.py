"""One site of the index, held for writing."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, NamedTuple

from webseam.read import WebPage
from webseam.web import WebError

from .._crawling.crew import Crew
from .._crawling.frontier import Frontier, State
from .._crawling.memory import Memory
from .._keeping.held import HeldPages
from .._keeping.notices import Text
from .._ranking.entry import Entry, entry_of
from .._ranking.sections import links_of, sections_of, weight_of
from .._ranking.store import Page
from .._scope import Scope
from .._setup import Setup, usual_name
from .database import Database, Index
from .pages import delete_page, delete_pages_of, insert_page

# What an older run had read is too stale to go on from.
RESUME_SECONDS = 24 * 3_600


@contextmanager
def writing(index: Index, url: str) -> Iterator["SiteWriter"]:
    """The only writer of a site."""
    with (
        index.opened(create=True) as database,
        database.sole_writer(url),
        _writer(database, url, Crew()) as writer,
    ):
        yield writer


@asynccontextmanager
async def crawling(index: Index, url: str, max_seconds: float) -> AsyncIterator["SiteWriter"]:
    """A writer that may be one of a crew."""
    with index.opened(create=True) as database:
        async with database.crew(url, max_seconds) as crew:
            with _writer(database, url, crew) as writer:
                yield writer


@contextmanager
def _writer(database: Database, url: str, crew: Crew) -> Iterator["SiteWriter"]:
    """A site that is left with no pages is forgotten."""
    writer = SiteWriter(database, url, crew)
    try:
        yield writer
    finally:
        if writer.is_empty and crew.is_last():
            writer.drop()


class _Copy(NamedTuple):
    """A page as one site holds it."""

    site: int
    number: int
    digest: str


class SiteWriter:
    """The pages of one site as a `Shelf`, and the state of its run."""

    def __init__(self, database: Database, url: str, crew: Crew) -> None:
        self._database = database
        self.crew = crew
        with database.exclusively():
            name = usual_name(url, (each for (each,) in database.execute("SELECT name FROM sites")))
            query = "INSERT INTO sites (url, name) VALUES (?, ?) ON CONFLICT DO NOTHING"
            database.execute(query, (url, name))
        query = "SELECT id, started_at, setup FROM sites WHERE url = ?"
        self._site, self._started_at, setup = database.execute(query, (url,)).fetchone()
        self._url = url
        self.setup = Setup.from_json(setup, url)
        self.memory = Memory(database, self._site)
        self.frontier = Frontier(database, self._site)
        self.held = HeldPages(database, self._site)

    @property
    def is_empty(self) -> bool:
        return not self._select("SELECT 1 FROM pages WHERE site = ? LIMIT 1")

    @property
    def can_resume(self) -> bool:
        is_recent = self._started_at and time.time() - self._started_at < RESUME_SECONDS
        return bool(is_recent and self.frontier.count(State.READ))

    def set_up(self, setup: Setup) -> None:
        self.setup = setup
        with self._database.exclusively():
            query = "UPDATE sites SET setup = ? WHERE id = ?"
            self._database.execute(query, (setup.to_json(), self._site))

    def rename(self, name: str) -> None:
        with self._database.exclusively():
            for other, url in self._select("SELECT name, url FROM sites WHERE id != ?"):
                if other.casefold() == name.casefold():
                    raise WebError(
                        f"{url} already has the name {other}. Choose another, or drop that site "
                        f"with `webseam index --remove {other}`.",
                        "WEB_INVALID_ARGUMENTS",
                    )
            self._database.execute("UPDATE sites SET name = ? WHERE id = ?", (name, self._site))

    def move_to(self, url: str) -> None:
        """List the site under a wider folder, unless another has that. A usual name follows."""
        with self._database.exclusively():
            others = [name for (name,) in self._select("SELECT name FROM sites WHERE id != ?")]
            self._database.execute(
                "UPDATE sites SET url = ?, name = CASE name WHEN ? THEN ? ELSE name END "
                "WHERE id = ? AND NOT EXISTS (SELECT 1 FROM sites WHERE url = ?)",
                (url, usual_name(self._url, others), usual_name(url, others), self._site, url),
            )

    def begin_run(self) -> None:
        self._reset_run(started_at=time.time())

    def end_run(self, *, was_taken: bool) -> None:
        self._reset_run(indexed_at=time.time() if was_taken else None)

    def urls(self, scope: Scope | None = None) -> list[str]:
        return [url for (url,) in self._select("SELECT url FROM pages WHERE site = ?")]

    def digest_at(self, url: str) -> str | None:
        rows = self._select("SELECT digest FROM pages WHERE site = ? AND url = ?", url)
        return rows[0][0] if rows else None

    def digest_of(self, page: WebPage) -> str:
        return _digest(page)

    def text(self, url: str) -> Text:
        rows = self._select(
            "SELECT title, body FROM pages LEFT JOIN sections ON page = id "
            "WHERE site = ? AND url = ? ORDER BY number",
            url,
        )
        title = rows[0][0] if rows else ""
        return Text(title or "", "\n".join(body or "" for _, body in rows))

    async def store(self, page: WebPage) -> None:
        """Write a page. An edit also reaches the other sites that hold the same earlier text."""
        entry, digest = await asyncio.to_thread(_entry, page), _digest(page)
        with self._database.exclusively():
            copies = self._copies(page.url)
            earlier = next((copy.digest for copy in copies if copy.site == self._site), None)
            if earlier is None:
                insert_page(self._database, self._site, digest, entry)
            for copy in copies:
                if copy.digest == earlier:
                    delete_page(self._database, copy.number)
                    insert_page(self._database, copy.site, digest, entry)

    def remove(self, urls: Collection[str], *, everywhere: Collection[str]) -> None:
        for url in urls:  # A transaction each, so that the writers of other sites never wait long.
            with self._database.exclusively():
                for copy in self._copies(url):
                    if copy.site == self._site or url in everywhere:
                        delete_page(self._database, copy.number)

    def drop(self) -> int:
        """Remove the whole site, and say how many pages it had."""
        self._reset_run()
        self.memory.clear()
        with self._database.exclusively():
            self._database.execute("DELETE FROM sites WHERE id = ?", (self._site,))
            pages = delete_pages_of(self._database, self._site)
        self._site = None  # Its number may go to another site.
        return pages

    def _reset_run(self, started_at: float | None = None, indexed_at: float | None = None) -> None:
        # The frontier goes first: a page that it calls read must not be missing from those held.
        self.frontier.clear()
        self.held.clear()
        with self._database.exclusively():
            self._database.execute(
                "UPDATE sites SET started_at = ?, indexed_at = coalesce(?, indexed_at) "
                "WHERE id = ?",
                (started_at, indexed_at, self._site),
            )

    def _copies(self, url: str) -> list[_Copy]:
        in_any_site = "site IN (SELECT id FROM sites)"  # It lets SQLite use the key.
        query = f"SELECT site, id, digest FROM pages WHERE {in_any_site} AND url = ?"
        return [_Copy(*row) for row in self._database.execute(query, (url,))]

    def _select(self, query: str, *more: object) -> list[Any]:
        return self._database.execute(query, (self._site, *more)).fetchall()


def _entry(page: WebPage) -> Entry:
    """Making it is slow, so that precedes the transaction."""
    stated = (page.title, page.published_at, page.modified_at, page.language)
    links = links_of(page)
    linked = [link.address for link in links if link.kind == "link"]
    return entry_of(Page(0, page.url, *stated, weight_of(page, links)), sections_of(page), linked)


def _digest(page: WebPage) -> str:
    """A digest of all that the index takes from a page."""
    stated = (page.title, page.published_at, page.modified_at, page.language)
    anchors = [(anchor.name, anchor.start) for anchor in page.anchors]
    return hashlib.sha256(ascii((stated, anchors, page.markdown)).encode()).hexdigest()[:32]
