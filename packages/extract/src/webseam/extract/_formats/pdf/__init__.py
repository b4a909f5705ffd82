"""PDFs. The modules here are slow to import, so they wait until a PDF comes."""

from webseam.extract._document import Document
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.source import Source


def extract_pdf(data: bytes) -> Document:
    """A PDF's first 2,000 pages. The `documents` extra adds their tables, headings and order.

    PDFium is not thread-safe, and a hostile file can abort it: call this in a worker process.
    """
    return convert_pdf(Source(content=data))


def convert_pdf(source: Source) -> Document:
    budget = Budget(source.seconds)
    from webseam.extract._formats.pdf.read import read_pdf

    return read_pdf(source.data, budget)
