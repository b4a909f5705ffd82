"""The lines of a page on which its own author and date may stand."""

from functools import cached_property, lru_cache
from typing import NamedTuple

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout
from webseam.extract._patterns import lazy_pattern

MAX_LINE_LENGTH = 250  # Anything longer is a paragraph.
LINES_BEFORE = 6
LINES_AFTER = 14
MAX_LINES_BEFORE_TEXT = 30
MAX_BLOCKS = 600
MAX_ANCESTORS = 12
MAX_CARD_BLOCKS = 12
LEAST_CARD_HEADING = 20
# A line above the headline is as near as one this many times further below it.
WEIGHT_OF_BEFORE = 2.5

_OTHER_CONTENT = lazy_pattern(
    r"comment(?!ary|s?-(?:link|count|open))|kommentar|related|sidebar|(?<!elementor-)widget|teaser"
    r"|recent|popular|recommend|testimonial|review(?:s|-item|-card)|caption|credit|copyright"
    r"|(?:prev|next)[-_]?(?:post|article)"
)


class Line(NamedTuple):
    """A short block, with its place in the layout."""

    place: int
    text: str


class Vicinity:
    """The short blocks around the headline and below it.

    A line is the page's *own* unless it belongs to a comment, teaser, picture or side bar.
    """

    def __init__(self, layout: Layout, headline: int | None) -> None:
        self.blocks = layout.blocks
        self._headline = headline
        self._opening = _first_paragraph(self.blocks, headline or 0)
        self._anchor = (self._opening or 0) if headline is None else headline
        self._is_foreign: dict[int, bool] = {}

    @property
    def opening(self) -> str:
        """The first paragraph under the headline."""
        return "" if self._opening is None else self.blocks[self._opening].text

    @cached_property
    def near(self) -> list[Line]:
        """The page's own lines around the headline, nearest first."""
        before = self._lines(self._anchor - 2 * LINES_BEFORE, self._anchor)[-LINES_BEFORE:]
        after = self._lines(self._anchor, self._end_of_near)
        by_distance = [
            *((distance, line) for distance, line in enumerate(after, 1)),
            *((WEIGHT_OF_BEFORE * n, line) for n, line in enumerate(reversed(before), 1)),
        ]
        return [line for _, line in sorted(by_distance) if self.is_own(line)]

    @cached_property
    def beyond(self) -> list[Line]:
        """The lines further down, in order. Ask `is_own` of one before trusting it."""
        return self._lines(self._end_of_near, self._end_of_near + MAX_BLOCKS)

    def is_near(self, text: str) -> bool:
        return any(text in line.text for line in self.near)

    def rank(self, text: str) -> int | None:
        """How near the first own line that shows `text` is. None if there is none."""
        for rank, line in enumerate(self.near):
            if text in line.text:
                return rank
        showing = (line for line in self.beyond if text in line.text and self.is_own(line))
        return next((len(self.near) + line.place for line in showing), None)

    def is_own(self, line: Line) -> bool:
        box: Box | None = self.blocks[line.place].box
        for _ in range(MAX_ANCESTORS):
            if box is None or box.start <= self._anchor < box.end:
                break
            if box.index not in self._is_foreign:
                self._is_foreign[box.index] = self._holds_other_content(box)
            if self._is_foreign[box.index]:
                return False
            box = box.parent
        return True

    @property
    def _end_of_near(self) -> int:
        """The block that `near` ends before. Contents and buttons may precede the byline."""
        reach = min((self._opening or 0) - self._anchor, MAX_LINES_BEFORE_TEXT)
        return self._anchor + max(reach, LINES_AFTER) + 1

    def _lines(self, start: int, end: int) -> list[Line]:
        start = max(start, 0)
        return [
            Line(place, block.text)
            for place, block in enumerate(self.blocks[start:end], start)
            if 0 < len(block.text) <= MAX_LINE_LENGTH
            and block.language is None
            and place != self._headline
        ]

    def _holds_other_content(self, box: Box) -> bool:
        if box.tag in ("figcaption", "blockquote"):
            return True
        if box.end - box.start > len(self.blocks) / 2 and "comment" not in box.names:
            return False  # Themes name the wrapper of the content after what stands beside it.
        if box.names and _names_other_content(box.names):
            return True
        is_small = 1 < box.end - box.start <= MAX_CARD_BLOCKS
        return is_small and any(map(_heads_a_card, self.blocks[box.start : box.end]))


@lru_cache(maxsize=256)
def _names_other_content(written: str) -> bool:
    return _OTHER_CONTENT.search(written.lower()) is not None


def _heads_a_card(block: Block) -> bool:
    if block.linked < LEAST_CARD_HEADING or block.box.tag not in HEADINGS:
        return False
    return any(link and "#" not in link for _, _, link in block.runs)


def _first_paragraph(blocks: list[Block], start: int) -> int | None:
    places = range(start, min(len(blocks), start + MAX_BLOCKS))
    return next((place for place in places if len(blocks[place].text) > MAX_LINE_LENGTH), None)
