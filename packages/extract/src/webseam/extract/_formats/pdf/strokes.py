"""Find the text that a PDF's page strikes out, with a thin path or a reviewer's annotation.

A stroke strikes text if it runs through the letters, and starts and ends with them. A chart's grid
or an icon that happens to cross a line does neither.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pypdfium2 import raw

from webseam.extract._formats.pdf.layer import Excerpt, Glyph, Layer
from webseam.extract._formats.pdf.objects import Placed, annotations_on

# In points.
MAX_PATH_HEIGHT, MIN_PATH_WIDTH, WIDEST_SEAM = 10, 1.5, 0.5
# In ems: how far above the baseline a stroke runs, and how thick it is.
LOWEST, HIGHEST, THICKEST = 0.12, 0.5, 0.25
# In ems: how far from a letter's edge it may end, and how far if a space is there.
SLACK, WIDEST_SPACE = 0.25, 1


class _Stroke(NamedTuple):
    """A level line, on the page as it is turned to be read."""

    height: float
    left: float
    right: float
    thickness: float = 0
    paths: tuple[int, ...] = ()
    """The indexes of the objects that draw it."""

    def crosses(self, glyph: Glyph) -> bool:
        is_level = LOWEST * glyph.size < self.height - glyph.baseline < HIGHEST * glyph.size
        is_thin = self.thickness <= THICKEST * glyph.size
        return is_level and is_thin and self.left <= glyph.centre <= self.right


def find_struck(
    page: Any, layer: Layer, objects: Sequence[Placed]
) -> tuple[tuple[Excerpt, ...], list[Any]]:
    """The text under each stroke, and PDFium's handles on the paths that draw those."""
    struck, handles = [], []
    for stroke in (*_joined(_drawn(objects, layer)), *_annotated(page, layer)):
        run = layer.run_along(stroke.height, stroke.left, stroke.right, stroke.crosses)
        if run and _fits(stroke, run, layer):
            struck.append(layer.excerpt(run))
            handles += [objects[index].handle for index in stroke.paths]
    return tuple(struck), handles


def _drawn(objects: Sequence[Placed], layer: Layer) -> Iterator[_Stroke]:
    for index, each in enumerate(objects):
        if each.kind != raw.FPDF_PAGEOBJ_PATH:
            continue
        left, bottom, right, top = layer.upright(each.bounds)
        thickness = top - bottom
        if thickness <= MAX_PATH_HEIGHT and right - left >= max(MIN_PATH_WIDTH, 2 * thickness):
            yield _Stroke(round((bottom + top) / 2, 1), left, right, thickness, (index,))


def _joined(strokes: Iterable[_Stroke]) -> list[_Stroke]:
    """Make one stroke of those that are drawn end to end."""
    joined: list[_Stroke] = []
    for stroke in sorted(strokes):
        last = joined[-1] if joined else None
        if last and last.height == stroke.height and stroke.left <= last.right + WIDEST_SEAM:
            right, paths = max(last.right, stroke.right), last.paths + stroke.paths
            joined[-1] = last._replace(right=right, paths=paths)
        else:
            joined.append(stroke)
    return joined


def _annotated(page: Any, layer: Layer) -> Iterator[_Stroke]:
    for _, boxes in annotations_on(page, raw.FPDF_ANNOT_STRIKEOUT):
        for left, bottom, right, top in map(layer.upright, boxes):
            yield _Stroke((bottom + top) / 2, left, right)


def _fits(stroke: _Stroke, run: range, layer: Layer) -> bool:
    """Whether a stroke starts and ends with these characters, or in a space beside them."""
    leftmost, rightmost = sorted((layer.glyph(run[0]), layer.glyph(run[-1])))
    room_before = WIDEST_SPACE if layer.character(run.start - 1) == " " else SLACK
    room_after = SLACK if layer.character(run.stop).strip() else WIDEST_SPACE
    before = (leftmost.left - stroke.left) / leftmost.size
    after = (stroke.right - rightmost.right) / rightmost.size
    return -SLACK <= before <= room_before and -SLACK <= after <= room_after
