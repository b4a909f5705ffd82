"""A PDF page's text layer: its characters, and where they are drawn."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from ctypes import c_double
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from webseam.extract._formats.pdf.accents import find_accents, with_accents
from webseam.extract._formats.pdf.objects import Box
from webseam.extract._formats.pdf.signs import find_signs, has_stray_hyphen, with_signs

ANGLE_SAMPLES = 25
CONTEXT_CHARACTERS = 80
SEARCH_POINTS = 10  # The side of the square in which a character is looked for.


class Excerpt(NamedTuple):
    """Some of a page's text, and that on both sides, by which it is found again."""

    before: str
    text: str
    after: str


class Glyph(NamedTuple):
    """Where a character is, on the page as it is turned to be read."""

    left: float
    right: float
    middle: float
    """The height of the middle of its line."""
    baseline: float
    size: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class Layer:
    """The text of a page whose letters are drawn at `angle`. Its characters go by their index."""

    def __init__(self, handle: Any, angle: int) -> None:
        self.angle = angle
        text, self.signs = _text(handle)
        self.text = with_signs(text, self.signs)
        self.accents = find_accents(handle, text)
        self._handle = handle
        self._count: int = handle.count_chars()
        self._turn = PdfMatrix().rotate(angle, ccw=True)
        self._turn_back = PdfMatrix().rotate(angle)

    def upright(self, box: Box) -> Box:
        left, bottom, right, top = self._turn.on_rect(*box)
        return left, bottom, right, top

    def run_along(
        self, height: float, left: float, right: float, belongs: Callable[[Glyph], bool]
    ) -> range:
        """The successive characters that belong, if one of them is near this level line."""
        for share in (0.5, 0.25, 0.75, 0):  # Any one place may fall between two words.
            x, y = self._turn_back.on_point(left + share * (right - left), height)
            seed = raw.FPDFText_GetCharIndexAtPos(self._handle, x, y, SEARCH_POINTS, SEARCH_POINTS)
            if self.character(seed).strip() and belongs(self.glyph(seed)):
                first = self._last_that(belongs, range(seed, -1, -1))
                return range(first, self._last_that(belongs, range(seed, self._count)) + 1)
        return range(0)

    def character(self, index: int) -> str:
        """The character at an index, or none beyond the ends of the page."""
        if not 0 <= index < self._count:
            return ""
        return chr(min(raw.FPDFText_GetUnicode(self._handle, index), 0xFFFF))

    def glyph(self, index: int) -> Glyph:
        left, bottom, right, top = self.upright(self._handle.get_charbox(index, loose=True))
        x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
        _, baseline = self._turn.on_point(x.value, y.value)
        return Glyph(left, right, (bottom + top) / 2, baseline, size)

    def excerpt(self, run: range) -> Excerpt:
        return Excerpt(
            self._between(max(run.start - CONTEXT_CHARACTERS, 0), run.start),
            self._between(run.start, run.stop),
            self._between(run.stop, min(run.stop + CONTEXT_CHARACTERS, self._count)),
        )

    def _between(self, start: int, end: int) -> str:
        text = self._handle.get_text_range(start, end - start) if end > start else ""
        return with_accents(with_signs(text, self.signs), self.accents)

    def _last_that(self, belongs: Callable[[Glyph], bool], indexes: range) -> int:
        last = indexes.start
        for index in indexes:
            if self.character(index).isspace():
                continue
            if not belongs(self.glyph(index)):
                break
            last = index
        return last


@contextmanager
def upright_layer(page: Any) -> Iterator[Layer]:
    """A page's text layer. PDFium orders lines as they are shown, so the page is righted for it."""
    rotation = page.get_rotation()
    with closing(page.get_textpage()) as handle:
        angle = _usual_angle(handle)
        if (rotation + angle) % 360 == 0:
            yield Layer(handle, angle)
            return
    page.set_rotation(-angle % 360)
    with closing(page.get_textpage()) as handle:
        yield Layer(handle, angle)
    page.set_rotation(rotation)


def all_text(page: Any) -> str:
    """A page's text, in whatever order."""
    with closing(page.get_textpage()) as handle:
        return with_signs(*_text(handle))


def _text(handle: Any) -> tuple[str, dict[str, str]]:
    """The text, and its signs.

    Bounds keep out what lies off the page, but can run the cells of a table together. And each
    way of reading drops one control code.
    """
    whole, bounded = str(handle.get_text_range()), str(handle.get_text_bounded())
    signs = find_signs(handle, whole + bounded)
    is_on_page = len("".join(whole.split())) <= len("".join(bounded.split()))
    if "\x00" in signs or "\x02" in signs:
        is_on_page = has_stray_hyphen(whole)
    return whole if is_on_page else bounded, signs


def _usual_angle(handle: Any) -> int:
    """The right angle at which most of the letters are drawn."""
    count = handle.count_chars()
    angles = Counter(
        round(raw.FPDFText_GetCharAngle(handle, index) / (math.pi / 2)) * 90 % 360
        for index in range(0, count, count // ANGLE_SAMPLES + 1)
        if not raw.FPDFText_IsGenerated(handle, index)
    )
    return int(angles.most_common(1)[0][0]) if angles else 0
