"""The main content of HTML pages, PDFs and feeds as Markdown. Nothing here uses the network."""

from webseam.extract._document import (
    Anchor,
    Definition,
    Document,
    ExtractError,
    Heading,
    UnsupportedFormat,
)
from webseam.extract._formats.feed import extract_feed
from webseam.extract._formats.html import extract
from webseam.extract._formats.pdf import extract_pdf

__all__ = [
    "Anchor",
    "Definition",
    "Document",
    "ExtractError",
    "Heading",
    "UnsupportedFormat",
    "extract",
    "extract_feed",
    "extract_pdf",
]
