"""Find the links of a PDF's page, which are boxes with an address, and the text in them."""

from codecs import BOM_UTF16_BE
from ctypes import create_string_buffer
from typing import Any

from pypdfium2 import raw

from webseam.extract._formats.pdf.layer import Excerpt, Layer
from webseam.extract._formats.pdf.objects import annotations_on
from webseam.extract._urls import Resolver

A_LINE = 20  # In points. A taller link gives way to those within it.


def find_links(page: Any, layer: Layer) -> tuple[tuple[Excerpt, str], ...]:
    """Each line of a label, with its address. Links within the file are left out."""
    boxes = [
        (layer.upright(box), address)
        for annotation, lines in annotations_on(page, raw.FPDF_ANNOT_LINK)
        if (address := _address(page.pdf, annotation))
        for box in lines
    ]
    links, taken = [], set[int]()
    boxes.sort(key=lambda each: (each[0][3] - each[0][1]) // A_LINE)
    for box, address in boxes:
        label = set(layer.within(box)) - taken
        taken |= label
        links += [(excerpt, address) for excerpt in layer.excerpts(label)]
    return tuple(links)


def _address(pdf: Any, annotation: Any) -> str | None:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    written = create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(pdf, action, written, len(written))
    encoding = "utf-16" if written.raw.startswith(BOM_UTF16_BE) else "utf-8"
    return Resolver(None).link(written.raw[:-1].decode(encoding, errors="replace"))
