"""The lines of tables and forms.

tesseract takes them for strokes of the letters that they touch, so they are erased. It then reads
a table column by column, so the words are put back into the rows that the lines marked.
"""

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from webseam.extract._formats.pictures.words import TABLE, Word

# In pixels, at about 200 to the inch. No letter of ordinary print has so long and thin a stroke.
MIN_LENGTH, MAX_THICKNESS = 100, 5
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT = 15, 220
SLACK = 20
INK = 200


class Row(NamedTuple):
    """The space between two lines of one length. `table` is the top of its table."""

    table: int
    left: int
    top: int
    right: int
    bottom: int

    def holds(self, word: Word) -> bool:
        left, top, right, bottom = word.box
        is_level = self.top < (top + bottom) / 2 <= self.bottom
        return is_level and self.left <= (left + right) / 2 <= self.right


def without_rules(image: Image.Image) -> tuple[Image.Image, list[Row]]:
    grey = np.array(image)
    is_ink = grey < INK
    level = _rules(is_ink.T).T
    grey[level | _rules(is_ink)] = 255
    return Image.fromarray(grey), _rows(level)


def in_rows(words: Sequence[Word], rows: Sequence[Row]) -> list[Word]:
    """The words with each table as one paragraph, where it begins, and each row as one line."""
    columns = {
        table: _column_edges([word for row in its_rows for word in words if row.holds(word)])
        for table, its_rows in groupby(rows, key=lambda row: row.table)
    }
    starts: dict[int, int] = {}
    placed = []
    for number, word in enumerate(words):
        if row := next((row for row in rows if row.holds(word)), None):
            table = (TABLE, str(row.table))
            in_row = word._replace(paragraph=table, line=(*table, str(row.top)))
            cell = bisect(columns[row.table], word.box[0])
            placed.append((starts.setdefault(row.table, number), row.top, cell, number, in_row))
        else:
            placed.append((number, 0, 0, number, word))
    return [word for *_, word in sorted(placed)]


def _column_edges(words: Sequence[Word]) -> list[int]:
    """Where a table's columns begin: after each gap that runs through all of its rows."""
    edges: list[int] = []
    reached = 0
    for left, _, right, _ in sorted(word.box for word in words):
        if left > reached + SLACK:
            edges.append(left)
        reached = max(reached, right)
    return edges


def _rows(level: NDArray[np.bool_]) -> list[Row]:
    # A line is several pixels thick, and those at its edge may be too faint to run its length.
    heights = np.flatnonzero(level.any(axis=1))
    bands = np.split(heights, np.flatnonzero(np.diff(heights) > 1) + 1)
    lines = [(int(ys[0]), np.flatnonzero(level[ys].any(axis=0))) for ys in bands if len(ys)]
    rows: list[Row] = []
    for (top, above), (bottom, below) in pairwise(lines):
        are_alike = max(abs(above[0] - below[0]), abs(above[-1] - below[-1])) <= SLACK
        if are_alike and MIN_ROW_HEIGHT <= bottom - top <= MAX_ROW_HEIGHT:
            goes_on = rows and top - rows[-1].bottom <= SLACK
            rows.append(Row(rows[-1].table if goes_on else top, above[0], top, above[-1], bottom))
    return rows


def _rules(is_ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The lines that run downwards, but for those that are part of a dark area."""
    long = _in_runs(is_ink, MIN_LENGTH)
    return long & ~_in_runs(long.T, MAX_THICKNESS + 1).T


def _in_runs(marks: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """The marks that are among at least `length` in a row, downwards."""
    starts = marks[: max(len(marks) - length + 1, 0)].copy()
    for step in range(1, length):
        starts &= marks[step : step + len(starts)]
    found = np.zeros_like(marks)
    for step in range(length):
        found[step : step + len(starts)] |= starts
    return found
