"""Excel workbooks: each sheet that is shown, under its name, with its values as displayed.

anydoc holds a whole workbook at 1.7 kB a cell, refuses one with a stray far cell, and gives
nothing for a damaged sheet. So the cells are streamed here, and it is asked only for what is hard:
how a number looks in its format.
"""

from collections.abc import Iterator

import attrs

from webseam.extract._document import Document
from webseam.extract._formats.grid import Room, Row, write_grid
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._formats.office.archive import (
    MAX_WORKBOOK_BYTES,
    Archive,
    relation_id,
    reporting_damage,
)
from webseam.extract._formats.office.numbers import NumberFormats
from webseam.extract._formats.office.sheet import Sheet, is_true, shared_strings
from webseam.text.escaping import escape, heading
from webseam.text.invisible import one_line

WORKBOOK = "xl/workbook.xml"
# Writing a table takes up to this share of the time that reading it took.
WRITING_RATIO = 0.3
MAX_NOTICES = 10


def read_workbook(archive: Archive, url: str | None, budget: Budget) -> Document:
    archive.check_size(MAX_WORKBOOK_BYTES)
    markdown, text, notices = [], [], []
    if archive.names(r"xl/comments.*\.xml"):
        notices.append("Comments are left out.")
    room, is_cut = Room(), False
    with reporting_damage():
        for name, sheet in _sheets(archive, url):
            if sheet is None:
                notices.append(f'The hidden sheet "{name}" is left out.')
                continue
            rows, is_cut = _rows_within(sheet, room, budget)
            grid = write_grid(rows)
            markdown += [heading(2, escape(name)), grid.markdown or "(No cells)"]
            text += [name, grid.text]
            if sheet.hides_cells:
                notices.append(f'Hidden rows or columns of "{name}" are left out.')
            if is_cut:
                notices.append(
                    f"The workbook is too large to read whole: it ends here after {len(rows):,} "
                    f'rows of "{name}".'
                )
                break
    document = markdown_document(
        "\n\n".join(markdown), text="\n\n".join(filter(None, text)), title=archive.title()
    )
    return attrs.evolve(document, notice=" ".join(notices[-MAX_NOTICES:]) or None, truncated=is_cut)


def _sheets(archive: Archive, url: str | None) -> Iterator[tuple[str, Sheet | None]]:
    """Each worksheet by its name, or None for one that is hidden."""
    workbook, relations = archive.xml(WORKBOOK), archive.relations(WORKBOOK)
    members = {each.kind: each.target for each in relations.values() if each.target in archive}
    strings = (
        shared_strings(archive, members["sharedStrings"]) if "sharedStrings" in members else []
    )
    formats = NumberFormats(
        archive.read(members["styles"]) if "styles" in members else None,
        from_1904=any(is_true(each.get("date1904")) for each in workbook.iterfind("{*}workbookPr")),
    )
    for entry in workbook.iterfind("{*}sheets/*"):
        name, relation = one_line(entry.get("name", "")), relations.get(relation_id(entry))
        if entry.get("state", "visible") != "visible":
            yield name, None
        elif relation and relation.kind == "worksheet":
            yield name, Sheet(archive, relation.target, strings, formats, url)


def _rows_within(sheet: Sheet, room: Room, budget: Budget) -> tuple[list[Row], bool]:
    """The sheet's rows as far as the limits allow, and whether they cut it short."""
    room.next_table()
    rows: list[Row] = []
    for row in sheet.rows():
        if not room.admits(row) or not budget.allows(WRITING_RATIO * budget.spent):
            return rows, True
        rows.append(row)
    return rows, False
