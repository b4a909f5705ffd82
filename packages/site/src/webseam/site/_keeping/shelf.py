"""What a refresh needs of the place where a site is kept."""

from collections.abc import Collection, Iterable
from typing import Protocol

from webseam.read import WebPage

from .._scope import Scope
from .notices import Text


class Shelf(Protocol):
    """The stored pages of one site: its part of an index, or its files in a folder."""

    removes_pages: bool

    def urls(self, scope: Scope) -> Iterable[str]:
        """The address of each page. `scope` is where the site is now, which may be elsewhere."""

    def digest_at(self, url: str) -> str | None:
        """A digest of what is stored for an address, if anything is."""

    def digest_of(self, page: WebPage) -> str:
        """What `digest_at` gives once the page is stored."""

    def text(self, url: str) -> Text:
        """What a stored page says."""

    async def store(self, page: WebPage) -> None: ...

    def remove(self, urls: Collection[str], *, everywhere: Collection[str]) -> None:
        """Drop these pages. Those of `everywhere` are gone for any site that holds them."""
