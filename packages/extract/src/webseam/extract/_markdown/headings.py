"""Settle which blocks are written as headings, and at what level.

Markdown shows what belongs under a heading by levels alone, where HTML also has nesting. So a
heading inside another's section is set below it, even if its tag is as high. The "Note" on a
callout is no heading at all, since it would seem to head the text after the callout too.
"""

import attrs

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout

MAX_LEVEL = 6
MAX_TITLE_BLOCKS = 3  # An element that holds more is a heading by mistake.
MAX_LEAD_LENGTH = 80
MAX_LABEL_LENGTH = 15

_ASIDE_TAGS = frozenset({"aside", "blockquote", "dd"})
_CALLOUT_CLASSES = frozenset(
    {"admonition", "callout", "caution", "important", "note", "tip", "warning"}
)


@attrs.frozen
class Title:
    """A heading, which is `blocks[start:end]` with any badge in it or version just above it."""

    level: int
    start: int
    end: int


@attrs.frozen
class _HeadedBox:
    """A box that a heading opens, with the heading's level in the page and in the Markdown."""

    box: Box
    stated_level: int
    level: int


def find_titles(layout: Layout, shown: set[int], headline: int | None) -> dict[int, Title]:
    """The headings among the blocks shown, by block and in order. The headline is not one."""
    found = {
        index: box
        for box in layout.boxes
        if box.tag in HEADINGS and (index := _main_block(box, layout.blocks, headline)) in shown
    }
    titles: dict[int, Title] = {}
    sections: list[_HeadedBox] = []
    extent = range(min(found, default=0), max(found, default=0))
    flow_level = 0  # That of the last heading outside any aside.
    last_end = -1
    for index, box in sorted(found.items()):
        wrapper = _wrapper(box, layout.blocks)
        around = wrapper.parent or wrapper
        if _is_callout_label(layout.blocks[index], around):
            continue
        level = stated_level = int(box.tag[1])
        # Headings in a row, such as a function's signatures, open their box together.
        opens = wrapper.start == around.start or (
            wrapper.start == last_end and bool(sections) and sections[-1].box is around
        )
        while sections and _ends(sections[-1], index, around, stated_level):
            sections.pop()
        if sections:
            level = max(level, sections[-1].level + 1)
        if around.tag in _ASIDE_TAGS:
            level = max(level, flow_level + 1)
        else:
            flow_level = level
        holds_all = around.start <= extent.start and extent.stop < around.end
        if opens and not holds_all:
            sections.append(_HeadedBox(around, stated_level, level))
        titles[index] = Title(min(level, MAX_LEVEL), wrapper.start, wrapper.end)
        last_end = wrapper.end
    return titles


def _main_block(heading: Box, blocks: list[Block], headline: int | None) -> int:
    """The block that is the heading proper, beside any badge or clause. -1 if there is none."""
    indices = range(heading.start, heading.end)
    if len(indices) > MAX_TITLE_BLOCKS or headline in indices:
        return -1
    worded = [i for i in indices if blocks[i].text and blocks[i].language is None]
    if len(worded) == 1:
        return worded[0]
    return max(worded, key=lambda i: (blocks[i].box is heading, len(blocks[i].text)), default=-1)


def _wrapper(heading: Box, blocks: list[Block]) -> Box:
    """The outermost box that holds just the heading, or a short line or two above it as well."""
    box = heading
    while (parent := box.parent) and parent.parent and parent.end == heading.end:
        is_small = parent.end - parent.start <= MAX_TITLE_BLOCKS
        if not (is_small and all(map(_may_lead, blocks[parent.start : box.start]))):
            break
        box = parent
    return box


def _may_lead(block: Block) -> bool:
    return len(block.text) <= MAX_LEAD_LENGTH and block.box.tag not in HEADINGS


def _ends(section: _HeadedBox, index: int, around: Box, stated_level: int) -> bool:
    """Whether a heading is past the section's box, or is a peer of the one that opened it."""
    is_peer = around is section.box and stated_level <= section.stated_level
    return is_peer or index >= section.box.end


def _is_callout_label(heading: Block, around: Box) -> bool:
    is_short = len(heading.text) <= MAX_LABEL_LENGTH
    return is_short and not _CALLOUT_CLASSES.isdisjoint(around.classes.split())
