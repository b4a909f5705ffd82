"""What a PDF page is made of, and its Markdown. All text here is plain until it is rendered."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import attrs

from webseam.text.escaping import (
    code_block,
    escape,
    escape_start,
    heading,
    pipe_table,
    table_cell,
)

MAX_LEVEL = 6

Kind = Literal["heading", "paragraph", "item", "code", "table"]


class Style(NamedTuple):
    font: str
    size: float


class Link(NamedTuple):
    label: str
    address: str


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
        return heading(block.level, escape(block.text))
    if block.kind == "code":
        return code_block(block.text, "")
    if block.kind == "table":
        header, *rows = ([table_cell(cell) for cell in row] for row in block.rows)
        return pipe_table(header, rows)
    return _lines(block)


def _lines(block: Block) -> str:
    pieces, rest = [], block.text
    for link in block.links:
        before, label, after = rest.partition(link.label)
        if label:
            lead = escape(before)
            lead = f"{lead[:-1]}\\!" if lead.endswith("!") else lead  # Or it would be an image.
            pieces.append(f"{lead}[{escape(label)}]({link.address})")
            rest = after
    markdown = "".join(pieces) + escape(rest)
    return "\n".join(map(escape_start, markdown.split("\n")))
