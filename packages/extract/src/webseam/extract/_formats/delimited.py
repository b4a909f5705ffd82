"""CSV and its relatives. Every value stays as it was written, so `007` is never 7."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING

from webseam.extract._document import Document
from webseam.extract._formats.grid import Room, Row, write_grid
from webseam.extract._formats.source import Source

if TYPE_CHECKING:
    from _csv import Reader

# The likelier come first: beside tabs or semicolons, a comma is mostly a decimal one.
DELIMITERS = "\t;,|"
SAMPLE_ROWS = 50
SAMPLE_CHARACTERS = 100_000
MIN_ROWS_TO_GUESS = 3

_STATED_DELIMITER = re.compile(r'"?sep=([^\w"\r\n])"?(?:\r\n|[\r\n])', re.IGNORECASE)  # Excel's.
_NUMBER_WITH_COMMAS = re.compile(r"[^\w,]*\d[\d.\s]*(,\d+|(,\d{3})+(\.\d+)?)[^\w,]*")
_PROSE = re.compile(r", |;$|[{}<]|^\[", re.MULTILINE)


def convert_csv(source: Source) -> Document:
    text, is_cut = source.text()
    if is_cut:  # Half a row would give wrong values.
        last_line_end = max(text.rfind("\n"), text.rfind("\r"))
        text = text[: last_line_end + 1] or text
    stated = _STATED_DELIMITER.match(text)
    text = text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else _likeliest_delimiter(text)

    rows: list[Row] = []
    room = Room()
    for values in _reader(text, delimiter):
        row = {column: value for column, value in enumerate(values) if value.strip()}
        if row and not room.admits(row):
            is_cut = True
            break
        if row:
            rows.append(row)
    grid = write_grid(rows)
    cut = f"The file is over the size limit, so only its first {len(rows):,} rows were read."
    return Document(
        title=None,
        markdown=grid.markdown,
        text=grid.text,
        notice=cut if is_cut else _stray_quote(text, delimiter),
        truncated=is_cut,
    )


def resembles_csv(source: Source) -> bool:
    """Whether several lines have the same number of fields, and are no sentences or code."""
    lines = source.head.splitlines()[:-1]  # The head may end in mid-line.
    if len(lines) + 1 < MIN_ROWS_TO_GUESS or _PROSE.search(lines[0]):
        return False
    return any(_regularity("\n".join(lines), delimiter) == 1 for delimiter in "\t;,")


def _likeliest_delimiter(text: str) -> str:
    candidates = DELIMITERS.replace(",", "") if _is_column_of_numbers(text) else DELIMITERS
    return max(candidates, key=lambda each: _regularity(text, each))


def _is_column_of_numbers(text: str) -> bool:
    """Whether the header has no comma, and those below it are all within numbers like `1,50`."""
    header, *lines = text[:SAMPLE_CHARACTERS].strip().splitlines()[:SAMPLE_ROWS] or [""]
    with_commas = (line for line in lines if "," in line)
    return "," not in header and all(map(_NUMBER_WITH_COMMAS.fullmatch, with_commas))


def _reader(text: str, delimiter: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _regularity(text: str, delimiter: str) -> float:
    """The share of the first rows that this delimiter cuts into the same several fields."""
    rows = list(islice(filter(None, _reader(text[:SAMPLE_CHARACTERS], delimiter)), SAMPLE_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0


def _stray_quote(text: str, delimiter: str) -> str | None:
    """A notice of a quote that is never closed, and so draws later lines into its field."""
    reader = _reader(text, delimiter, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return None
        except csv.Error:  # Within one line it is harmless, as in `"big" one`.
            if reader.line_num > line:
                return f"Line {line} has a stray quote, so the rows after it may be run together."
