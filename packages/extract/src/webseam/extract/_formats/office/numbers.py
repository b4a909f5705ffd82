"""Show a workbook's numbers in their formats, by handing anydoc a sheet of just those numbers."""

from collections.abc import Iterable
from typing import NamedTuple

from webseam.extract._formats.office.archive import pack
from webseam.extract._formats.office.library import cell_text, parse

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_RELATIONS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
_FRAME = {
    "_rels/.rels": f'{_RELATIONS}<Relationship Id="w" Type="{_RELATION}/officeDocument" '
    'Target="xl/workbook.xml"/></Relationships>',
    "xl/_rels/workbook.xml.rels": f'{_RELATIONS}<Relationship Id="s" Type="{_RELATION}/worksheet" '
    f'Target="sheet.xml"/><Relationship Id="f" Type="{_RELATION}/styles" Target="styles.xml"/>'
    "</Relationships>",
}
# A format may show nothing at all. Rows that start with a label are never dropped as empty.
_LABEL = '<c t="inlineStr"><is><t>-</t></is></c>'
_NUMBERS_A_ROW = 50


class Number(NamedTuple):
    value: float
    style: int


class NumberFormats:
    def __init__(self, styles: bytes | None, *, from_1904: bool) -> None:
        workbook = (
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}">'
            f'<workbookPr date1904="{from_1904:d}"/>'
            '<sheets><sheet name="s" sheetId="1" r:id="s"/></sheets></workbook>'
        )
        self._members = {name: xml.encode() for name, xml in _FRAME.items()}
        self._members["xl/workbook.xml"] = workbook.encode()
        self._members["xl/styles.xml"] = styles or f'<styleSheet xmlns="{_MAIN}"/>'.encode()

    def show(self, numbers: Iterable[Number]) -> dict[Number, str]:
        distinct = list(dict.fromkeys(numbers))
        if not distinct:
            return {}
        rows = [distinct[i : i + _NUMBERS_A_ROW] for i in range(0, len(distinct), _NUMBERS_A_ROW)]
        data = "".join(f"<row>{_LABEL}{''.join(map(_cell, row))}</row>" for row in rows)
        sheet = f'<worksheet xmlns="{_MAIN}"><sheetData>{data}</sheetData></worksheet>'
        parsed = parse(pack(self._members | {"xl/sheet.xml": sheet.encode()}))
        grid = next(block.table.grid for block in parsed.blocks if block.table)
        shown = dict.fromkeys(distinct, "")
        for row, slots in zip(rows, grid, strict=True):
            shown.update(zip(row, map(cell_text, slots[1:]), strict=False))
        return shown


def _cell(number: Number) -> str:
    return f'<c s="{number.style}"><v>{number.value!r}</v></c>'
