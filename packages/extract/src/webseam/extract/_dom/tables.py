"""Tell tables of data from tables used for layout, and lay the former out on a grid."""

from collections.abc import Callable

from webseam.extract._dom.layout import Block, Box, Table

MAX_COLUMNS = 100
MAX_REPEATED_LENGTH = 100
# Spans may make a table this many times as large as the cells that were written.
MAX_GROWTH = 10

_LAYOUT_SIGNS = frozenset({"table", "h1", "article", "nav", "blockquote"})


def data_tables(boxes: list[Box], blocks: list[Block]) -> list[Table]:
    """The tables of data among the boxes, in order. None of them holds another."""
    tables = [_as_data(box, boxes, blocks) for box in boxes if box.tag == "table"]
    return [table for table in tables if table is not None]


def _as_data(table: Box, boxes: list[Box], blocks: list[Block]) -> Table | None:
    rows: list[list[Box]] = []
    for index in range(table.index + 1, len(boxes)):
        box = boxes[index]
        if box.depth <= table.depth:
            break
        if box.tag in _LAYOUT_SIGNS:
            return None
        if box.tag == "tr":
            rows.append([])
        elif box.tag in ("td", "th") and rows:
            rows[-1].append(box)
    rows = [row for row in rows if row]
    cells = [cell for row in rows for cell in row if cell.end > cell.start]
    if len(rows) < 2 or not any(sum(c.end > c.start for c in row) > 1 for row in rows):
        return None
    if table.attributes.get("role") in ("presentation", "none"):
        return None
    if max(map(len, rows)) > MAX_COLUMNS:
        return None
    has_header = any(cell.tag == "th" for cell in cells)
    most_blocks, most_text = (20, 3_000) if has_header else (4, 500)
    for cell in cells:
        inside = blocks[cell.start : cell.end]
        if len(inside) > most_blocks or sum([len(block.text) for block in inside]) > most_text:
            return None
        if any("\n" in block.text for block in inside):  # Lines of code do not fit in a row.
            return None
    return Table(table, rows)


def render_table(table: Table, render_cell: Callable[[Box], str]) -> str:
    """A pipe table. A cell that spans is repeated, so that each row can be read alone."""
    grid = _grid(table.rows, render_cell)
    width = max(map(len, grid))
    grid = [row + [""] * (width - len(row)) for row in grid]
    filled = [column for column in range(width) if any(row[column] for row in grid)]
    grid = [[row[column] for column in filled] for row in grid]
    headers = _count_header_rows(table.rows)
    header = [
        " ".join(dict.fromkeys(row[column] for row in grid[:headers] if row[column]))
        for column in range(len(filled))
    ]
    rows = [header, ["---"] * len(filled), *filter(any, grid[headers:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) if filled else ""


def _count_header_rows(rows: list[list[Box]]) -> int:
    """Markdown has one header row, so stacked ones are joined. Label-value tables have none."""
    count = 0
    for row in rows[: min(3, len(rows) - 1)]:
        in_head = row[0].parent and row[0].parent.parent and row[0].parent.parent.tag == "thead"
        is_header = in_head or all(cell.tag == "th" or cell.start == cell.end for cell in row)
        if not is_header or (count and len(row) == 1):
            break
        count += 1
    return count or int(rows[0][0].tag != "th")


def _grid(rows: list[list[Box]], render_cell: Callable[[Box], str]) -> list[list[str]]:
    grid: list[dict[int, str]] = [{} for _ in rows]
    room = MAX_COLUMNS + MAX_GROWTH * sum(map(len, rows))
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            text = render_cell(cell).replace("|", "\\|")
            width = min(_span(cell, "colspan") or 1, max(1, MAX_COLUMNS - left))
            height = min(_span(cell, "rowspan") or len(rows), len(rows) - top)
            if width * height > room:
                width = height = 1
            room -= width * height - 1
            is_banner = len(row) == 1 and height == 1
            repeat = text if len(text) <= MAX_REPEATED_LENGTH and not is_banner else ""
            for line in grid[top : top + height]:
                line.update(dict.fromkeys(range(left, left + width), repeat))
            grid[top][left] = text
    return [[line.get(column, "") for column in range(max(line) + 1)] for line in grid]


def _span(cell: Box, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return int(value[:6]) if value.isdecimal() else 1
