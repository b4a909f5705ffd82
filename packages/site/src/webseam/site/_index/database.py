"""What differs between the places where an index is kept: a SQLite file, or PostgreSQL.

All other SQL is written once, for both.
"""

from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Protocol

from webseam.web import WebError

from .._crawling.crew import Crew
from .._ranking.entry import Entry
from .._ranking.store import Key, Vectors
from .._tables import Tables

VERSION = 2
"""Of the tables. Each place migrates its own."""


class Database(Tables, Protocol):
    """An open index: the shared tables, its locks, and its own ways to find pages."""

    def exclusively(self) -> AbstractContextManager[object]:
        """A transaction during which nobody else writes a site's row or any page."""

    def sole_writer(self, site: str) -> AbstractContextManager[None]:
        """Hold a site against every other writer, or raise `WEB_INDEX_BUSY`."""

    def crew(self, site: str, max_seconds: float) -> AbstractAsyncContextManager[Crew]:
        """Hold a site for a crawl, with others if this place can. It begins in this run's turn."""

    def add_words(self, page: int, site: int, entry: Entry) -> None:
        """List a page under its keys, and add to the table `vocabulary`."""

    def remove_words(self, page: int) -> None: ...

    def count(self, terms: Collection[str]) -> dict[Key, int]:
        """As `Store.count`."""

    def postings(self, keys: Collection[Key], limit: int) -> dict[Key, list[int]]:
        """As `Store.postings`."""

    def add_vectors(self, page: int, rows: Vectors) -> None:
        """Let `nearest` find a page for as long as its new row in the table `vectors` lasts."""

    def nearest(
        self, embedder: str, vector: Vectors, sites: Collection[int], limit: int
    ) -> list[int]:
        """As `Store.nearest`."""


class Index(Protocol):
    """A place. As a string it says where that is, with no password."""

    def opened(self, *, create: bool = False) -> AbstractContextManager[Database]:
        """An index that is not there is empty. Any failure of the database is a `WebError`."""

    def snapshot(self) -> AbstractContextManager[Database]:
        """The same, only to be read, as it is at one moment."""


def busy(place: object, site: str, how: str = "") -> WebError:
    return WebError(
        f"Another run is writing {site} in the index {place}{how}. Wait for it to end, or stop it, "
        "and try again.",
        "WEB_INDEX_BUSY",
    )


def later_version(place: object, version: int) -> WebError:
    return WebError(
        f"The index {place} has format version {version}, and this webseam reads version "
        f"{VERSION}. Upgrade webseam.",
        "WEB_INDEX_UNUSABLE",
    )
