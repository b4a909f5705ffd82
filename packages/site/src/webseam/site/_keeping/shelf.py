"""What a refresh needs of the place where a site is kept."""

from collections.abc import Collection
from typing import Protocol

from webseam.read import WebPage

from .._crawling.past import StoredPages
from .notices import Text


class Shelf(StoredPages, Protocol):
    """The stored pages of one site: its part of an index, or its files in a folder."""

    def text(self, url: str) -> Text:
        """What a stored page says."""

    async def store(self, page: WebPage) -> None: ...

    def remove(self, urls: Collection[str], *, everywhere: Collection[str]) -> None:
        """Drop these pages. Those of `everywhere` are gone for any site that holds them."""
