"""Make headings of a PDF's bookmarks, which are believed wherever their page has their words."""

import re
from collections.abc import Iterator, Mapping, Sequence

import attrs

from webseam.extract._formats.pdf.blocks import MAX_LEVEL, Block, Pages
from webseam.extract._formats.pdf.plain import Bookmark
from webseam.text.words import letters

# Fewer bookmarks than this are no outline.
MIN_BOOKMARKS = 3
# Matching costs their product with the page's lines.
MAX_BOOKMARKS_A_PAGE = 50

_LABEL = re.compile(
    r"^(?:(?:chapter|appendix|part|section) ?)?(?:[\d.]+|(?:[a-z]|[ivx]+)(?:\.\d+)*[.: ])"
)


def follow_bookmarks(pages: Pages, bookmarks: Mapping[int, Sequence[Bookmark]]) -> Pages:
    """Make a heading of each bookmark's line, and put the other headings below those."""
    marked = {}
    found: set[Block] = set()
    for number, blocks in pages.items():
        for bookmark in bookmarks.get(number, ())[:MAX_BOOKMARKS_A_PAGE]:
            blocks = _with_heading(blocks, bookmark, found)
        marked[number] = blocks
    if len(found) < MIN_BOOKMARKS:
        return pages
    return dict(_subordinate(marked, found))


def _with_heading(blocks: Sequence[Block], bookmark: Bookmark, found: set[Block]) -> list[Block]:
    """The blocks with the bookmark's line as a heading, which is added to `found`."""
    wanted = _key(bookmark.title)
    candidates = [
        (index, line_number)
        for index, block in enumerate(blocks)
        if block.kind != "code" and block not in found
        for line_number, line in enumerate(block.text.split("\n"))
        if wanted and len(line) <= 2 * len(bookmark.title) + 20 and _key(line) == wanted
    ]
    if not candidates:
        return list(blocks)
    # A running header may have the same words, in smaller letters.
    index, line_number = max(candidates, key=lambda each: blocks[each[0]].size)
    block, lines = blocks[index], blocks[index].text.split("\n")
    heading = Block("heading", block.with_marker(lines[line_number]), level=bookmark.level)
    found.add(heading)
    before = attrs.evolve(block, text="\n".join(lines[:line_number]))
    after = attrs.evolve(block, text="\n".join(lines[line_number + 1 :]))
    parts = [part for part in (before, heading, after) if part.text]
    return [*blocks[:index], *parts, *blocks[index + 1 :]]


def _key(title: str) -> str:
    """A title's letters, less the number that either the page or the bookmark may leave out."""
    return letters(_LABEL.sub("", title.lower()) or title)


def _subordinate(pages: Pages, found: set[Block]) -> Iterator[tuple[int, list[Block]]]:
    above = 0
    for number, blocks in pages.items():
        placed = []
        for block in blocks:
            if block in found:
                above = block.level
            elif block.kind == "heading" and above:
                block = attrs.evolve(block, level=min(above + 1, MAX_LEVEL))
            placed.append(block)
        yield number, placed
