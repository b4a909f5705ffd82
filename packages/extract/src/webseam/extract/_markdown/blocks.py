"""Render chosen blocks as Markdown, inside the lists, quotes and tables that hold them."""

from collections.abc import Iterable, Iterator

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout, Table
from webseam.extract._dom.tables import render_table
from webseam.extract._markdown.escape import code_block, escape, escape_start, heading
from webseam.extract._markdown.inline import InlineRenderer
from webseam.extract._urls import Resolver

MAX_NESTING = 8

# The list items and quotes around a box, outermost first, and the heading it is part of.
_Context = tuple[tuple[Box, ...], Box | None]


def render(layout: Layout, chosen: Iterable[int], resolver: Resolver, *, demote: int = 0) -> str:
    """Render the blocks at the `chosen` indices, with headings lowered by `demote` levels."""
    return "".join(_Renderer(layout, resolver, demote).pieces(chosen)).strip("\n")


def with_title(title: str | None, *sections: str) -> str:
    """Join sections of Markdown under a title."""
    return "\n\n".join(filter(None, (title and heading(1, escape(title)), *sections)))


class _Renderer:
    def __init__(self, layout: Layout, resolver: Resolver, demote: int) -> None:
        self._layout = layout
        self._demote = demote
        self._inline = InlineRenderer(resolver)
        self._contexts: dict[Box | None, _Context] = {None: ((), None)}
        self._markers: dict[Box, str] = {}
        self._counts: dict[Box | None, int] = {}

    def pieces(self, chosen: Iterable[int]) -> Iterator[str]:
        tables = {
            index: table
            for table in self._layout.tables
            for index in range(table.rows[0][0].start, table.rows[-1][-1].end)
        }
        previous: tuple[Box, ...] = ()
        done: Table | None = None
        for index in chosen:
            if index not in tables:
                block = self._layout.blocks[index]
                containers, title = self._context(block.box)
                markdown = self._block(block, title)
            elif tables[index] is not done:
                done = tables[index]
                containers, markdown = self._context(done.box)[0], render_table(done, self._cell)
            else:
                continue
            if markdown and containers:
                yield self._separator(previous, containers) + self._indent(markdown, containers)
            elif markdown:
                yield "\n\n" + markdown
            previous = containers if markdown else previous

    def _block(self, block: Block, title: Box | None) -> str:
        if block.language is not None:
            return code_block(block.text, block.language)
        if title is not None and block.text:
            line = " ".join(self._inline.lines(block, is_heading=True))
            return line and heading(min(6, int(title.tag[1]) + self._demote), line)
        return "  \n".join(map(escape_start, self._inline.lines(block)))

    def _cell(self, cell: Box) -> str:
        blocks = self._layout.blocks[cell.start : cell.end]
        return "<br>".join(line for block in blocks for line in self._inline.lines(block))

    def _context(self, box: Box) -> _Context:
        if box in self._contexts:
            return self._contexts[box]
        unknown = []
        ancestor: Box | None = box
        while ancestor is not None and ancestor not in self._contexts:
            unknown.append(ancestor)
            ancestor = ancestor.parent
        containers, title = self._contexts[ancestor]
        for inner in reversed(unknown):
            if inner.tag in HEADINGS:
                title = inner if inner.end - inner.start <= 3 else None
            elif inner.tag in ("li", "blockquote") and len(containers) < MAX_NESTING:
                containers = (*containers, inner)
            self._contexts[inner] = containers, title
        return containers, title

    def _separator(self, previous: tuple[Box, ...], containers: tuple[Box, ...]) -> str:
        """A blank line, except before the next item of the same list."""
        if not previous:
            return "\n\n"
        item = containers[-1]
        if item.tag == "li" and item not in self._markers:
            is_sibling = item.parent in [box.parent for box in previous]
            is_nested = previous[-1].tag == "li" and previous == containers[:-1]
            if is_sibling or (is_nested and "start" not in _list_of(item).attributes):
                return "\n"
        shared = [box for box, other in zip(containers, previous, strict=False) if box is other]
        return f"\n{''.join(map(self._continuation, shared)).rstrip()}\n"

    def _indent(self, markdown: str, containers: tuple[Box, ...]) -> str:
        first = "".join(map(self._opening, containers))
        if "\n" not in markdown:
            return first + markdown
        rest = "".join(map(self._continuation, containers))
        head, *tail = markdown.split("\n")
        return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in tail)])

    def _opening(self, container: Box) -> str:
        if container.tag != "li" or container in self._markers:
            return self._continuation(container)
        self._markers[container] = marker = self._marker(container)
        return marker

    def _continuation(self, container: Box) -> str:
        return " " * len(self._markers[container]) if container.tag == "li" else "> "

    def _marker(self, item: Box) -> str:
        owner = _list_of(item)
        if owner.tag != "ol":
            return "- "
        stated = item.attributes.get("value")
        if owner not in self._counts:
            stated = stated or owner.attributes.get("start")
        number = self._counts.get(owner, 0) + 1
        if stated and stated.isdecimal() and len(stated) < 9:
            number = int(stated)
        self._counts[owner] = number
        return f"{number}. "


def _list_of(item: Box) -> Box:
    return item.parent or item
