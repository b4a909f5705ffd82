"""Find the links of a PDF's page, which are boxes with an address, and the text in them."""

from ctypes import create_string_buffer
from typing import Any

from pypdfium2 import raw

from webseam.extract._formats.pdf.layer import Excerpt, Glyph, Layer
from webseam.extract._formats.pdf.objects import Box, annotations_on
from webseam.extract._urls import Resolver


def find_links(page: Any, layer: Layer) -> tuple[tuple[Excerpt, str], ...]:
    """Each line of a label, with its address. Links within the file are left out."""
    links = []
    for annotation, boxes in annotations_on(page, raw.FPDF_ANNOT_LINK):
        if address := _address(page.pdf, annotation):
            runs = (_run_within(layer.upright(box), layer) for box in boxes)
            links += [(layer.excerpt(run), address) for run in runs if run]
    return tuple(links)


def _address(pdf: Any, annotation: Any) -> str | None:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    written = create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(pdf, action, written, len(written))
    return Resolver(None).link(written.value.decode(errors="replace"))


def _run_within(box: Box, layer: Layer) -> range:
    left, bottom, right, top = box

    def is_within(glyph: Glyph) -> bool:
        return left <= glyph.centre <= right and bottom <= glyph.middle <= top

    # A box of two lines has nothing at its middle.
    heights = (bottom + share * (top - bottom) for share in (0.5, 0.75))
    runs = (layer.run_along(height, left, right, is_within) for height in heights)
    return next(filter(None, runs), range(0))
