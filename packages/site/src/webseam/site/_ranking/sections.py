"""Cut a page into the sections that a search can return, as plain text with its code as written."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from webseam.read import WebPage
from webseam.text.invisible import visible
from webseam.text.markdown import Mark, blocks, closing_fence, marks, plain_text
from webseam.text.words import letters

from .store import Section

MAX_SECTIONS = 16_384
# A longer section is indexed in pieces: from anchor to anchor if it has any, else by size.
MAX_SECTION_CHARACTERS = 3_000
MIN_PIECE_CHARACTERS = 100
# An anchor around this much of a page is on a wrapper, and leads nowhere in particular.
WRAPPER_SHARE = 0.9
LISTING_SHARE = 0.85  # Of a page, in one block of code.
MAX_BESIDE_LISTING = 200  # More characters than a title and a caption explain the code.
LISTING_WEIGHT = 0.5
MAX_NAME_CHARACTERS = 200
MAX_TRAIL_NAMES = 3
ANCHORS_SEARCHED = 100

_HASHES_OR_RULE = re.compile(r"^[ >]*+#{1,6} |^\|[-:| ]++$", re.MULTILINE)
_CODE_OR_ROW = re.compile(r"(?P<row>^[ >]*+\|.*)|`[^`\n]++`", re.MULTILINE)
_HEADING = re.compile(r"\A(#{1,6} .*[^.:?!？：\n])(?=\n+.)")  # It gets a colon before its text.


class _Start(NamedTuple):
    offset: int
    end: int
    """Where it ends with all that is under it."""
    name: str


def sections_of(page: WebPage) -> list[Section]:
    """The page in sections. Each runs from a heading or term to the next, so none overlap."""
    return list(islice(_sections(page), MAX_SECTIONS))


def links_of(page: WebPage) -> list[Mark]:
    """The content's links and images. A menu's would make every page look a chief one."""
    return [mark for mark in marks(page.markdown) if mark.kind in ("link", "image")]


def weight_of(page: WebPage, links: Sequence[Mark]) -> float:
    """A list of links or a listing of code has words and explains none, so it weighs below 1."""
    labels = (page.markdown[slice(*link.inner)] for link in links)
    linked = sum(len(label) for label in labels if "](" not in label)  # An image counts once.
    addresses = sum(link.end - link.inner[1] for link in links)
    length = max(len(page.markdown) - addresses, 1)
    code = (block.end - block.start for block in blocks(page.markdown) if block.kind == "block")
    is_listing = max(code, default=0) > max(LISTING_SHARE * length, length - MAX_BESIDE_LISTING)
    return min(LISTING_WEIGHT if is_listing else 1, 1.2 - linked / length)


def _sections(page: WebPage) -> Iterator[Section]:
    fragments = _Fragments(page)
    code = [block for block in blocks(page.markdown) if block.kind == "block"]
    above: list[_Start] = []
    length = len(page.markdown)
    for start, following in pairwise([*_starts(page), _Start(length, length, "")]):
        while above and above[-1].end <= start.offset:
            above.pop()
        names = [page.title or "", *(each.name for each in above[-MAX_TRAIL_NAMES:])]
        trail = " > ".join(name[:MAX_NAME_CHARACTERS] for name in dict.fromkeys(names) if name)
        cuts = _cuts(page.markdown, start.offset, following.offset, fragments.starts)
        for offset, end in pairwise(cuts):
            name = start.name[:MAX_NAME_CHARACTERS] if offset == start.offset else ""
            if body := _plain(page, offset, end, code):
                yield Section(name, trail, body, fragments.at(offset, start.name))
        above.append(start)


def _starts(page: WebPage) -> list[_Start]:
    starts = {0: _Start(0, 0, "")}
    if page.page_count:
        starts |= {each.start: _Start(each.start, each.start, "") for each in page.anchors}
    starts |= {each.start: _Start(each.start, each.end, each.term) for each in page.definitions}
    ends = [len(page.markdown)] * 7  # By level: where the next heading that is not below it starts.
    for heading in reversed(page.outline):
        starts[heading.offset] = _Start(heading.offset, ends[heading.level], heading.title)
        ends[heading.level :] = [heading.offset] * (7 - heading.level)
    return sorted(starts.values())


def _cuts(text: str, start: int, end: int, anchors: Sequence[int]) -> Iterator[int]:
    """Where each piece of a section starts, and then where the last one ends."""
    yield start
    is_long = end - start > MAX_SECTION_CHARACTERS
    while is_long and start < end:
        limit = start + MAX_SECTION_CHARACTERS
        index = bisect_right(anchors, start + MIN_PIECE_CHARACTERS)
        cut = min([end, *anchors[index : index + 1]])
        if cut > limit:
            half = start + MAX_SECTION_CHARACTERS // 2
            cut = text.rfind("\n", half, limit) + 1 or text.rfind(" ", half, limit) + 1 or limit
        yield cut
        start = cut
    yield end


def _plain(page: WebPage, start: int, end: int, code: Sequence[Mark]) -> str:
    """The text of a piece of the page. Its `code` blocks keep their lines."""
    if not page.is_markdown:
        return " ".join(page.markdown[start:end].split())
    parts = []
    for block in islice(code, bisect_right(code, start, key=lambda each: each.end), None):
        if block.start >= end:
            break
        parts.append(_prose(page.markdown[start : block.start]))
        margin = len(closing_fence(page.markdown, block).rstrip("`~"))
        lines = page.markdown[max(block.inner[0], start) : min(block.inner[1], end)]
        parts.append(re.sub(rf"(?m)^[ \t>]{{0,{margin}}}", "", visible(lines)).strip("\n"))
        start = block.end
    parts.append(_prose(page.markdown[start:end]))
    return "\n".join(part for part in parts if part.strip())


def _prose(markdown: str) -> str:
    if "\\|" in markdown:  # `plain_text` reads that as a table's cell writes a pipe.
        markdown = _CODE_OR_ROW.sub(lambda at: at["row"] or at[0].replace("\\|", "\\\\|"), markdown)
    return plain_text(_HASHES_OR_RULE.sub("", _HEADING.sub(r"\1:", markdown, count=1)))


class _Fragments:
    """Finds the fragment that takes a browser closest to a place in the page."""

    def __init__(self, page: WebPage) -> None:
        if page.page_count:  # A PDF viewer knows pages, and none of the names of headings.
            anchors = [each for each in page.anchors if each.name.startswith("page=")]
        else:
            headings = {heading.offset for heading in page.outline}
            longest = WRAPPER_SHARE * len(page.markdown)
            anchors = [
                each
                for each in page.anchors
                if each.end - each.start < longest or each.start in headings
            ]
        self._anchors = sorted(anchors, key=lambda anchor: anchor.start)
        self.starts = [anchor.start for anchor in self._anchors]

    def at(self, offset: int, name: str) -> str:
        index = bisect_right(self.starts, offset)
        earlier = self._anchors[max(index - ANCHORS_SEARCHED, 0) : index]
        around = [anchor for anchor in earlier if offset < anchor.end]
        if not around or not around[-1].start:
            return ""
        # Of several for one place, the one that says its name is the likeliest to last.
        nearest = [anchor.name for anchor in around if anchor.start == around[-1].start]
        return max(nearest, key=lambda each: letters(each.lower()) in letters(name.lower()))
