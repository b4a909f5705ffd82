"""Read the text layer of a PDF, page by page."""

import codecs
from contextlib import closing
from typing import Any

from webseam.extract._document import Document, ExtractError
from webseam.extract._formats.source import HEAD_BYTES, Source
from webseam.extract._markdown.blocks import with_title
from webseam.extract._markdown.escape import escape, escape_start
from webseam.extract._text import one_line

MAX_PAGES = 2_000
# A scan often carries a stamp or a page number as text.
SCAN_CHARACTERS_PER_PAGE = 20


def is_pdf(source: Source) -> bool:
    """Some servers print a warning before the file. Text may also quote a PDF's first line."""
    head = source.data[:HEAD_BYTES]
    if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"%PDF-"):
        return True
    if source.media_type.endswith("pdf") and source.looks_binary:
        return True  # So that the error calls it a damaged one.
    return b"\n%PDF-" in head and not source.media_type.startswith("text/")


def extract_pdf(data: bytes) -> Document:
    """The text of a PDF's first 2,000 pages, each under a heading with its number.

    PDFium is not thread-safe, and a hostile file can abort it: call this in a worker process.
    """
    import pypdfium2  # Slow to import, and most callers never meet a PDF.

    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            count = len(pdf)
            title = _title(pdf)
            pages = [_lines(pdf, number) for number in range(min(count, MAX_PAGES))]
            text = "\n\n".join("\n".join(lines) for lines in pages if lines)
            is_sparse = len(text) < SCAN_CHARACTERS_PER_PAGE * len(pages)
            is_scan = is_sparse and (not text or _opens_with_image(pdf))
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (
            pypdfium2.raw.FPDF_ERR_PASSWORD,
            pypdfium2.raw.FPDF_ERR_SECURITY,
        )
        raise ExtractError(
            "This PDF is encrypted and needs a password. Look for an unprotected copy."
            if locked
            else "This PDF is damaged or incomplete. Download it again, or look for another copy."
        ) from error
    sections = [_section(number, lines) for number, lines in enumerate(pages, 1) if lines]
    if count > MAX_PAGES:
        sections.append(f"(Only the first {MAX_PAGES} of {count} pages were read.)")
    return Document(
        title=title,
        markdown=with_title(title, *sections),
        text=text,
        page_count=count,
        problem="scanned-pdf" if is_scan else None,
    )


def _title(pdf: Any) -> str | None:
    try:
        return one_line(pdf.get_metadata_value("Title")) or None
    except UnicodeDecodeError:
        return None


def _lines(pdf: Any, number: int) -> list[str]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        # PDFium marks a hyphen at the end of a line with a control, which `one_line` removes.
        return [line for line in map(one_line, layer.get_text_bounded().splitlines()) if line]


def _opens_with_image(pdf: Any) -> bool:
    import pypdfium2

    with closing(pdf[0]) as page:
        return any(True for _ in page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def _section(number: int, lines: list[str]) -> str:
    """A page's lines, with a paragraph break after each short line that ends a sentence."""
    full_width = max(map(len, lines))
    pieces = [f"## Page {number}\n\n"]
    for line in lines:
        ends_paragraph = len(line) < 0.8 * full_width and line[-1] in ".!?:。！？"
        pieces.append(escape_start(escape(line)) + ("\n\n" if ends_paragraph else "\n"))
    return "".join(pieces).rstrip()
