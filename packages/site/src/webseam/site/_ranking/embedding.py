"""Give the pages of an index their vectors, from the text that it holds."""

from collections.abc import Callable
from typing import Protocol

from webseam.read._meaning import Ranker

from .pieces import pieces
from .store import PageVectors, Section

Progress = Callable[[int, int], object]
"""It is told how many pages are done, and how many there are to do."""


class Unembedded(Protocol):
    """The pages of an index that lack the vectors of a model."""

    def pages(self, embedder: str) -> list[tuple[int, str]]:
        """The number and digest of each."""

    def sections(self, page: int) -> list[Section]: ...

    def store(self, page: int, digest: str, embedder: str, vectors: PageVectors) -> None:
        """Keep them in place of another model's, unless the page has changed meanwhile."""


async def embed(index: Unembedded, ranker: Ranker, progress: Progress | None = None) -> int:
    """Each page is stored as it is done, so a later call goes on from one that was cut off."""
    embedder = ranker.embedder()
    pages = index.pages(embedder)
    for done, (page, digest) in enumerate(pages):
        if progress:
            progress(done, len(pages))
        cut = [pieces(section) for section in index.sections(page)]
        rows = await ranker.embed([text for texts in cut for text in texts])
        sections = [number for number, texts in enumerate(cut) for _ in texts]
        index.store(page, digest, embedder, PageVectors(rows, sections))
    return len(pages)
