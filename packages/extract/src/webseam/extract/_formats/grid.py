"""Write the rows of a sheet or a CSV file as a table, with the lines above it as text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webseam.text.escaping import escape_start, pipe_table, table_cell
from webseam.text.invisible import one_line

# Empty cells count too, since a table has no gaps.
MAX_CELLS = 2_000_000
MAX_CHARACTERS = 20_000_000
MAX_TITLE_ROWS = 10

# Most cells are numbers, dates and names, which need no escaping.
_PLAIN = re.compile(r"(?:[A-Za-z0-9.,:/%+-]++(?: (?=.))?)*+")


class Linked(str):
    """The text of a cell that is a link. Other cells are bare strings, as there are millions."""

    address: str


Row = dict[int, str]
"""The cells that hold something, by column."""


class Grid(NamedTuple):
    markdown: str
    text: str


class Room:
    """Counts the cells and characters of a file's tables, as their rows are read."""

    def __init__(self) -> None:
        self._cells_before = self._rows = self._characters = 0
        self._columns: set[int] = set()

    def next_table(self) -> None:
        self._cells_before += self._rows * len(self._columns)
        self._rows = 0
        self._columns.clear()

    def admits(self, row: Row) -> bool:
        self._rows += 1
        self._columns.update(row)
        self._characters += sum(map(len, row.values()))
        cells = self._cells_before + self._rows * len(self._columns)
        return cells <= MAX_CELLS and self._characters <= MAX_CHARACTERS


def write_grid(rows: Sequence[Row]) -> Grid:
    """The rows as a table, with the first as its header and no column that holds nothing."""
    count = _count_titles(rows)
    titles, body = [cell for row in rows[:count] for cell in row.values()], rows[count:]
    columns = sorted({column for row in body for column in row})
    markdown = [escape_start(_markdown(cell)) for cell in titles]
    text = [one_line(cell) for cell in titles]
    if body:
        lines = ([_markdown(row.get(column, "")) for column in columns] for row in body)
        markdown.append(pipe_table(next(lines), lines))
        text += ("\t".join([one_line(row.get(column, "")) for column in columns]) for row in body)
    return Grid("\n\n".join(markdown), "\n".join(text))


def _count_titles(rows: Sequence[Row]) -> int:
    """How many rows of one cell stand above the first that has several."""
    first_wide = (index for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]) if len(row) > 1)
    count = next(first_wide, 0)
    # The header of two columns may leave the first unnamed.
    if count and len(rows[count]) == 2 and max(rows[count]) in rows[count - 1]:
        return count - 1
    return count


def _markdown(cell: str) -> str:
    markdown = cell if _PLAIN.fullmatch(cell) else table_cell(cell)
    return f"[{markdown}]({cell.address})" if isinstance(cell, Linked) else markdown
