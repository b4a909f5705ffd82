"""Parse a file with anydoc, and write the blocks that it finds as Markdown and as text.

anydoc can write Markdown too, but it passes any address through, a script's included, and knows
nothing of the page's URL. It is only ever given bytes: its `ocr` option would upload the file.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import anydoc

from webseam.extract._document import Document, ExtractError, UnsupportedFormat
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._formats.office.archive import damaged, encrypted
from webseam.extract._urls import Resolver
from webseam.text.escaping import (
    code_block,
    code_span,
    escape,
    escape_start,
    formula,
    heading,
    pipe_table,
)
from webseam.text.invisible import one_line, visible

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_MAX_LETTERED_ITEM = 1_000


def parse(data: bytes) -> anydoc.Document:
    try:
        return anydoc.to_document(data)
    except anydoc.EncryptedError as error:
        raise encrypted() from error
    except anydoc.ResourceLimitError as error:
        raise ExtractError("This file is too large or too deeply nested. Split it.") from error
    except anydoc.UnsupportedError as error:
        raise UnsupportedFormat(
            "This is binary data in a format that cannot be read. Save it as docx, xlsx, pptx or "
            "PDF."
        ) from error
    except anydoc.ConvertError as error:
        raise damaged() from error


def write_document(
    parsed: anydoc.Document, url: str | None, title: str | None = None, margins: Sequence[str] = ()
) -> Document:
    """A parsed file as a document, with the `margins` of every page once, under the title."""
    writer = Writer(parsed, url)
    blocks = parsed.blocks
    if len(set(plain_text(blocks[:2]))) == 1 and [b.kind for b in blocks[:2]] == ["heading"] * 2:
        blocks = blocks[1:]  # A book's title, and then its title page.
    top = 1 if blocks and blocks[0].kind == "heading" else 0
    pieces = [writer.blocks(blocks[:top]), *map(escape, margins), writer.blocks(blocks[top:])]
    markdown = "\n\n".join(filter(None, [*pieces, *writer.notes()]))
    notes = (block for note in parsed.notes for block in note.blocks)
    text = "\n\n".join(plain_text([*blocks, *notes]))
    return markdown_document(markdown, text=text, title=title)


def plain_text(blocks: Sequence[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if block.table:
            yield "\n".join("\t".join(map(cell_text, row)) for row in block.table.grid)
        elif block.list:
            yield "\n".join(line for item in block.list.items for line in plain_text(item.blocks))
        elif block.blocks:
            yield from plain_text(block.blocks)
        elif text := visible(block.text or _inline_text(block.content or ())).strip():
            yield text


def cell_text(slot: anydoc.CellSlot) -> str:
    cell = slot.cell
    return one_line(" ".join(plain_text(cell.blocks))) if cell else ""


def _inline_text(inlines: Sequence[anydoc.Inline]) -> str:
    return "".join(
        "\n" if each.kind == "line_break" else each.text or _inline_text(each.content or ())
        for each in inlines
    )


class Writer:
    """Writes the blocks and notes of one parsed file as Markdown."""

    def __init__(self, parsed: anydoc.Document, url: str | None) -> None:
        self._notes = parsed.notes
        self._note_numbers = {note.id: number for number, note in enumerate(self._notes, 1)}
        self._resolver = Resolver(url)

    def blocks(self, blocks: Sequence[anydoc.Block], *, demote: int = 0) -> str:
        return "\n\n".join(filter(None, (self._block(block, demote) for block in blocks)))

    def notes(self) -> Iterator[str]:
        for number, note in enumerate(self._notes, 1):
            yield f"[^{number}]: " + _indented(self.blocks(note.blocks), "    ")

    def _block(self, block: anydoc.Block, demote: int) -> str:
        match block.kind:
            case "heading":
                line = " ".join(self._lines(block.content or (), is_styled=False))
                return line and heading(min(6, (block.level or 1) + demote), line)
            case "list" if block.list:
                return "\n".join(self._items(block.list))
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote":
                quoted = self.blocks(block.blocks or ())
                return "\n".join(f"> {line}".rstrip() for line in quoted.splitlines())
            case "code_block":
                language = block.lang if block.lang and block.lang.isalnum() else ""
                return code_block(visible(block.text or "").strip("\n"), language)
            case "math":
                return formula(one_line(block.text or ""), display=True)
            case _:
                return "  \n".join(map(escape_start, self._lines(block.content or ())))

    def _items(self, found: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(found.items, found.start):
            if not item.marker_label and item.blocks and all(each.list for each in item.blocks):
                yield self.blocks(item.blocks)  # It only holds items that go on after some prose.
                continue
            label = item.marker_label or _label(found.marker, number)
            is_plain_number = label == f"{number}."
            marker = label if is_plain_number else "-"
            lead = "" if is_plain_number or not label else f"{escape_start(escape(label))} "
            content = _indented(self.blocks(item.blocks), " " * (len(marker) + 1))
            yield f"{marker} {lead}{content}"

    def _table(self, table: anydoc.Table) -> str:
        grid = table.grid
        if table.kind == "layout" or all(len(row) < 2 for row in grid):
            cells = (slot.cell for row in grid for slot in row if slot.cell)
            return self.blocks([block for cell in cells for block in cell.blocks])
        written = ([self._cell(slot) for slot in slots] for slots in grid)
        rows = [row for row in written if any(row)]
        width = max(map(len, rows), default=0)
        rows = [row + [""] * (width - len(row)) for row in rows]
        return pipe_table(rows[0], rows[1:]) if rows else ""

    def _cell(self, slot: anydoc.CellSlot) -> str:
        return "<br>".join(self._cell_lines(slot.cell.blocks)) if slot.cell else ""

    def _cell_lines(self, blocks: Sequence[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if block.content is not None:
                yield from self._lines(block.content)
            elif block.table:  # A table in a table keeps its rows.
                yield from (" · ".join(map(self._cell, row)) for row in block.table.grid)
            elif block.kind == "code_block":
                lines = map(one_line, (block.text or "").splitlines())
                yield from map(code_span, filter(None, lines))
            else:
                yield from filter(None, map(str.strip, self._block(block, 0).splitlines()))

    def _lines(self, inlines: Sequence[anydoc.Inline], *, is_styled: bool = True) -> list[str]:
        markdown = self._inlines(inlines, is_styled)
        return [line for line in map(one_line, markdown.split("\n")) if line]

    def _inlines(self, inlines: Sequence[anydoc.Inline], is_styled: bool) -> str:
        """Inline Markdown. Runs of one style are escaped together, as Word splits them mid-word."""
        markdown = ""
        for marks, group in groupby(inlines, lambda each: _marks(each, is_styled)):
            if marks is not None:
                text = visible("".join(each.text or "" for each in group)).replace("\n", " ")
                markdown += _styled(text, marks)
                continue
            for inline in group:
                piece = self._object(inline, is_styled)
                if piece.startswith("[") and markdown.endswith("!"):  # Or it would be an image.
                    markdown = markdown[:-1] + "\\!"
                markdown += piece
        return markdown

    def _object(self, inline: anydoc.Inline, is_styled: bool) -> str:
        match inline.kind:
            case "link" if inline.target:
                label = self._inlines(inline.content or (), is_styled).replace("\n", " ")
                is_inward = inline.target.kind == "anchor"
                address = None if is_inward else self._resolver.link(inline.target.value)
                return f"[{label}]({address})" if address and label.strip() else label
            case "image":
                alt = escape(one_line(inline.alt or ""))
                address = self._resolver.link(inline.source.url if inline.source else None)
                return f"![{alt}]({address})" if address else alt and f"(Image: {alt})"
            case "note_ref" if inline.note_id in self._note_numbers:
                return f"[^{self._note_numbers[inline.note_id]}]"
            case "math":
                return formula(one_line(inline.text or ""), display=False)
            case "checkbox":
                return "☑" if inline.checked else "☐"
            case _:
                return "\n" if inline.kind == "line_break" else ""


def _marks(inline: anydoc.Inline, is_styled: bool) -> str | None:
    """What Markdown opens this text with. None for anything but text."""
    style = inline.style
    if inline.kind != "text":
        return None
    if style is None or style.code:
        return "`" if style else ""
    emphasis = "**" * style.bold + "*" * style.italic if is_styled else ""
    return "~~" * style.strike + emphasis


def _styled(text: str, marks: str) -> str:
    core = text.strip()
    if not core or not marks:
        return escape(text)
    before, _, after = text.partition(core)
    marked = code_span(core) if marks == "`" else f"{marks}{escape(core)}{marks[::-1]}"
    return before + marked + after


def _label(marker: str, number: int) -> str:
    """An item's number as the author's list shows it, so that references to it hold."""
    if marker == "bullet":
        return ""
    if marker == "decimal" or not 0 < number <= _MAX_LETTERED_ITEM:
        return f"{number}."
    if marker.endswith("alpha"):
        rounds, place = divmod(number - 1, 26)
        label = chr(ord("a") + place) * (rounds + 1)
    else:
        label = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += letters * count
    return f"{label.upper() if marker.startswith('upper') else label}."


def _indented(markdown: str, margin: str) -> str:
    first, *rest = markdown.split("\n")
    return "\n".join([first, *(margin + line if line else "" for line in rest)])
