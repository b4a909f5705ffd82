"""A PDF page's text layer: its characters, and where they are drawn."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from ctypes import c_double
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from webseam.extract._formats.pdf.accents import find_accents, with_accents
from webseam.extract._formats.pdf.objects import Box
from webseam.extract._formats.pdf.signs import (
    drawn_characters,
    find_signs,
    has_stray_hyphen,
    with_signs,
)

ANGLE_SAMPLES = 25
CONTEXT_CHARACTERS = 80

_WITHIN_LINE = re.compile("[^\x02] *")  # A character and spaces, unless it splits a word.


class Excerpt(NamedTuple):
    """Some of a page's text, and that on both sides, by which it is found again."""

    before: str
    text: str
    after: str


class Glyph(NamedTuple):
    """Where a character is, on the page as it is turned to be read."""

    left: float
    right: float
    baseline: float
    size: float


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
        self._glyphs: dict[int, Glyph] = {}

    @cached_property
    def characters(self) -> str:
        return drawn_characters(self._handle)

    def upright(self, box: Box) -> Box:
        left, bottom, right, top = self._turn.on_rect(*box)
        return left, bottom, right, top

    def within(self, box: Box) -> list[int]:
        """The characters whose centres are in an upright box, less any spaces."""
        left, bottom, right, top = box
        rows = _from_to(self._rows, bottom, top)
        return [index for _, row in rows for _, index in _from_to(row, left, right)]

    def glyph(self, index: int) -> Glyph:
        if index not in self._glyphs:
            self._glyphs[index] = self._measured(index)
        return self._glyphs[index]

    def ink(self, index: int) -> Box:
        return self.upright(self._handle.get_charbox(index))

    def drawn_by(self, index: int) -> Any:
        """PDFium's handle on the object that draws a character."""
        return raw.FPDFText_GetTextObject(self._handle, index)

    def excerpts(self, indexes: Iterable[int]) -> list[Excerpt]:
        """An excerpt for each run of these characters within a line."""
        runs: list[range] = []
        for index in sorted(indexes):
            joins = runs and _WITHIN_LINE.fullmatch(self.characters, runs[-1].stop - 1, index)
            runs.append(range(runs.pop().start if joins else index, index + 1))
        return [self._excerpt(run) for run in runs]

    @cached_property
    def _rows(self) -> list[tuple[float, list[tuple[float, int]]]]:
        """The characters by height and then across. PDFium's own search reads the whole page."""
        rows, box = defaultdict(list), raw.FS_RECTF()
        for index, character in enumerate(self.characters):
            if character not in " \r\n\t\xa0":
                raw.FPDFText_GetLooseCharBox(self._handle, index, box)
                x, y = self._turn.on_point((box.left + box.right) / 2, (box.bottom + box.top) / 2)
                rows[y // 1].append((x, index))
        return sorted((height + 0.5, sorted(row)) for height, row in rows.items())

    def _measured(self, index: int) -> Glyph:
        left, _, right, _ = self.upright(self._handle.get_charbox(index, loose=True))
        x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
        _, baseline = self._turn.on_point(x.value, y.value)
        return Glyph(left, right, baseline, size)

    def _excerpt(self, run: range) -> Excerpt:
        return Excerpt(
            self._between(max(run.start - CONTEXT_CHARACTERS, 0), run.start),
            self._between(run.start, run.stop),
            self._between(run.stop, min(run.stop + CONTEXT_CHARACTERS, self._count)),
        )

    def _between(self, start: int, end: int) -> str:
        text = self._handle.get_text_range(start, end - start) if end > start else ""
        return with_accents(with_signs(text, self.signs), self.accents)


def _from_to(entries: list[Any], least: float, most: float) -> list[Any]:
    key = itemgetter(0)
    return entries[bisect_left(entries, least, key=key) : bisect_right(entries, most, key=key)]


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
