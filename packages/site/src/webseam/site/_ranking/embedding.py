"""Give the pages of an index their vectors, from the text that it holds."""

from typing import Protocol

from webseam.read._meaning import ByWords, Ranker

from .._crawling.report import CrawlReport
from .pieces import pieces
from .store import PageVectors, Section


class Unembedded(Protocol):
    """The pages of an index that lack the vectors of a model."""

    def pages(self, embedder: str) -> list[tuple[int, str]]:
        """The number and digest of each."""

    def sections(self, page: int) -> list[Section]: ...

    def store(self, page: int, digest: str, embedder: str, vectors: PageVectors) -> None:
        """Keep them in place of another model's, unless the page has changed meanwhile."""


async def embed(index: Unembedded, ranker: Ranker, report: CrawlReport) -> None:
    """Each page is stored as it is done, so a later call goes on from one that was cut off."""
    if not ranker.is_on:
        return
    try:
        embedder = ranker.embedder()
    except ByWords:
        return  # No model has been downloaded. A search says so.
    pages = index.pages(embedder)
    report.unembedded = len(pages)
    try:
        for page, digest in pages:
            index.store(page, digest, embedder, await _vectors(index.sections(page), ranker))
            report.embedded += 1
            report.unembedded -= 1
    except ByWords as why:
        report.notes.append(f"Pages left without vectors: {report.unembedded:,}. {why}")


async def _vectors(sections: list[Section], ranker: Ranker) -> PageVectors:
    cut = [pieces(section) for section in sections]
    rows = await ranker.embed([text for texts in cut for text in texts])
    return PageVectors(rows, [number for number, texts in enumerate(cut) for _ in texts])
