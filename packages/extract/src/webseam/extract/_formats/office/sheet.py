"""Stream the cells of one worksheet."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from webseam.extract._formats.grid import Linked, Row
from webseam.extract._formats.office.archive import Archive, relation_id
from webseam.extract._formats.office.numbers import Number, NumberFormats
from webseam.extract._formats.office.scripts import shifted
from webseam.extract._urls import Resolver

MAX_COLUMNS = 16_384  # Excel's own limit.
BATCH_CELLS = 30_000

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")

_Values = dict[int, str | Number]


def is_true(attribute: str | None) -> bool:
    return attribute in ("1", "true")


def shared_strings(archive: Archive, name: str) -> list[str]:
    return [_rich_text(element) for element in _elements(archive, name, "si")]


class Sheet:
    """One worksheet, whose rows are read as they are asked for."""

    def __init__(
        self,
        archive: Archive,
        name: str,
        strings: Sequence[str],
        formats: NumberFormats,
        url: str | None,
    ) -> None:
        self._archive = archive
        self._name = name
        self._strings = strings
        self._formats = formats
        self._addresses = self._read_links(Resolver(url))
        self._hidden_columns: set[int] = set()
        self.hides_cells = False
        """Whether any of the rows read so far had a value in a hidden row or column."""

    def rows(self) -> Iterator[Row]:
        """The rows that hold something."""
        for batch in self._batches():
            values = (value for _, row in batch for value in row.values())
            shown = self._formats.show(each for each in values if isinstance(each, Number))
            for number, row in batch:
                cells = {
                    column: text
                    for column, value in row.items()
                    if (text := value if isinstance(value, str) else shown[value]).strip()
                }
                for column, address in self._addresses.get(number, {}).items():
                    if column in cells:
                        cells[column] = linked = Linked(cells[column])
                        linked.address = address
                if cells:
                    yield cells

    def _batches(self) -> Iterator[list[tuple[int, _Values]]]:
        batch: list[tuple[int, _Values]] = []
        number = size = 0
        for element in _elements(self._archive, self._name, "row", "col"):
            if element.tag.endswith("col"):
                self._note_columns(element)
                continue
            number = int(element.get("r", number + 1))
            if values := self._values(element):
                batch.append((number, values))
                size += len(values)
            if size >= BATCH_CELLS:
                yield batch
                batch, size = [], 0
        yield batch

    def _note_columns(self, columns: Element) -> None:
        if is_true(columns.get("hidden")):
            first, last = int(columns.get("min", 1)), int(columns.get("max", 0))
            self._hidden_columns.update(range(max(first, 1), min(last, MAX_COLUMNS) + 1))

    def _values(self, row: Element) -> _Values:
        values: _Values = {}
        is_hidden, column = is_true(row.get("hidden")), 0
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if not len(cell) or not (value := self._value(cell)):
                continue
            if is_hidden or column in self._hidden_columns:
                self.hides_cells = True
            else:
                values[column] = value
        return values

    def _value(self, cell: Element) -> str | Number:
        """What is stored, or else the formula that a program wrote and nothing has worked out."""
        kind, namespace = cell.get("t", "n"), cell.tag.removesuffix("c")
        if (inline := cell.find(namespace + "is")) is not None:
            return _rich_text(inline)
        if not (stored := cell.findtext(namespace + "v")):
            formula = cell.findtext(namespace + "f")
            return f"={formula}" if formula and kind != "str" else ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return "TRUE" if is_true(stored) else "FALSE"
        if kind == "n" and (number := _finite(stored)) is not None:
            return Number(number, int(cell.get("s") or 0))
        return stored.removesuffix("T00:00:00") if kind == "d" else stored

    def _read_links(self, resolver: Resolver) -> dict[int, dict[int, str]]:
        """Addresses by row and column. They follow the cells, so this takes a pass of its own."""
        relations = self._archive.relations(self._name)
        if not any(each.kind == "hyperlink" for each in relations.values()):
            return {}
        addresses: dict[int, dict[int, str]] = {}
        for element in _elements(self._archive, self._name, "row", "hyperlink"):
            place = re.match(r"([A-Z]+)(\d+)", element.get("ref", ""))
            relation = relations.get(relation_id(element))
            if place and relation and (address := resolver.link(relation.target)):
                addresses.setdefault(int(place[2]), {})[_column(place[1])] = address
        return addresses


def _elements(archive: Archive, name: str, *tags: str) -> Iterator[Element]:
    """Each element with one of these tags, which is emptied once it has been used."""
    endings = tuple(f"}}{tag}" for tag in tags)
    with archive.open(name) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.endswith(endings):
                yield element
                element.clear()


def _rich_text(element: Element) -> str:
    """A string's runs, without the reading aids that Japanese Excel stores beside them."""
    pieces = []
    for child in element:
        if child.tag.endswith("}t"):
            pieces.append(child.text or "")
        elif child.tag.endswith("}r"):
            text, shift = child.findtext("{*}t") or "", child.find("{*}rPr/{*}vertAlign")
            if shift is not None and shift.get("val") != "baseline":
                text = shifted(text, is_raised=shift.get("val") == "superscript")
            pieces.append(text)
    text = "".join(pieces)
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _finite(stored: str) -> float | None:
    try:
        number = float(stored)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@lru_cache(MAX_COLUMNS)
def _column(letters: str) -> int:
    """The number of a column, from 1 for `A`."""
    number = 0
    for letter in letters.strip("$")[:3].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
