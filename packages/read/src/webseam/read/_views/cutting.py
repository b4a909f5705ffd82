"""Making a page's units and entries into pieces, which can be shown without the page."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

import attrs

from webseam.text.markdown import without_addresses

from .._finding.pieces import Piece
from .._page import WebPage
from .paging import Pager
from .units import Topic, Unit, topics_of, units_of

_HEADING_CHARS = 200


class Cutter:
    """Holds a page's `topics` and its `units`, none of which is longer than `longest`.

    A piece that would not fit in `room` goes without its heading, and then its table's header.
    """

    def __init__(self, page: WebPage, room: int, longest: int) -> None:
        self._room = room
        self._pager = Pager(page.markdown, page.is_markdown)
        self._pages = [
            (anchor.start, int(number[1]))
            for anchor in page.anchors
            if anchor.start < anchor.end
            and (number := re.fullmatch(r"page=(\d{1,9})", anchor.name))
        ]
        self._trail = cache(_trail)
        self.topics = topics_of(page)
        page_starts = {start for start, _ in self._pages}
        self.units = list(units_of(self._pager, self.topics, page_starts, longest))

    def texts(self) -> list[tuple[Unit, str]]:
        return [(unit, self._pager.text[unit.start : unit.end]) for unit in self.units]

    def piece(self, unit: Unit, *, has_wording: bool = False) -> Piece:
        piece = self._piece(unit, has_wording)
        if piece.cost > self._room:
            piece = attrs.evolve(piece, heading="")
        return attrs.evolve(piece, opener="") if piece.cost > self._room and unit.header else piece

    def _piece(self, unit: Unit, has_wording: bool = False) -> Piece:
        topic, text = unit.topic, self._pager.text[unit.start : unit.end]
        begun = self._pager.span_at(unit.start)
        table = self._pager.span_at(unit.end - 1) or begun if unit.header else None
        pages_begun = bisect_right(self._pages, unit.start, key=lambda page: page[0])
        # A definition opens with its own term, which the heading need not repeat.
        above = topic
        while above and above.start == unit.start:
            above = above.parent
        opener = self._pager.opener_at(unit.start)
        wording = f"{self._trail(above)}\n{without_addresses(opener + text)}" if has_wording else ""
        return Piece(
            start=unit.start,
            end=unit.end,
            text=text,
            heading=self._trail(above),
            opener=opener,
            closer=self._pager.closer_at(unit.end),
            topic=topic.start if topic else None,
            table=table.start if table else None,
            page=self._pages[pages_begun - 1][1] if pages_begun else None,
            is_in_definition=bool(topic and topic.is_definition),
            wording=wording,
        )

    def entries(self, named: Iterable[Topic | Unit], may_cut: bool) -> list[Piece]:
        """The named entries in reading order, less any that lies in another.

        One that is longer than the room is cut. Unless it `may_cut`, an entry is only part of what
        was asked, so one that would take half the room gives just its opening.
        """
        pieces: list[Piece] = []
        for entry in sorted(named, key=lambda each: each.start):
            if pieces and entry.start < pieces[-1].end:
                continue
            piece = self._piece(_whole(entry)) if isinstance(entry, Topic) else self.piece(entry)
            if may_cut and piece.cost > self._room:
                piece = self._beginning(piece)
            elif not may_cut and piece.cost > self._room // 2:
                opening = bisect_right(self.units, piece.start, key=lambda unit: unit.end)
                piece = self.piece(self.units[opening]) if opening < len(self.units) else piece
            pieces.append(attrs.evolve(piece, is_named=True, is_match=True))
        return pieces

    def _beginning(self, piece: Piece) -> Piece:
        size = max(self._room - (piece.cost - len(piece.text)), 1)  # `part` allows for a fence.
        end = self._pager.part(piece.start, size, piece.end).end
        text, closer = piece.text[: end - piece.start], self._pager.closer_at(end)
        return attrs.evolve(piece, end=end, text=text, closer=closer, is_cut=end < piece.end)


def _whole(topic: Topic) -> Unit:
    return Unit(topic.body if topic.body < topic.end else topic.start, topic.end, topic)


def _trail(topic: Topic | None) -> str:
    """The titles from the outside in, leaving out the outermost where they run long."""
    titles: list[str] = []
    length = 0
    while topic and (not titles or length + len(topic.label) <= _HEADING_CHARS):
        titles.append(topic.label[:_HEADING_CHARS])
        length += len(titles[-1]) + len(" > ")
        topic = topic.parent
    return " > ".join(reversed(titles))
