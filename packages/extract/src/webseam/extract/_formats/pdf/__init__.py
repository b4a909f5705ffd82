"""PDFs. The modules here are slow to import, so they wait until a PDF comes."""

import codecs

from webseam.extract._document import Document
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.source import HEAD_BYTES, Source


def extract_pdf(data: bytes) -> Document:
    """A PDF's first 2,000 pages. The `documents` extra adds their tables, headings and order.

    PDFium is not thread-safe, and a hostile file can abort it: call this in a worker process.
    """
    return convert_pdf(Source(content=data))


def convert_pdf(source: Source) -> Document:
    budget = Budget(source.seconds)
    from webseam.extract._formats.pdf.read import read_pdf

    return read_pdf(source.data, budget)


def is_pdf(source: Source) -> bool:
    """Some servers print a warning before the file. Text may also quote a PDF's first line."""
    head = source.data[:HEAD_BYTES]
    if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"%PDF-"):
        return True
    if source.media_type.endswith("pdf") and source.looks_binary:
        return True  # So that the error calls it a damaged one.
    return b"\n%PDF-" in head and not source.media_type.startswith("text/")
