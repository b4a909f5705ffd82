"""PDFs: their plain text through PDFium, and their structure through liteparse."""

from webseam.extract._document import Document
from webseam.extract._formats.pdf.read import convert_pdf
from webseam.extract._formats.source import Source


def extract_pdf(data: bytes) -> Document:
    """A PDF's first 2,000 pages. The `documents` extra adds their tables, headings and order.

    PDFium is not thread-safe, and a hostile file can abort it: call this in a worker process.
    """
    return convert_pdf(Source(content=data))
