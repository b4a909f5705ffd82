"""A page without the addresses of its links and images.

Offsets that a caller gives and gets are always those of the page itself, so that one from any
earlier result holds with or without addresses.
"""

from bisect import bisect_left, bisect_right
from typing import Any, TypeVar

import attrs

from webseam.text.markdown import address_cuts, replaced

from .._finding.pieces import Piece
from .._page import Part, WebPage

P = TypeVar("P", Part, Piece)


class Unlinked:
    """Holds the shorter page as `page`. `inward` leads to its offsets, and `outward` back."""

    def __init__(self, page: WebPage) -> None:
        self._length = len(page.markdown)
        self._cuts = address_cuts(page.markdown) if page.is_markdown else []
        self._removed = [0]  # The characters removed by the first 0, 1, 2… cuts.
        self._seams: list[int] = []  # Where each cut lies in the shorter page.
        for start, end, filler in self._cuts:
            self._seams.append(start - self._removed[-1])
            self._removed.append(self._removed[-1] + end - start - len(filler))
        self.page = self._moved(page, replaced(page.markdown, self._cuts))

    def inward(self, offset: int) -> int:
        passed = bisect_right(self._cuts, offset, key=lambda cut: cut[1])
        if passed < len(self._cuts):
            offset = min(offset, self._cuts[passed][0])
        return offset - self._removed[passed]

    def outward(self, part: P) -> P:
        return attrs.evolve(part, start=self._outward(part.start), end=self._outward(part.end))

    def _outward(self, offset: int) -> int:
        if offset == len(self.page.markdown):
            return self._length
        return offset + self._removed[bisect_left(self._seams, offset)]

    def _moved(self, page: WebPage, markdown: str) -> WebPage:
        def ends(start: int, end: int) -> dict[str, Any]:
            return {"start": self.inward(start), "end": self.inward(end)}

        return attrs.evolve(
            page,
            markdown=markdown,
            outline=tuple(attrs.evolve(h, offset=self.inward(h.offset)) for h in page.outline),
            anchors=tuple(attrs.evolve(a, **ends(a.start, a.end)) for a in page.anchors),
            definitions=tuple(attrs.evolve(d, **ends(d.start, d.end)) for d in page.definitions),
        )
