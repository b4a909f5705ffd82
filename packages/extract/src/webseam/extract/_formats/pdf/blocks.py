"""What a PDF page is made of, and its Markdown. All text here is plain until it is rendered."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import attrs

from webseam.text.escaping import (
    code_block,
    escape,
    escape_start,
    heading,
    pipe_table,
)

MAX_LEVEL = 6

Kind = Literal["heading", "paragraph", "item", "code", "table"]


class Style(NamedTuple):
    font: str
    size: float


class Link(NamedTuple):
    """The address that a block's `plain_text` leads to, from `start` to `end`."""

    start: int
    end: int
    address: str


def links_within(links: Sequence[Link], part: range) -> tuple[Link, ...]:
    """Of links that are in order, what lies in a part of the text, counted from its start."""
    first = bisect_right(links, part.start, key=lambda link: link.end)
    last = bisect_left(links, part.stop, key=lambda link: link.start)
    return tuple(
        Link(max(start - part.start, 0), min(end - part.start, len(part)), address)
        for start, end, address in (links[first:last] if part else ())
    )


@attrs.frozen(eq=False)
class Block:
    """One heading, paragraph, list item, stretch of code or table."""

    kind: Kind
    text: str = ""
    level: int = 0
    """A heading's level from 1, or an item's depth from 0."""
    marker: str = "-"
    rows: Sequence[Sequence[str]] = ()
    """A table's cells, header first."""
    links: tuple[Link, ...] = ()
    style: Style | None = None
    """The style of most of its letters."""
    struck: frozenset[int] = frozenset()
    """Where in `plain_text` the characters are that are struck out."""

    @property
    def plain_text(self) -> str:
        return self.text or "\n".join("\t".join(row) for row in self.rows)

    @property
    def size(self) -> int:
        return round(self.style.size) if self.style else 0

    def with_marker(self, line: str) -> str:
        """A line of it with its number, since a numbered heading may be taken for an item."""
        return line if self.marker == "-" else f"{self.marker} {line}"


Pages = Mapping[int, Sequence[Block]]
"""The blocks of each page, by its number."""


def render(blocks: Sequence[Block]) -> str:
    return "".join(_pieces(blocks)).lstrip("\n")


def _pieces(blocks: Sequence[Block]) -> Iterator[str]:
    indents: list[int] = []  # The width of the marker of each open list item.
    for block in blocks:
        if block.kind == "item":
            yield "\n" if indents else "\n\n"
            del indents[block.level :]
            yield f"{' ' * sum(indents)}{block.marker} {_lines(block)}"
            indents.append(len(block.marker) + 1)
        else:
            indents.clear()
            yield "\n\n" + _markdown(block)


def _markdown(block: Block) -> str:
    if block.kind == "heading":
        return heading(block.level, _escaped(block.text, 0, block.struck))
    if block.kind == "code":
        return code_block(block.text, "")
    if block.kind == "table":
        header, *rows = _rows(block)
        return pipe_table(header, rows)
    return _lines(block)


def _rows(table: Block) -> Iterator[list[str]]:
    start = 0
    for row in table.rows:
        cells = []
        for cell in row:
            cells.append(_linked(cell, start, table))
            start += len(cell) + 1
        yield cells


def _lines(block: Block) -> str:
    return "\n".join(map(escape_start, _linked(block.text, 0, block).split("\n")))


def _linked(text: str, start: int, block: Block) -> str:
    """The Markdown of the part of a block's `plain_text` that begins at `start`."""
    pieces, done = [], 0
    for first, end, address in links_within(block.links, range(start, start + len(text))):
        lead = _escaped(text[done:first], start + done, block.struck)
        lead = f"{lead[:-1]}\\!" if lead.endswith("!") else lead  # Or it would be an image.
        label = _escaped(text[first:end].replace("\n", " "), start + first, block.struck)
        pieces.append(f"{lead}[{label}]({address})")
        done = end
    return "".join(pieces) + _escaped(text[done:], start + done, block.struck)


def _escaped(text: str, start: int, struck: frozenset[int]) -> str:
    """Such a part, with `~~` around what is struck and without its links."""
    if not struck:
        return escape(text)
    pattern = "".join(
        " " if character.isspace() else "x" if offset in struck else "."
        for offset, character in enumerate(text, start)
    )
    edges = (edge for run in re.finditer("x(?: *x)*", pattern) for edge in run.span())
    return "~~".join(escape(text[a:b]) for a, b in pairwise([0, *edges, len(text)]))
