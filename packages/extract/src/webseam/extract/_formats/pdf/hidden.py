"""Find the text that nobody sees on a PDF's page: what is white on white, unpainted or tiny.

A page is drawn only if it has such text, to see what lies behind. Unpainted text over a picture or
a drawing is that one's OCR, and stays.
"""

import math
from collections.abc import Sequence
from contextlib import closing
from ctypes import c_float, c_uint
from typing import Any

from pypdfium2 import raw

from webseam.extract._formats.pdf.objects import Box, Placed, own_matrix

LEAST_POINTS = 1.5  # On a page of at least the usual height.
USUAL_HEIGHT = 792
# Of 255.
WHITE, FAINTEST_ALPHA, LEAST_CONTRAST = 245, 12, 10
BACKDROP_PIXELS = 800


def find_hidden(page: Any, objects: Sequence[Placed]) -> tuple[list[Any], bool]:
    """PDFium's handles on the page's hidden text, and whether it has OCR."""
    texts = [each for each in objects if each.kind == raw.FPDF_PAGEOBJ_TEXT]
    least = LEAST_POINTS * min(1, max(page.get_size()) / USUAL_HEIGHT)
    pictures = [each.bounds for each in objects if each.kind == raw.FPDF_PAGEOBJ_IMAGE]
    hidden, white, unpainted = [], [], []
    has_ocr = False
    for text in texts:
        ink = _ink(text.handle)
        if ink is None and _is_over(text, pictures):
            has_ocr = True
        elif ink is None:
            unpainted.append(text)
        elif _is_tiny(text, least):
            hidden.append(text)
        elif ink >= WHITE:
            white.append(text)
    if white or unpainted:
        backdrop = _Backdrop(page, texts)
        hidden += [text for text in white if min(backdrop.behind(text)) >= WHITE]
        hidden += [text for text in unpainted if _is_even(backdrop.behind(text))]
    return [text.handle for text in hidden], has_ocr


def _ink(handle: Any) -> int | None:
    """The darkest channel of a text's colour, or None if it paints nothing."""
    mode = raw.FPDFTextObj_GetTextRenderMode(handle)
    if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    is_filled = mode == raw.FPDF_TEXTRENDERMODE_FILL
    if not (is_filled and raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)):
        return 0
    return min(red.value, green.value, blue.value) if alpha.value > FAINTEST_ALPHA else None


def _is_tiny(text: Placed, least: float) -> bool:
    """Whether text is too small to read. A file's own font states no true size."""
    size = c_float()
    raw.FPDFTextObj_GetFontSize(text.handle, size)
    own, outer = own_matrix(text.handle), text.matrix
    if abs(size.value) * math.hypot(own.c, own.d) * math.hypot(outer.c, outer.d) >= least:
        return False
    left, bottom, right, top = text.bounds
    return not text.is_in_own_font and min(right - left, top - bottom) < least


def _is_over(text: Placed, pictures: list[Box]) -> bool:
    left, bottom, right, top = text.bounds
    x, y = (left + right) / 2, (bottom + top) / 2
    return any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in pictures)


def _is_even(greys: bytes) -> bool:
    return max(greys) - min(greys) < LEAST_CONTRAST


class _Backdrop:
    """A page drawn in grey, without its text."""

    def __init__(self, page: Any, texts: list[Placed]) -> None:
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text.handle, False)
        scale = BACKDROP_PIXELS / max(*page.get_size(), 1)
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            self._greys, self._stride = bytes(bitmap.buffer), bitmap.stride
            self._width, self._height = bitmap.width, bitmap.height
            self._to_pixel = bitmap.get_posconv(page).to_bitmap
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text.handle, True)

    def behind(self, text: Placed) -> bytes:
        """The pixels under a text. Off the page, that is white."""
        left, bottom, right, top = text.bounds
        xs, ys = zip(self._to_pixel(left, bottom), self._to_pixel(right, top), strict=True)
        start, end = max(min(xs), 0), max(min(max(xs) + 1, self._width), 0)
        rows = range(max(min(ys), 0), min(max(ys) + 1, self._height))
        offsets = (row * self._stride for row in rows)
        return b"".join(self._greys[at + start : at + end] for at in offsets) or b"\xff"
