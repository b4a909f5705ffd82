"""Find the text that a PDF's page strikes out, with a thin path or a reviewer's annotation.

A stroke strikes text if it runs through the letters, and starts and ends with them. A chart's grid
or an icon that happens to cross a line does neither.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from ctypes import addressof, c_int
from typing import Any, NamedTuple

from pypdfium2 import raw

from webseam.extract._formats.pdf.layer import Excerpt, Glyph, Layer
from webseam.extract._formats.pdf.objects import Box, Placed, annotations_on

# In points.
MAX_PATH_HEIGHT, MIN_PATH_WIDTH, WIDEST_SEAM = 10, 1.5, 0.5
REACH = 4  # How far from the middle of a line a hairline may run.
# In ems: how far above the baseline a stroke runs, and how thick it is.
LOWEST, HIGHEST, THICKEST = 0.12, 0.5, 0.25
# In ems: how far from a letter's edge it may end, and how far if a space is there.
SLACK, WIDEST_SPACE = 0.25, 1
# In ems: how large a superscript or subscript is, and how far its middle lies from a stroke.
LARGEST_SCRIPT, FARTHEST_SCRIPT = 0.9, 0.6

_STOPS_DASHES_AND_QUOTES = ("Po", "Pd", "Pi", "Pf")


class _Stroke(NamedTuple):
    """A level line, on the page as it is turned to be read."""

    height: float
    left: float
    right: float
    thickness: float
    paths: list[int]
    """The indexes of the objects that draw it."""

    def widened(self, reach: float) -> Box:
        return self.left, self.height - reach, self.right, self.height + reach

    def crosses(self, glyph: Glyph) -> bool:
        is_level = LOWEST * glyph.size < self.height - glyph.baseline < HIGHEST * glyph.size
        return is_level and self.thickness <= THICKEST * glyph.size


def find_struck(
    page: Any, layer: Layer, objects: Sequence[Placed]
) -> tuple[tuple[Excerpt, ...], list[Any]]:
    """The struck text, and PDFium's handles on the paths that strike it."""
    struck, handles = set(), []
    places = {addressof(each.handle.contents): index for index, each in enumerate(objects)}
    for stroke in _joined(_drawn(objects, layer)):
        under = _under(stroke, layer)
        if not (under and _fits(stroke, under, layer)):
            continue
        text = layer.drawn_by(under[0])
        place = places.get(addressof(text.contents), 0) if text else 0
        between = range(max(stroke.paths) + 1, place)[-2:]  # A label's fill, and maybe its frame.
        if not any(_covers(objects[index], layer.ink(under[0]), layer) for index in between):
            struck.update(under)
            handles += [objects[index].handle for index in stroke.paths]
    for _, boxes in annotations_on(page, raw.FPDF_ANNOT_STRIKEOUT):
        struck.update(*(layer.within(layer.upright(box)) for box in boxes))
    return tuple(layer.excerpts(struck)), handles


def _drawn(objects: Sequence[Placed], layer: Layer) -> Iterator[_Stroke]:
    for index, each in enumerate(objects):
        if each.kind != raw.FPDF_PAGEOBJ_PATH:
            continue
        left, bottom, right, top = layer.upright(each.bounds)
        thickness = top - bottom
        if thickness <= MAX_PATH_HEIGHT and right - left >= max(MIN_PATH_WIDTH, 2 * thickness):
            yield _Stroke(round((bottom + top) / 2, 1), left, right, thickness, [index])


def _joined(strokes: Iterable[_Stroke]) -> list[_Stroke]:
    """Make one stroke of those that are drawn end to end."""
    joined: list[_Stroke] = []
    for stroke in sorted(strokes):
        last = joined[-1] if joined else None
        if last and last.height == stroke.height and stroke.left <= last.right + WIDEST_SEAM:
            last.paths.extend(stroke.paths)
            joined[-1] = last._replace(right=max(last.right, stroke.right))
        else:
            joined.append(stroke)
    return joined


def _under(stroke: _Stroke, layer: Layer) -> list[int]:
    """The characters that a stroke runs through, in order, with any that are raised or lowered."""
    near = layer.within(stroke.widened(REACH + stroke.thickness))
    crossed = {index for index in near if stroke.crosses(layer.glyph(index))}
    if not any(_is_cut(index, stroke, layer) for index in crossed):
        return []
    size = max(layer.glyph(index).size for index in crossed)
    around = layer.within(stroke.widened(FARTHEST_SCRIPT * size))
    return sorted(crossed.union(i for i in around if layer.glyph(i).size < LARGEST_SCRIPT * size))


def _is_cut(index: int, stroke: _Stroke, layer: Layer) -> bool:
    """A strike may pass over a comma. A bar that misses an accent or a root sign is no strike."""
    _, bottom, _, top = layer.ink(index)
    is_small = unicodedata.category(layer.characters[index]) in _STOPS_DASHES_AND_QUOTES
    return is_small or bottom < stroke.height < top


def _fits(stroke: _Stroke, under: Sequence[int], layer: Layer) -> bool:
    """Whether a stroke starts and ends with a stretch of text, or in a space beside it."""
    start, end = under[0], under[-1] + 1
    if len("".join(layer.characters[start:end].split())) >= 2 * len(under):
        return False
    glyphs = [layer.glyph(index) for index in under]
    size = max(glyph.size for glyph in glyphs)
    room_before = WIDEST_SPACE if layer.characters[start - 1 : start] == " " else SLACK
    room_after = SLACK if layer.characters[end : end + 1].strip() else WIDEST_SPACE
    before = (min(glyph.left for glyph in glyphs) - stroke.left) / size
    after = (stroke.right - max(glyph.right for glyph in glyphs)) / size
    return -SLACK <= before <= room_before and -SLACK <= after <= room_after


def _covers(shape: Placed, letter: Box, layer: Layer) -> bool:
    """Whether a shape is filled behind a letter, as a diagram's label is to blot out its line."""
    fill = c_int()
    raw.FPDFPath_GetDrawMode(shape.handle, fill, c_int())
    left, bottom, right, top = layer.upright(shape.bounds)
    x, y = (letter[0] + letter[2]) / 2, (letter[1] + letter[3]) / 2
    is_tall = top - bottom > (letter[3] - letter[1]) / 2  # Unlike a second stroke.
    return bool(fill) and is_tall and left < x < right and bottom < y < top
