"""The texts, pictures, paths and annotations on a PDF's page, and where they are."""

from collections.abc import Iterator
from ctypes import c_float
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

MAX_FORM_DEPTH = 15

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""


class Placed(NamedTuple):
    """An object, and the matrix from the form that holds it to the page."""

    handle: Any
    kind: int
    matrix: Any

    @property
    def bounds(self) -> Box:
        own = [c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(self.handle, *own)
        left, bottom, right, top = self.matrix.on_rect(*(edge.value for edge in own))
        return left, bottom, right, top

    @property
    def is_in_own_font(self) -> bool:
        """Whether it is text in a font that the file draws itself (Type 3), which has no name."""
        font = self.kind == raw.FPDF_PAGEOBJ_TEXT and raw.FPDFTextObj_GetFont(self.handle)
        return bool(font) and raw.FPDFFont_GetBaseFontName(font, None, 0) <= 1


def objects_on(page: Any) -> list[Placed]:
    return list(_objects(page, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, PdfMatrix()))


def _objects(holder: Any, count: Any, get: Any, matrix: Any, depth: int = 0) -> Iterator[Placed]:
    for index in range(count(holder)):
        handle = get(holder, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_FORM_DEPTH:
            inner = own_matrix(handle).multiply(matrix)
            yield from _objects(
                handle, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner, depth + 1
            )
        else:
            yield Placed(handle, kind, matrix)


def own_matrix(handle: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return PdfMatrix.from_raw(matrix)


def annotations_on(page: Any, subtype: int) -> Iterator[tuple[Any, list[Box]]]:
    """Each annotation of a kind, with a box for each line that it covers, or one for them all."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = raw.FPDFPage_GetAnnot(page, index)
        is_hidden = raw.FPDFAnnot_GetFlags(handle) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if raw.FPDFAnnot_GetSubtype(handle) == subtype and not is_hidden:
            lines = range(raw.FPDFAnnot_CountAttachmentPoints(handle))
            yield handle, [_line_box(handle, line) for line in lines] or [_whole_box(handle)]
        raw.FPDFPage_CloseAnnot(handle)


def _line_box(annotation: Any, line: int) -> Box:
    quad = raw.FS_QUADPOINTSF()
    raw.FPDFAnnot_GetAttachmentPoints(annotation, line, quad)
    xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
    return min(xs), min(ys), max(xs), max(ys)


def _whole_box(annotation: Any) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return box.left, box.bottom, box.right, box.top
