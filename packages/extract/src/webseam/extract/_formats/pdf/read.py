"""From a PDF to a document.

Every page is read as plain text first, which is quick, and then again for its structure while
there is time. So a page that the second reading loses, or never reaches, still has its text. Scans
get the time that is left. Each page that is read has the anchor `page=N`, and the notice names
every page whose text is missing.
"""

from collections.abc import Collection, Iterator, Sequence
from importlib.util import find_spec

import attrs

from webseam.extract._document import Anchor, Document, ExtractError, Scan
from webseam.extract._formats.limits import Budget, pdf_pages
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._formats.pdf.blocks import Block, Pages, render
from webseam.extract._formats.pdf.bookmarks import follow_bookmarks
from webseam.extract._formats.pdf.headings import judge_headings
from webseam.extract._formats.pdf.marking import with_marks
from webseam.extract._formats.pdf.mending import compounds, mend_paragraphs, mend_words
from webseam.extract._formats.pdf.plain import (
    MAX_PAGES,
    SCAN_CHARACTERS,
    PlainPdf,
    plain_blocks,
    read_plain,
)
from webseam.extract._formats.pdf.running import without_running_lines
from webseam.extract._formats.pdf.signs import UNKNOWN
from webseam.extract._formats.source import Source
from webseam.extract._markdown.blocks import with_title
from webseam.text.escaping import heading
from webseam.text.words import letters


def convert_pdf(source: Source) -> Document:
    data, budget = source.data, Budget(source.seconds)
    pdf = read_plain(data, budget)
    if all(page.is_broken for page in pdf.pages):
        raise ExtractError("No page of this PDF can be read. Look for an undamaged copy.")
    pages, plain_from = _blocks_by_page(data, pdf, budget)
    pages, about_strikes = _marked(pdf, pages)
    scans, about_scans = _scans(source, pdf, budget)
    recognised = {
        scan.page: _recognised(scan.text, pages[scan.page]) for scan in scans if scan.text
    }
    pages = {**pages, **recognised}
    markdown, page_anchors = _write(pdf, pages, recognised)
    text = "\n\n".join(block.plain_text for blocks in pages.values() for block in blocks)
    document = markdown_document(markdown, text=text)
    is_scan = not recognised and _is_scan(pdf, text)
    notices = [*_notices(pdf, plain_from, is_scan or bool(scans)), *about_strikes, *about_scans]
    return attrs.evolve(
        document,
        title=pdf.title,
        author=pdf.author,
        anchors=tuple(sorted((*page_anchors, *document.anchors), key=lambda each: each.start)),
        page_count=pdf.page_count,
        problem="scanned-pdf" if is_scan else None,
        scans=scans,
        notice=" ".join(notices) or None,
        truncated=len(pdf.pages) < pdf.page_count or any(scan.text is None for scan in scans),
    )


def _blocks_by_page(data: bytes, pdf: PlainPdf, budget: Budget) -> tuple[Pages, int | None]:
    """Each page's blocks, and the page from which on there was no time for structure."""
    structured: Pages = {}
    plain_from = None
    if find_spec("liteparse"):
        from webseam.extract._formats.pdf.structure import read_structure

        structured, plain_from = read_structure(pdf.cleaned or data, pdf.pages, budget)
        structured = judge_headings(structured)
    known = compounds(pdf.pages)
    pages = {}
    for page in pdf.pages:
        blocks = mend_paragraphs(structured.get(page.number, ())) or plain_blocks(page)
        pages[page.number] = mend_words(blocks, page, known)
    return follow_bookmarks(without_running_lines(pages, pdf.pages), pdf.bookmarks), plain_from


def _marked(pdf: PlainPdf, pages: Pages) -> tuple[Pages, list[str]]:
    """The pages with their links and struck text, and a notice of any strikes that are missing."""
    marked, unsure = {}, []
    for page in pdf.pages:
        marked[page.number], is_all_marked = with_marks(pages[page.number], page)
        if not is_all_marked:
            unsure.append(page.number)
    if not unsure:
        return marked, []
    return marked, [f"Some text on {pdf_pages(unsure)} is struck out, but is not marked so here."]


def _scans(source: Source, pdf: PlainPdf, budget: Budget) -> tuple[tuple[Scan, ...], list[str]]:
    if not (numbers := [page.number for page in pdf.pages if page.is_scan]):
        return (), []
    from webseam.extract._formats.pdf.scans import read_scans

    return read_scans(source.data, numbers, source.ocr, budget)


def _recognised(text: str, own: Sequence[Block]) -> list[Block]:
    """A scan's paragraphs, and then any of the page's own text that OCR missed."""
    missed = (block for block in own if letters(block.plain_text) not in letters(text))
    return [*(Block("paragraph", paragraph) for paragraph in text.split("\n\n")), *missed]


def _write(pdf: PlainPdf, pages: Pages, recognised: Collection[int]) -> tuple[str, list[Anchor]]:
    """The Markdown, and where each page is in it.

    Page numbers are the headings of a file that has no others. Elsewhere they would cut sections.
    """
    has_headings = any(block.kind == "heading" for blocks in pages.values() for block in blocks)
    is_titled = _has_heading(pages[1], pdf.title)
    pieces = [] if is_titled or not pdf.title else [with_title(pdf.title)]
    end = len("".join(pieces))
    anchors = []
    for number, blocks in pages.items():
        start = end
        if blocks:
            gap = "\n\n" if pieces else ""
            name = f"Page {number}{', recognised by OCR' if number in recognised else ''}"
            label = f"({name})" if has_headings else heading(2, name)
            pieces.append(f"{gap}{label}\n\n{render(blocks)}")
            start, end = end + len(gap), end + len(pieces[-1])
        anchors.append(Anchor(f"page={number}", start, end))
    return "".join(pieces), anchors


def _has_heading(blocks: Sequence[Block], title: str | None) -> bool:
    return any(block.kind == "heading" and block.text == title for block in blocks)


def _is_scan(pdf: PlainPdf, text: str) -> bool:
    is_sparse = len(text) < SCAN_CHARACTERS * len(pdf.pages)
    is_all_scans = all(page.is_scan for page in pdf.pages)
    return is_all_scans or (is_sparse and (not text or pdf.pages[0].is_scan))


def _notices(pdf: PlainPdf, plain_from: int | None, are_scans_told: bool) -> Iterator[str]:
    read = len(pdf.pages)
    if read < pdf.page_count:
        reason = "which is the limit" if read == MAX_PAGES else "as time ran out"
        yield f"Only the first {read} of {pdf.page_count} PDF pages were read, {reason}."
    if plain_from:
        yield f"Time ran short, so from PDF page {plain_from} on tables are plain text."
    if broken := [page.number for page in pdf.pages if page.is_broken]:
        yield f"{_pages_are(broken)} damaged and could not be read."
    if hiding := [page.number for page in pdf.pages if page.had_hidden_text]:
        yield f"Hidden text is left out of {pdf_pages(hiding)}."
    if garbled := [page.number for page in pdf.pages if page.signs and UNKNOWN in page.text]:
        yield f"Some signs on {pdf_pages(garbled)} may be missing, or given as {UNKNOWN}."
    if not are_scans_told and (scans := [page.number for page in pdf.pages if page.is_scan]):
        yield f"{_pages_are(scans)} scanned or just a picture, with no text to read."


def _pages_are(numbers: Sequence[int]) -> str:
    return f"{pdf_pages(numbers)} {'are' if numbers[1:] else 'is'}"
