"""Index a page's Markdown: its outline, its definitions, and what each fragment points to.

An id may sit on a heading, in it, on a wrapper, or on an empty element somewhere before it. So
each id is first brought to a block that was written, and that block decides the range.

A "place" here is a position in `Writing.indices`, which skips the blocks that were not written.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, TypeVar

import attrs

from webseam.extract._document import Anchor, Definition, Heading
from webseam.extract._dom.layout import CELLS, HEADINGS, Block, Box, Layout
from webseam.extract._markdown.blocks import Writing
from webseam.extract._markdown.headings import MAX_LEAD_LENGTH, MAX_TITLE_BLOCKS
from webseam.extract._markdown.terms import MAX_TERM_LENGTH, find_entries, terms_in

MAX_ENTRIES = 50_000
MAX_NAME_LENGTH = 500
MAX_SKIPPED_BLOCKS = 20  # A bar of links may stand between an anchor and its heading.
MAX_WRAPPERS = 6
NEARBY_RUNS = 6
MAX_SHARING_HEADINGS = 20

_Range = tuple[int, int]  # Of characters in the Markdown.
_Entry = TypeVar("_Entry", Anchor, Definition)

_UNITS = frozenset({"li", "tr", "aside", "figure", "table"})
_FOOTNOTE = re.compile("note|fn|ftn")


class _Extent(NamedTuple):
    """How far the section of a heading runs."""

    level: int
    first: int  # A place.
    end: int  # An offset.


class Navigator:
    """Indexes the Markdown of one page, whose title came from the block `headline`."""

    def __init__(self, layout: Layout, writing: Writing, headline: int | None) -> None:
        self._layout = layout
        self._writing = writing
        self._indices = writing.indices
        self._headline = headline
        self._whole = 0, len(writing.markdown)
        self._headings = [p for p, index in enumerate(writing.indices) if index in writing.titles]
        # The section or definition that a place opens.
        self._ranges: dict[int, _Range] = {}
        self._add_sections()
        self._identified = [box for box in layout.boxes if "id" in box.attributes]
        self.definitions = _in_order(self._add_definitions())

    def outline(self, title: str | None) -> tuple[Heading, ...]:
        """The headings, after the `title` that opens the Markdown."""
        outline = [Heading(1, title, 0)] if title else []
        outline += map(self._heading, self._headings)
        return (*outline, *self._added_headings())[:MAX_ENTRIES]

    def anchors(self) -> tuple[Anchor, ...]:
        """What each id points to. Of several that are the same, the first counts."""
        of_boxes = ((box.attributes["id"], self._range_of_box(box)) for box in self._identified)
        anchors: dict[str, Anchor] = {}
        for name, found in chain(of_boxes, self._target_ranges()):
            if found and name and name not in anchors and len(name) <= MAX_NAME_LENGTH:
                anchors[name] = Anchor(name, *found)
        return _in_order(anchors.values())

    def _heading(self, place: int) -> Heading:
        index = self._indices[place]
        title = self._layout.blocks[index].text[:MAX_TERM_LENGTH]
        return Heading(self._writing.titles[index].level, title, self._writing.starts[place])

    def _added_headings(self) -> list[Heading]:
        """The headings after the last block, which come from what the page states about itself."""
        start = self._writing.written
        if "#" not in self._writing.markdown[start:]:
            return []
        from webseam.extract._markdown.outline import index_markdown  # Few pages need it.

        outline, _ = index_markdown(self._writing.markdown[start:])
        return [attrs.evolve(found, offset=start + found.offset) for found in outline]

    def _place(self, index: int) -> int:
        """The place of the first block written at or after `index`."""
        return bisect_left(self._indices, index)

    def _add_sections(self) -> None:
        """A section ends before the next heading not below it. An empty one shares the next."""
        starts, ends = self._writing.starts, self._writing.ends
        later: list[_Extent] = []  # Those that could end an earlier one, the nearest last.
        sharing = 0
        for place in reversed(self._headings):
            title = self._writing.titles[self._indices[place]]
            while later and later[-1].level > title.level:
                later.pop()
            following = later[-1] if later else _Extent(level=0, first=len(ends), end=0)
            is_empty = following.first == self._place(title.end) and following.level == title.level
            sharing = sharing + 1 if is_empty else 0
            if 0 < sharing <= MAX_SHARING_HEADINGS:
                end = following.end
            else:
                end = ends[max(place, following.first - 1)]
            first = self._place(title.start)
            for lead in range(first, place + 1):
                self._ranges[lead] = starts[lead], end
            later.append(_Extent(title.level, first, end))

    def _add_definitions(self) -> Iterator[Definition]:
        layout, starts, ends = self._layout, self._writing.starts, self._writing.ends
        named = {index: name for name, index, run in layout.targets if run <= NEARBY_RUNS}
        for box in self._identified:
            if box.end == box.start + 1:
                named[box.start] = box.attributes["id"] or ""
        for entry in find_entries(layout, self._writing, named):
            first, stop = self._place(entry.terms[0]), self._place(entry.end)
            body = first + len(entry.terms)
            start, end = starts[first], ends[stop - 1]
            for place, index in enumerate(entry.terms, first):
                for term in terms_in(layout.blocks[index]):
                    yield Definition(term, start, end)
                if body < stop:
                    self._ranges[place] = starts[place], end
            if body < stop:  # An anchor at the start of a definition is meant for its term.
                self._ranges.setdefault(body, (start, end))

    def _range_of_box(self, box: Box) -> _Range | None:
        """What the box holds, or if that is only a title or a line, what it leads to as well."""
        if box.start == box.end:
            return self._range_from(box.start)
        first, stop = self._place(box.start), self._place(box.end)
        is_title = box.end - box.start <= MAX_TITLE_BLOCKS
        if self._headline is not None and box.start <= self._headline < box.end:
            return self._whole if is_title or first == stop else (0, self._writing.ends[stop - 1])
        if first == stop:
            return None
        start, end = self._writing.starts[first], self._writing.ends[stop - 1]
        if is_title and not _is_prose(self._layout.blocks[box.end - 1]):
            for place in range(first, stop):
                if self._indices[place] in self._writing.titles or box.tag == "dt":
                    return start, max(end, self._ranges.get(place, (0, 0))[1])
        if box.end - box.start > 1 and box.tag not in CELLS:
            return start, end
        found = self._range_at(first)
        return found[0], max(end, found[1])

    def _target_ranges(self) -> Iterator[tuple[str, _Range | None]]:
        for name, index, run in self._layout.targets:
            if run == 0:
                yield name, self._range_from(index)
            elif self._belongs_to_next(index, run):
                yield name, self._range_from(index + 1)
            elif index == self._headline:
                yield name, self._whole
            elif self._is_written(index):
                yield name, self._range_at(self._place(index))

    def _is_written(self, index: int) -> bool:
        place = self._place(index)
        return place < len(self._indices) and self._indices[place] == index

    def _belongs_to_next(self, index: int, run: int) -> bool:
        """An anchor before a heading often ends up in the paragraph above, which was left open."""
        blocks = self._layout.blocks
        if index + 1 >= len(blocks) or index == self._headline or index in self._writing.titles:
            return False
        is_next_title = index + 1 in self._writing.titles or index + 1 == self._headline
        is_next_term = blocks[index + 1].box.tag == "dt"
        if blocks[index].box.tag == "dt" or not (is_next_title or is_next_term):
            return False
        return not any(text.strip() for text, _, _ in blocks[index].runs[run : run + NEARBY_RUNS])

    def _range_from(self, index: int) -> _Range | None:
        """The range of an anchor that stands before block `index`."""
        place = self._place(index)
        written = self._indices[place] if place < len(self._indices) else len(self._layout.blocks)
        if self._headline is not None and index <= self._headline < written:
            return self._whole if self._headline - index <= MAX_SKIPPED_BLOCKS else None
        if place == len(self._indices) or written - index > MAX_SKIPPED_BLOCKS:
            return None
        return self._range_at(place)

    def _range_at(self, place: int) -> _Range:
        """The range of an anchor in the block at `place`."""
        if place in self._ranges:
            return self._ranges[place]
        starts, ends = self._writing.starts, self._writing.ends
        index = self._indices[place]
        box: Box | None = self._layout.blocks[index].box
        for _ in range(MAX_WRAPPERS):
            if box is None:
                break
            first = self._place(box.start)
            is_opening = starts[first] == starts[place]
            if box.tag == "dd" or (is_opening and (box.tag in _UNITS or _is_footnote(box))):
                return starts[place], ends[self._place(box.end) - 1]
            box = box.parent
        return starts[place], self._end_of_section(place)

    def _end_of_section(self, place: int) -> int:
        """The end of the section that the place is in, or that it leads into."""
        count = bisect_right(self._headings, place)
        end = self._ranges[self._headings[count - 1]][1] if count else self._whole[1]
        if count < len(self._headings) and self._headings[count] - place <= MAX_TITLE_BLOCKS:
            lead = self._indices[place : self._headings[count]]
            if not any(_is_prose(self._layout.blocks[index]) for index in lead):
                end = max(end, self._ranges[self._headings[count]][1])
        return max(end, self._writing.ends[place])


def _in_order(entries: Iterable[_Entry]) -> tuple[_Entry, ...]:
    return tuple(sorted(entries, key=attrgetter("start"))[:MAX_ENTRIES])


def _is_prose(block: Block) -> bool:
    """Whether it is text to read, unlike a title, a subtitle or a bar of links."""
    if block.box.tag in HEADINGS or block.box.tag == "dt" or block.linked > len(block.text) / 2:
        return False
    is_long = len(block.text) > MAX_LEAD_LENGTH
    return is_long or block.text.endswith((".", "。")) or block.language is not None


def _is_footnote(box: Box) -> bool:
    return _FOOTNOTE.search(box.names) is not None
