"""Write chosen blocks as Markdown, and record where each one lands."""

from bisect import bisect_left
from collections.abc import Iterable

import attrs

from webseam.extract._dom.layout import CELLS, Block, Layout, Table
from webseam.extract._dom.statements import STATEMENT
from webseam.extract._markdown.headings import MAX_LEVEL, Title, find_titles
from webseam.extract._markdown.inline import InlineRenderer
from webseam.extract._markdown.lists import Indenter
from webseam.extract._markdown.signatures import is_signature
from webseam.extract._markdown.tables import column_labels, table_lines
from webseam.extract._urls import Resolver
from webseam.text.escaping import code_block, escape, escape_start, heading

MAX_MARKDOWN_LENGTH = 20_000_000
MAX_LEADING_CELL_LENGTH = 80


@attrs.frozen(eq=False)
class Writing:
    """Markdown, and where the blocks are in it.

    `indices` are the blocks that gave any, in order. Block `indices[n]` is within the whole lines
    `markdown[starts[n]:ends[n]]`, which the cells of a row share. `titles` are the headings.
    The blocks end at `written`, and what follows was added to them.
    """

    markdown: str
    indices: list[int]
    starts: list[int]
    ends: list[int]
    titles: dict[int, Title]
    written: int
    limit: int
    notice: str | None = None

    def followed_by(self, *sections: str) -> "Writing":
        markdown = with_title(None, self.markdown, *sections)
        return attrs.evolve(self, markdown=markdown).within_limit()

    def within_limit(self) -> "Writing":
        if len(self.markdown) <= self.limit:
            return self
        count = bisect_left(self.starts, self.limit)
        return attrs.evolve(
            self,
            markdown=self.markdown[: self.limit],
            indices=self.indices[:count],
            starts=self.starts[:count],
            ends=[min(end, self.limit) for end in self.ends[:count]],
            notice=f"The Markdown was cut at {self.limit:,} characters.",
        )


def render(layout: Layout, chosen: Iterable[int], resolver: Resolver, *, demote: int = 0) -> str:
    """The Markdown of the `chosen` blocks, with their headings lowered by `demote` levels."""
    return Writer(layout, chosen, resolver, demote=demote).write().markdown


def with_title(title: str | None, *sections: str) -> str:
    """Join sections of Markdown under a title."""
    return "\n\n".join(filter(None, (title and heading(1, escape(title)), *sections)))


class Writer:
    """Writes the `chosen` blocks once, after an `opening` that stands for the `headline`."""

    def __init__(
        self,
        layout: Layout,
        chosen: Iterable[int],
        resolver: Resolver,
        *,
        opening: str = "",
        headline: int | None = None,
        demote: int = 0,
    ) -> None:
        self._layout = layout
        self._chosen = chosen = [index for index in chosen if index != headline]
        self._demote = demote
        self._tables = {
            index: table
            for table in layout.tables
            for index in range(table.rows[0][0].start, table.rows[-1][-1].end)
        }
        self._labels = column_labels(layout)
        self._titles = find_titles(layout, set(chosen).difference(self._tables), headline)
        if chosen and chosen[-1] in self._titles:
            last = layout.blocks[chosen[-1]]  # The last card's title, or a price, heads nothing.
            if last.linked > len(last.text) / 2 or STATEMENT.search(last.text):
                del self._titles[chosen[-1]]
        self._inline = InlineRenderer(resolver, [layout.blocks[index] for index in chosen])
        self._indenter = Indenter(layout.boxes, list(self._titles))
        self._pieces = [opening]
        self._length = len(opening)
        self._indices: list[int] = []
        self._starts: list[int] = []
        self._ends: list[int] = []

    def write(self, limit: int = MAX_MARKDOWN_LENGTH) -> Writing:
        """The Markdown, cut at `limit` characters."""
        last_table = None
        for index in self._chosen:
            if self._length > limit:
                break
            table = self._tables.get(index)
            if table is None:
                self._write_block(index)
            elif table is not last_table:
                self._write_table(table)
                last_table = table
        markdown = "".join(self._pieces)
        writing = Writing(
            markdown, self._indices, self._starts, self._ends, self._titles, len(markdown), limit
        )
        return writing.within_limit()

    def _write_block(self, index: int) -> None:
        block = self._layout.blocks[index]
        markdown = self._markdown(index, block)
        if not markdown:
            return
        if index in self._labels and index not in self._titles:
            gap = " " if block.language is None else "\n\n"
            markdown = escape_start(self._labels[index]) + gap + markdown
        elif block.box.tag in CELLS and self._continues_row(index):
            self._append(" ", self._indenter.continued(markdown), (index,))
            self._starts[-1], self._ends[-2] = self._starts[-2], self._ends[-1]
            return
        separator, markdown = self._indenter.place(markdown, block.box)
        self._append(separator, markdown, (index,))

    def _markdown(self, index: int, block: Block) -> str:
        if block.language is not None:
            return code_block(block.text, block.language)
        if index in self._titles:
            line = " ".join(self._inline.lines(block, is_heading=True))
            return line and heading(min(MAX_LEVEL, self._titles[index].level + self._demote), line)
        if is_signature(block):
            return self._inline.signature(block)
        return "  \n".join(map(escape_start, self._inline.lines(block)))

    def _continues_row(self, index: int) -> bool:
        """Whether a table used for layout sets the block beside a short one, such as its number."""
        if not self._indices or self._indices[-1] != index - 1:
            return False
        before, block = self._layout.blocks[index - 1 : index + 1]
        if before.language is not None or block.language is not None:
            return False
        is_short = 0 < len(before.text) <= MAX_LEADING_CELL_LENGTH
        is_only_block = (
            before.box.tag in CELLS and before.box.start == index - 1 == block.box.start - 1
        )
        return is_short and is_only_block and before.box.parent is block.box.parent

    def _write_table(self, table: Table) -> None:
        lines = table_lines(table, self._layout, self._inline)
        for number, (line, indices) in enumerate(lines):
            if number == 0:
                self._append(*self._indenter.place(line, table.box), indices)
            else:
                self._append("\n", self._indenter.continued(f"\n{line}")[1:], indices)

    def _append(self, separator: str, markdown: str, indices: Iterable[int]) -> None:
        if not self._length:
            separator = ""
        start = self._length + len(separator)
        self._length = start + len(markdown)
        self._pieces += separator, markdown
        for index in indices:
            self._indices.append(index)
            self._starts.append(start)
            self._ends.append(self._length)
