"""The main content of HTML pages, PDFs and feeds as Markdown. Nothing here uses the network."""

from webseam.extract._document import Document, ExtractError
from webseam.extract._formats.feed import extract_feed
from webseam.extract._formats.html import extract
from webseam.extract._formats.pdf import extract_pdf

__all__ = ["Document", "ExtractError", "extract", "extract_feed", "extract_pdf"]
