"""Draw a PDF's pages: for a model to look at, and for tesseract to read those that are scans."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import pypdfium2
from PIL import Image

from webseam.extract._document import ExtractError, Ocr, Picture, Scan
from webseam.extract._formats.limits import Budget, pdf_pages
from webseam.extract._formats.pdf.plain import open_pdf
from webseam.extract._formats.pictures import encoding, tesseract

# Pixels to a point, of which an inch has 72.
READING_SCALE = 200 / 72
MAX_VIEWING_SCALE = 4


def page_picture(data: bytes, number: int) -> Picture:
    with closing(open_pdf(data)) as pdf:
        try:
            with closing(pdf[number - 1]) as page:
                # PDFium rounds a side up.
                scale = min((encoding.MAX_SIDE - 0.5) / max(page.get_size()), MAX_VIEWING_SCALE)
                return encoding.encoded(page.render(scale=scale).to_pil())
        except pypdfium2.PdfiumError as error:
            raise ExtractError(f"PDF page {number} is damaged, and cannot be drawn.") from error


def read_scans(
    data: bytes, numbers: Sequence[int], ocr: Ocr, budget: Budget
) -> tuple[tuple[Scan, ...], list[str]]:
    """A scan for each of these pages, or none without tesseract, and what to say of them."""
    engine = tesseract.installed(ocr.languages)
    if engine is None:
        return (), [tesseract.why_not(ocr.languages)]
    known = {scan.page: scan for scan in ocr.earlier}
    wanted = [n for n in numbers if ocr.page in (None, n) and known.get(n, Scan(n)).text is None]
    with closing(open_pdf(data)) as pdf:
        new = engine.read(wanted, lambda number: _for_reading(pdf, number), budget, ocr.until)
    known |= {scan.page: scan for scan in new}
    scans = tuple(known.get(number, Scan(number)) for number in numbers)
    is_stuck = bool(new) and all(scan.text is None for scan in new)
    return scans, [*_notices(scans, engine), *([tesseract.NO_TIME] if is_stuck else [])]


def _for_reading(pdf: Any, number: int) -> Image.Image:
    """A page in grey. Its stated size may be anything, so it is drawn as if near that of A4."""
    with closing(pdf[number - 1]) as page:
        width, height = page.get_size()
        least, most = (
            math.sqrt(pixels / (width * height))
            for pixels in (tesseract.USUAL_PIXELS / 2, tesseract.MAX_PIXELS)
        )
        scale = min(max(READING_SCALE, least), most, tesseract.MAX_SIDE / max(width, height))
        image: Image.Image = page.render(scale=scale, grayscale=True).to_pil()
        return image


def _notices(scans: Sequence[Scan], engine: tesseract.Tesseract) -> Iterator[str]:
    if read := [scan.page for scan in scans if scan.text]:
        yield f"The text of {pdf_pages(read)} was recognised by OCR, and may have mistakes."
    if doubtful := [scan.page for scan in scans if scan.is_doubtful]:
        yield f"OCR could not make out all of {pdf_pages(doubtful)}. {engine.advice}"
    if blank := [scan.page for scan in scans if scan.text == "" and not scan.is_doubtful]:
        yield f"OCR found no words in the picture on {pdf_pages(blank)}."
    if unread := [scan.page for scan in scans if scan.text is None]:
        yield (
            f"Scans take time, and {pdf_pages(unread)} remain{'' if unread[1:] else 's'} unread. "
            f"Add #page={unread[0]} to the URL to read that page, or fetch it again to read more."
        )
