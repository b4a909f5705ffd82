"""Filling a budget with the best pieces, and joining them into passages.

Invariants:
- A piece comes whole or not at all. Named entries come first, and the rest in reading order.
- The pieces of one definition, or of one table, are one passage. So are neighbours in one section.
"""

from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from .._page import Passage
from .pieces import FRAME_CHARS, LABEL_CHARS, Piece

_GAP = "\n\n[…]\n\n"


class Selection:
    """The pieces that have been taken from one page, and their `cost` in characters."""

    def __init__(self, length: int) -> None:
        self.pieces: list[Piece] = []
        self.cost = 0
        self._length = length

    def add(self, piece: Piece, budget: int) -> bool:
        """Take the piece if the whole selection then fits the budget."""
        if self.cost + len(piece.text) > budget:
            return False
        pieces = list(self.pieces)
        insort(pieces, piece, key=lambda each: (not each.is_named, each.is_outside, each.start))
        passages = self._passages(pieces)
        cost = sum(map(_cost, passages, shown_headings(passages)))
        if cost <= budget:
            self.pieces, self.cost = pieces, cost
        return cost <= budget

    def passages(self) -> tuple[Passage, ...]:
        return self._passages(self.pieces)

    def _passages(self, pieces: Iterable[Piece]) -> tuple[Passage, ...]:
        runs: list[list[Piece]] = []
        for piece in pieces:
            if runs and _joint(runs[-1][-1], piece) is not None:
                runs[-1].append(piece)
            else:
                runs.append([piece])
        return tuple(map(self._passage, runs))

    def _passage(self, run: Sequence[Piece]) -> Passage:
        first, last = run[0], run[-1]
        text = first.opener + first.text
        for before, piece in pairwise(run):
            if _joint(before, piece):
                text = _closed(text, before) + _GAP + piece.opener
            text += piece.text
        return Passage(
            text=_closed(text, last),
            start=self._length if first.is_outside else first.start,
            end=self._length if first.is_outside else last.end,
            heading=first.heading,
            page=first.page,
            is_cut=last.is_cut,
            is_outside=first.is_outside,
        )


def shown_headings(passages: Iterable[Passage]) -> Iterator[str]:
    """Each passage's heading, less the titles that it shares with the one before."""
    before: list[str] = []
    for passage in passages:
        titles = passage.heading.split(" > ")
        shared = 0
        while shared < min(len(titles) - 1, len(before)) and titles[shared] == before[shared]:
            shared += 1
        yield "" if titles == before else " > ".join(["…"] * bool(shared) + titles[shared:])
        before = titles


def _joint(before: Piece, piece: Piece) -> str | None:
    """What stands between two pieces of one passage, or `None` if they belong apart."""
    if _place(before) != _place(piece) or before.is_cut or before.end > piece.start:
        return None
    if before.end == piece.start or (piece.table is not None and piece.table == before.table):
        return ""
    return _GAP if piece.is_in_definition else None


def _place(piece: Piece) -> tuple[object, ...]:
    return piece.topic, piece.page, piece.is_outside


def _closed(text: str, last: Piece) -> str:
    return "\n".join(filter(None, (text.strip("\n"), last.closer)))


def _cost(passage: Passage, heading: str) -> int:
    has_label = passage.page is not None or passage.is_outside
    return len(passage.text) + len(heading) + FRAME_CHARS + LABEL_CHARS * has_label
