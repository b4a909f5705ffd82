"""Lay a table of data out as a pipe table, in which each row can be read alone."""

from collections.abc import Iterator

from webseam.extract._dom.layout import CELLS, Block, Box, Layout, Table
from webseam.extract._dom.tables import MAX_COLUMNS, count_header_rows
from webseam.extract._markdown.inline import InlineRenderer
from webseam.text.escaping import code_span, escape, table_row

MAX_REPEATED_LENGTH = 100
MAX_LABEL_LENGTH = 60
# Spans may make a table this many times as large as the cells that were written.
MAX_GROWTH = 10


def table_lines(
    table: Table, layout: Layout, inline: InlineRenderer
) -> Iterator[tuple[str, range]]:
    """The header with its rule, and then each row, with the blocks that each stands for."""
    rows = table.rows
    grid = _grid(rows, [[_cell(cell, layout, inline) for cell in row] for row in rows])
    columns = [column for column in zip(*grid, strict=True) if any(column)]
    if not columns:
        return
    headers = count_header_rows(rows) or int(_may_be_header(rows[0], layout))
    # Markdown has one header row, so stacked ones are joined.
    header = [" ".join(dict.fromkeys(filter(None, column[:headers]))) for column in columns]
    rule = table_row(["---"] * len(columns))
    yield f"{table_row(header)}\n{rule}", range(rows[0][0].start, rows[headers][0].start)
    for row, cells in list(zip(rows, zip(*columns, strict=True), strict=True))[headers:]:
        if any(cells):
            yield table_row(cells), range(row[0].start, row[-1].end)


def column_labels(layout: Layout) -> dict[int, str]:
    """For tables too long to be written as such: each cell's column, by its first block."""
    labels = {}
    for table in layout.long_tables:
        header, *rows = table.rows
        names = [" ".join(_texts(cell, layout))[:MAX_LABEL_LENGTH].rstrip(":") for cell in header]
        for row in (row for row in rows if len(row) == len(names)):
            for name, cell in zip(names, row, strict=True):
                if name and cell.end > cell.start:
                    labels[cell.start] = f"{escape(name)}:"
    return labels


def _may_be_header(row: list[Box], layout: Layout) -> bool:
    """An unmarked first row names the columns, unless it opens with a label or reads as data."""
    blocks = layout.blocks[row[0].start : row[-1].end]
    is_data = any(block.linked or len(block.text) > MAX_LABEL_LENGTH for block in blocks)
    return row[0].tag != "th" and not is_data


def _texts(cell: Box, layout: Layout) -> list[str]:
    return [" ".join(block.text.split()) for block in layout.blocks[cell.start : cell.end]]


def _cell(cell: Box, layout: Layout, inline: InlineRenderer) -> str:
    """A cell's lines. Each row of a table within the cell is one of them."""
    lines: list[str] = []
    previous = None
    for block in layout.blocks[cell.start : cell.end]:
        markdown = "<br>".join(_lines(block, inline))
        row = block.box.parent if block.box is not cell and block.box.tag in CELLS else None
        if lines and markdown and row is not None and row is previous:
            lines[-1] += f"{' ' if lines[-1].endswith(':') else ', '}{markdown}"
        elif markdown:
            lines.append(markdown)
            previous = row
    return "<br>".join(lines)


def _lines(block: Block, inline: InlineRenderer) -> list[str]:
    if block.language is None:
        return inline.lines(block)
    return [code_span(line.rstrip()) for line in block.text.split("\n") if line.strip()]


def _grid(rows: list[list[Box]], texts: list[list[str]]) -> list[list[str]]:
    """Rows of equal width, in which a cell that spans is repeated."""
    if any("colspan" in c.attributes or "rowspan" in c.attributes for row in rows for c in row):
        texts = _spread(rows, texts)
    width = max(map(len, texts))
    return [row + [""] * (width - len(row)) for row in texts]


def _spread(rows: list[list[Box]], texts: list[list[str]]) -> list[list[str]]:
    grid: list[dict[int, str]] = [{} for _ in rows]
    room = MAX_COLUMNS + MAX_GROWTH * sum(map(len, rows))
    for top, row in enumerate(rows):
        left = 0
        for cell, text in zip(row, texts[top], strict=True):
            while left in grid[top]:
                left += 1
            rows_left = len(rows) - top
            width = min(_span(cell, "colspan") or 1, max(1, MAX_COLUMNS - left))
            height = min(_span(cell, "rowspan") or rows_left, rows_left)
            if width * height > room:
                width = height = 1
            room -= width * height - 1
            is_banner = len(row) == 1 and height == 1
            repeated = "" if is_banner or len(text) > MAX_REPEATED_LENGTH else text
            for line in grid[top : top + height]:
                line.update(dict.fromkeys(range(left, left + width), repeated))
            grid[top][left] = text
    return [[line.get(column, "") for column in range(max(line) + 1)] for line in grid]


def _span(cell: Box, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return int(value[:6]) if value.isdecimal() else 1
