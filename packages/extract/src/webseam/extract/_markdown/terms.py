"""Find the terms that a page defines, and how far each definition runs.

HTML has `dt` for this, but many manuals only imply it: by a line that declares something, by
the `summary` of a folded answer, or by indenting the text below a line.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

import attrs

from webseam.extract._dom.layout import CELLS, Block, Box, Layout, Style
from webseam.extract._markdown.blocks import Writing
from webseam.extract._markdown.headings import MAX_LEVEL, Title
from webseam.extract._markdown.signatures import is_signature
from webseam.text.invisible import one_line

MAX_TERM_LENGTH = 300
MAX_OPTION_LENGTH = 120
MAX_WRAPPERS = 4
MAX_INDENTED_BLOCKS = 200
ALL_LINKED = 0.9
NAME_REACH = 60  # How far into a declaration its name may stand.

_LAST_WORD = re.compile(r"(?<!\w)[^\W\d]\w+$")
_INDENT = re.compile(r"(?:margin|padding)-left\s*:\s*(\d{1,4})")


@attrs.frozen
class Entry:
    """The blocks of terms that share a definition, and the block that it ends before."""

    terms: list[int]
    end: int


def find_entries(layout: Layout, writing: Writing, named: dict[int, str]) -> list[Entry]:
    """The entries among the blocks written. `named` has a name that points to a block, by block."""
    written = set(writing.indices).difference(writing.titles)
    marked = {
        index: box.parent
        for box in layout.boxes
        if box.tag in ("dt", "summary") and box.parent
        for index in range(box.start, box.end)[:MAX_WRAPPERS]
        if index in written
    }
    implied = {
        index: _holder(layout.blocks[index].box, index)
        for index in writing.indices
        if index not in marked and index in written
        if _is_named_for(layout.blocks[index], named.get(index))
        or (is_signature(layout.blocks[index]) and index - 1 not in writing.titles)
    }
    titles = [title.start for title in writing.titles.values()]
    entries = _with_following_prose(list(_group(marked)), marked, layout.blocks, writing.titles)
    for entry in _group(implied):
        holder = implied[entry.terms[0]]
        fills_holder = (holder.start, holder.end) == (entry.terms[0], entry.end)
        entries.append(entry if fills_holder and holder.parent else _up_to_heading(entry, titles))
    entries += _indented(layout.blocks, written.difference(marked, implied))
    return [entry for entry in entries if not _is_contents(entry, layout.blocks)]


def terms_in(block: Block) -> list[str]:
    """A term's text. Each line is a term of its own, unless they make one signature."""
    lines = [block.text]
    if len(block.runs) > 1 and not is_signature(block):
        breaks = groupby(block.runs, lambda run: run[1] == Style.BREAK)
        lines = [one_line("".join(run[0] for run in runs)) for _, runs in breaks]
    return [line[:MAX_TERM_LENGTH] for line in lines if line]


def _is_named_for(block: Block, name: str | None) -> bool:
    """Whether it is a line that declares what its own anchor is named for."""
    if name is None or block.box.tag in CELLS or block.box.tag == "li":
        return False
    if len(block.text) > MAX_TERM_LENGTH or block.text.endswith(".") or block.language is not None:
        return False
    word = _LAST_WORD.search(name[-NAME_REACH:])
    return word is not None and word[0] in block.text[:NAME_REACH]


def _holder(box: Box, index: int) -> Box:
    """The nearest box that holds something after the block."""
    for _ in range(MAX_WRAPPERS):
        if box.end == index + 1 and box.parent is not None:
            box = box.parent
    return box


def _group(holders: dict[int, Box]) -> Iterator[Entry]:
    """Terms in a row share a definition, which runs to the next term in the box that holds them."""
    pending: dict[Box, list[int]] = {}
    for index, holder in sorted(holders.items()):
        terms = pending.setdefault(holder, [])
        if terms and terms[-1] != index - 1:
            yield Entry(terms, index)
            terms = pending[holder] = []
        terms.append(index)
    for holder, terms in pending.items():
        yield Entry(terms, holder.end)


def _with_following_prose(
    entries: list[Entry], holders: dict[int, Box], blocks: list[Block], titles: dict[int, Title]
) -> list[Entry]:
    """A signature whose own list defines nothing is described by what follows that list.

    That ends with the section, or at the next list of signatures beside the first.
    """
    headings = list(titles)
    ends: dict[Box, int] = {}  # For each section, where the entry before the latest one ends.
    grown: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: -entry.terms[0]):
        first, section = entry.terms[0], holders[entry.terms[0]].parent
        if section and (is_signature(blocks[first]) or "id" in blocks[first].box.attributes):
            end = ends.get(section, section.end)
            if entry.end == entry.terms[-1] + 1:
                if entry.end == end and grown and grown[-1].terms[0] == end:
                    later = grown.pop()  # Several signatures share one description.
                    entry = Entry(entry.terms + later.terms, later.end)
                else:
                    entry = Entry(entry.terms, _end_of_section(first, end, headings, titles))
            ends[section] = first
        grown.append(entry)
    return grown[::-1]


def _end_of_section(index: int, end: int, headings: list[int], titles: dict[int, Title]) -> int:
    """Where the section of a block ends, with its subsections, or `end` if that is sooner."""
    first, stop = bisect_right(headings, index), bisect_right(headings, end - 1)
    level = titles[headings[first - 1]].level if first else MAX_LEVEL
    later = (titles[heading] for heading in headings[first:stop])
    return next((max(title.start, index + 1) for title in later if title.level <= level), end)


def _up_to_heading(entry: Entry, titles: list[int]) -> Entry:
    following = bisect_right(titles, entry.terms[-1])
    return Entry(entry.terms, min([entry.end, *titles[following : following + 1]]))


def _indented(blocks: list[Block], candidates: set[int]) -> Iterator[Entry]:
    """Lines with indented text below them, which is how a man page lists its options."""
    indents = {i: _indent(blocks[i]) for i in candidates if "style" in blocks[i].box.attributes}
    for index, indent in sorted(indents.items()):
        end = index + 1
        while indents.get(end, 0) > indent and end - index < MAX_INDENTED_BLOCKS:
            end += 1
        line = "".join(terms_in(blocks[index])[-1:]) if indent and end > index + 1 else ""
        if 0 < len(line) <= MAX_OPTION_LENGTH and not line.endswith(":"):
            yield Entry([index], end)


def _indent(block: Block) -> int:
    found = _INDENT.search(block.box.attributes.get("style") or "")
    return int(found[1]) if found else 0


def _is_contents(entry: Entry, blocks: list[Block]) -> bool:
    """A table of contents is often a list of terms, but all links and with nothing defined."""
    last = entry.terms[-1]
    opening = blocks[last : min(last + 2, entry.end)]
    return all(block.linked > ALL_LINKED * len(block.text) for block in opening)
