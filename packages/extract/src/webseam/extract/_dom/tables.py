"""Tell tables of data from tables used for layout."""

import attrs

from webseam.extract._dom.layout import CELLS, HEADINGS, Block, Box, Table

MAX_COLUMNS = 100
MAX_HEADER_ROWS = 3
MAX_CODE_LINES = 4  # A longer sample cannot be read within one line of a table.

_LAYOUT_SIGNS = frozenset({"h1", "article", "nav"})


@attrs.frozen
class _Room:
    """How much a cell may hold, if its row is to be written on one line."""

    blocks: int
    characters: int

    def fits(self, blocks: list[Block]) -> bool:
        if len(blocks) > self.blocks:
            return False
        length = 0
        for block in blocks:
            length += len(block.text)
            if block.language is not None and block.text.count("\n") >= MAX_CODE_LINES:
                return False
        return length <= self.characters


# Header cells show that a table holds data. Without them, only small cells do.
_WITH_HEADERS = _Room(blocks=20, characters=3_000)
_WITHOUT_HEADERS = _Room(blocks=4, characters=500)
_AROUND_SMALL_TABLE = _Room(blocks=12, characters=200)
_IN_ONE_COLUMN = _Room(blocks=1, characters=200)


def data_tables(boxes: list[Box], blocks: list[Block]) -> tuple[list[Table], list[Table]]:
    """The tables whose rows fit on a line, and those that name their columns but do not fit.

    A table within one of the former is just part of its cell.
    """
    tables: list[Table] = []
    long_tables: list[Table] = []
    for box in [box for box in boxes if box.tag == "table"]:
        is_nested = bool(tables) and box.start < tables[-1].box.end
        if is_nested or box.attributes.get("role") in ("presentation", "none"):
            continue
        rows, holders = _rows(box, boxes)
        if _is_callout(rows, blocks):
            icon = blocks[rows[0][0].start]
            icon.runs, icon.images = [], []  # It only repeats the label.
            continue
        if not (_is_grid(rows) or _is_named_column(rows, blocks)):
            continue
        if _fits(rows, holders, blocks):
            tables.append(Table(box, rows))
        elif count_header_rows(rows) == 1 and len(rows[0]) > 1:
            long_tables.append(Table(box, rows))
    return tables, long_tables


def count_header_rows(rows: list[list[Box]]) -> int:
    """How many rows at the top are marked as naming the columns."""
    count = 0
    for row in rows[: min(MAX_HEADER_ROWS, len(rows) - 1)]:
        section = row[0].parent and row[0].parent.parent
        is_in_head = section is not None and section.tag == "thead"
        is_header = is_in_head or all(cell.tag == "th" or cell.start == cell.end for cell in row)
        if not is_header or (count and len(row) == 1):
            break
        count += 1
    return count


def _is_callout(rows: list[list[Box]], blocks: list[Block]) -> bool:
    """Whether it is a note as DocBook sets one: a "[Note]" icon, beside a label over the text."""
    if [len(row) for row in rows] != [2, 1]:
        return False
    icon = rows[0][0]
    if icon.attributes.get("rowspan") != "2" or icon.end != icon.start + 1:
        return False
    block = blocks[icon.start]
    return not block.text and all((image.get("alt") or "")[:1] == "[" for image in block.images)


def _is_grid(rows: list[list[Box]]) -> bool:
    if len(rows) < 2 or max(map(len, rows)) > MAX_COLUMNS:
        return False
    return any(sum(cell.end > cell.start for cell in row) > 1 for row in rows)


def _is_named_column(rows: list[list[Box]], blocks: list[Block]) -> bool:
    """Whether it is one column of values under a header. A titled panel has one cell below."""
    if len(rows) < 3 or any(len(row) > 1 for row in rows) or count_header_rows(rows) != 1:
        return False
    header, *values = [blocks[cell.start : cell.end] for (cell,) in rows]
    has_headings = any(block.box.tag in HEADINGS for value in values for block in value)
    return bool(header) and not has_headings and all(map(_IN_ONE_COLUMN.fits, values))


def _fits(rows: list[list[Box]], holders: set[Box], blocks: list[Block]) -> bool:
    cells = [cell for row in rows for cell in row if cell.end > cell.start]
    if any(cell.tag == "th" for cell in cells) or count_header_rows(rows):
        return all(_WITH_HEADERS.fits(blocks[cell.start : cell.end]) for cell in cells)
    if holders and len({len(row) for row in rows}) > 1:
        return False
    for cell in cells:
        room = _AROUND_SMALL_TABLE if cell in holders else _WITHOUT_HEADERS
        if not room.fits(blocks[cell.start : cell.end]):
            return False
    return True


def _rows(table: Box, boxes: list[Box]) -> tuple[list[list[Box]], set[Box]]:
    """The table's own cells by row, and those that hold a table. No rows, if it is for layout."""
    rows: list[list[Box]] = []
    holders: set[Box] = set()
    inner: Box | None = None
    for index in range(table.index + 1, len(boxes)):
        box = boxes[index]
        if box.depth <= table.depth:
            break
        if inner is not None and box.depth <= inner.depth:
            inner = None
        if box.tag in _LAYOUT_SIGNS:
            return [], holders
        if box.tag == "table":
            if inner is not None or not rows or not rows[-1]:
                return [], holders
            inner = box
            holders.add(rows[-1][-1])
        elif inner is None and box.tag == "tr":
            rows.append([])
        elif inner is None and box.tag in CELLS and rows:
            rows[-1].append(box)
    return [row for row in rows if row], holders
