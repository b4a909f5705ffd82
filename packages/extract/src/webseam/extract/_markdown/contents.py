"""Leave out a page's own table of contents.

Its links lead nowhere in the Markdown, and the outline does its job. A short list that nothing
names so stays, as does one that a sentence introduces, since those are part of the text.
"""

import re
from itertools import groupby

from webseam.extract._dom.layout import CELLS, HEADINGS, Block, Box, Layout
from webseam.extract._patterns import lazy_pattern
from webseam.extract._urls import Resolver

LEAST_NAMED_ENTRIES = 3
LEAST_ENTRIES = 10
MAX_LABEL_LENGTH = 30
MAX_WRAPPERS = 6

_LISTS = frozenset({"ul", "ol", "dl"})
_NAME = lazy_pattern(r"(?<![a-z])(?:toc|contents)(?![a-z])|tableofcontents", re.I)
_LABEL = lazy_pattern(
    r"(?:(?:table of |page )?contents?|(?:on|in) this (?:page|article|guide)|inhalt\w*|sommaire"
    r"|table des matières|[ií]ndice|содержание|оглавление|spis treści|目[录錄次]|목차)\W*",
    re.I,
)


def without_contents(layout: Layout, shown: list[int], resolver: Resolver) -> list[int]:
    """The blocks shown, less each table of contents and its label."""
    blocks = layout.blocks
    entries = [i for i in shown if blocks[i].linked and _is_entry(blocks[i], resolver)]
    if len(entries) < LEAST_NAMED_ENTRIES:
        return shown
    headings = {_letters(blocks[i].text) for i in shown if blocks[i].box.tag in HEADINGS}
    dropped: set[int] = set()
    for _, group in groupby(enumerate(entries), lambda entry: entry[1] - entry[0]):
        run = [index for _, index in group]
        repeated = sum(_letters(blocks[index].text) in headings for index in run)
        if repeated > len(run) / 2:
            dropped.update(_table_at(blocks, run[0], run[-1] + 1))
    return [index for index in shown if index not in dropped]


def _is_entry(block: Block, resolver: Resolver) -> bool:
    """Whether a block is a link to a place in its own page."""
    if block.linked <= len(block.text) / 2 or block.box.tag in HEADINGS or block.box.tag in CELLS:
        return False
    links = {link for _, _, link in block.runs if link is not None}
    return all("#" in link and resolver.link_away(link) is None for link in links)


def _table_at(blocks: list[Block], start: int, end: int) -> range:
    """The blocks of a table of contents that has the entries `start:end`, if they make one."""
    around = _boxes_around(blocks[start]) + _boxes_around(blocks[end - 1])
    if any(box.tag in _LISTS and (box.start < start or box.end > end) for box in around):
        return range(0)  # The list has other items too.
    before = blocks[start - 1].text if start else ""
    is_labelled = len(before) <= MAX_LABEL_LENGTH and _LABEL.fullmatch(before) is not None
    own = [box for box in around if start - 1 <= box.start <= start and box.end <= end]
    named = [box for box in own if _NAME.search(box.names)]
    if is_labelled or named:
        is_within = len(before) <= MAX_LABEL_LENGTH and any(box.start < start for box in named)
        first = start - 1 if is_labelled or is_within else start
        return range(first, end if end - start >= LEAST_NAMED_ENTRIES else 0)
    is_introduced = before.endswith((":", "：")) or blocks[start - 1].box.tag in HEADINGS - {"h1"}
    return range(start, end if end - start >= LEAST_ENTRIES and not is_introduced else 0)


def _boxes_around(block: Block) -> list[Box]:
    boxes = [block.box]
    while len(boxes) <= MAX_WRAPPERS and (parent := boxes[-1].parent):
        boxes.append(parent)
    return boxes


def _letters(text: str) -> str:
    """An entry and its heading may be numbered differently."""
    return "".join(filter(str.isalpha, text.lower()))
