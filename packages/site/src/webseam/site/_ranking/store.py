"""What a search needs of the place where an index is kept.

A store finds and counts, and scores nothing, so every store ranks alike. No call's cost grows with
the index, but for counting and for `nearest`.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"


class Site(NamedTuple):
    id: int
    name: str
    url: str
    title: str | None
    """Of the page nearest its start."""


class Totals(NamedTuple):
    """How much one site holds in one language."""

    site: int
    read_as: str
    pages: int
    sections: int
    length: int


class Page(NamedTuple):
    site: int
    url: str
    title: str | None
    published_at: str | None
    modified_at: str | None
    language: str | None
    """As the page declares it."""
    weight: float
    """Below 1 for a page that is mostly links, or one block of code."""
    read_as: str = ""
    """The language of its terms."""
    length: int = 0
    """In terms."""


class Section(NamedTuple):
    """A section or a definition, or a piece of a long one."""

    name: str
    """Its heading or term."""
    trail: str
    """The page's title and the names above it."""
    body: str
    fragment: str


class Key(NamedTuple):
    """It stands for the pages of a site that use a term about equally much, as `level` says."""

    term: str
    site: int
    level: int


class PageVectors(NamedTuple):
    """A row for each piece of a page, in order, and the number of the section that each is of."""

    rows: Vectors
    sections: list[int]


class Store(Protocol):
    """An index as it was at one moment. Pages go by number."""

    def sites(self) -> list[Site]: ...

    def holds(self, url: str, names: Collection[str]) -> bool:
        """Whether one of the sites with these names has a page at this very address."""

    def totals(self) -> list[Totals]: ...

    def count(self, terms: Collection[str]) -> dict[Key, int]:
        """How many pages each key of these terms has."""

    def postings(self, keys: Collection[Key], limit: int) -> dict[Key, list[int]]:
        """The pages of each key, up to `limit` of them."""

    def vocabulary(self, site: int, prefix: str, limit: int) -> list[str]:
        """A site's words that begin so. Some may be of pages that it no longer has."""

    def pages(self, numbers: Collection[int]) -> dict[int, Page]: ...

    def tallies(self, numbers: Collection[int]) -> dict[int, bytes]:
        """Each page's `Entry.tally`."""

    def sections(self, page: int, start: int, stop: int) -> list[Section]:
        """A slice of a page's sections."""

    def nearest(
        self, embedder: str, vector: Vectors, sites: Collection[int], limit: int
    ) -> list[int]:
        """The pages that have a vector nearest to this one, nearest first."""

    def vectors(self, embedder: str, numbers: Collection[int]) -> dict[int, PageVectors]:
        """The vectors of those of the pages that have them."""

    def count_embedded(self, embedder: str, sites: Collection[int]) -> int: ...
