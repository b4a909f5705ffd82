"""Read a PDF's bare lines, bookmarks and properties with PDFium.

This is all that the plain install has. With the `documents` extra it is the check on each page's
structure, and what a page falls back to.
"""

import io
import re
import time
from collections import Counter, defaultdict
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

import attrs
import pypdfium2

from webseam.extract._document import ExtractError
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.pdf.blocks import MAX_LEVEL, Block
from webseam.extract._formats.pdf.hidden import find_hidden
from webseam.extract._formats.pdf.layer import Excerpt, all_text, upright_layer
from webseam.extract._formats.pdf.links import find_links
from webseam.extract._formats.pdf.objects import objects_on
from webseam.extract._formats.pdf.strokes import find_struck
from webseam.text.invisible import one_line

MAX_PAGES = 2_000
MAX_BOOKMARKS = 10_000
# A scan often carries a stamp or a page number as text.
SCAN_CHARACTERS = 20
# A longer stamp lies in a margin, of this share of each side, over a picture of most of the page.
MARGIN, MOST_OF_PAGE = 0.1, 0.6
AN_ORNAMENT = 0.01  # A picture that covers no more of a page has nothing to read.
MAX_STAMP_CHARACTERS = 300
# A line that ends a sentence within this share of the longest one also ends a paragraph.
SHORT_LINE = 0.8

# PDFium joins the halves of a word that a hyphen split across lines, with one of these marks.
_SPLIT_WORD = re.compile(r"(?<!\w)(\w{1,40})[\x02\ufffe](\w{1,40})")
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


class Bookmark(NamedTuple):
    level: int
    title: str


@attrs.frozen(kw_only=True)
class PlainPage:
    """What PDFium tells of one page."""

    number: int
    text: str = ""
    split_words: tuple[tuple[str, str], ...] = ()
    signs: dict[str, str] = attrs.Factory(dict)
    """What its control codes are drawn as."""
    accents: dict[str, str] = attrs.Factory(dict)
    """The letters that it draws in two parts, by those parts."""
    struck: tuple[Excerpt, ...] = ()
    links: tuple[tuple[Excerpt, str], ...] = ()
    """Each line of a link's label, and its address."""
    hidden_words: frozenset[str] = frozenset()
    """The words that only its hidden text had."""
    had_hidden_text: bool = False
    is_spoilt: bool = False
    """Whether it lacks some of its text in the cleaned file."""
    has_ocr: bool = False
    """Whether it has unpainted text over a picture."""
    turned_by: int = 0
    """The degrees, clockwise, by which its text is turned when the page is shown."""
    is_scan: bool = False
    is_broken: bool = False
    seconds: float = 0
    """How long it took to read, which foretells the cost of its structure."""


@attrs.frozen(kw_only=True)
class PlainPdf:
    title: str | None
    author: str | None
    page_count: int
    pages: list[PlainPage]
    """The first pages, as many as the limits allowed."""
    bookmarks: dict[int, list[Bookmark]]
    """The bookmarks, by the number of the page that they lead to."""
    cleaned: bytes | None = None
    """The file without its hidden text and the strokes of its struck text, if it had any."""


def read_plain(data: bytes, budget: Budget) -> PlainPdf:
    with closing(open_pdf(data)) as pdf:
        pages: list[PlainPage] = []
        while len(pages) < min(len(pdf), MAX_PAGES) and (not pages or budget.allows()):
            pages.append(_read_page(pdf, len(pages) + 1))
        is_changed = any(page.had_hidden_text or page.struck for page in pages)
        return PlainPdf(
            title=_property(pdf, "Title"),
            author=_property(pdf, "Author"),
            page_count=len(pdf),
            pages=pages,
            bookmarks=_bookmarks(pdf),
            cleaned=_saved(pdf) if is_changed else None,
        )


def plain_blocks(page: PlainPage) -> list[Block]:
    """A page's lines, in paragraphs that each end at a short line that ends a sentence."""
    lines = page.text.splitlines()
    full_width = max(map(len, lines), default=0)
    paragraphs: list[list[str]] = [[]]
    for line in lines:
        paragraphs[-1].append(line)
        if len(line) < SHORT_LINE * full_width and line[-1] in ".!?:。！？":
            paragraphs.append([])
    return [Block("paragraph", "\n".join(lines)) for lines in paragraphs if lines]


def open_pdf(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise ExtractError(
            "This PDF is encrypted and needs a password. Look for an unprotected copy."
            if error.err_code in _LOCKED
            else "This PDF is damaged or incomplete. Download it again, or look for another copy."
        ) from error


def _read_page(pdf: Any, number: int) -> PlainPage:
    started = time.monotonic()
    try:
        with closing(pdf[number - 1]) as page:
            objects = objects_on(page)
            hidden, has_ocr = find_hidden(page, objects)
            with_hidden = all_text(page) if hidden else ""
            _remove(hidden, page)
            with upright_layer(page) as layer:
                struck, strokes = find_struck(page, layer, objects)
                links = find_links(page, layer)
            # liteparse takes strokes for fraction bars and table rules, so they go if they can.
            if strokes and any(each.is_in_own_font for each in objects):
                strokes = []
            _remove(strokes, page)
            turned_by = (page.get_rotation() + layer.angle) % 360
            text = "\n".join(filter(None, map(one_line, layer.text.splitlines())))
            is_scan = _is_scan(page, text)
        is_spoilt = bool(hidden or strokes) and _has_lost_text(pdf, number, layer.text)
    except pypdfium2.PdfiumError:
        return PlainPage(number=number, is_broken=True)
    words, shown_words = with_hidden.split(), layer.text.split()
    had_hidden_text = len("".join(words)) > len("".join(shown_words))
    return PlainPage(
        number=number,
        text=text,
        signs=layer.signs,
        accents=layer.accents,
        struck=struck,
        links=links,
        hidden_words=frozenset(words if had_hidden_text else ()).difference(shown_words),
        had_hidden_text=had_hidden_text,
        is_spoilt=is_spoilt,
        has_ocr=has_ocr,
        split_words=tuple(_SPLIT_WORD.findall(layer.text)),
        turned_by=turned_by,
        is_scan=is_scan,
        seconds=time.monotonic() - started,
    )


def _remove(handles: list[Any], page: Any) -> None:
    """Take some of a page's objects out of the open file."""
    for handle in handles:
        pypdfium2.raw.FPDFPageObj_SetIsActive(handle, False)
    if handles:
        page.gen_content()


def _has_lost_text(pdf: Any, number: int, text: str) -> bool:
    """When PDFium writes a page anew, it drops what is in the file's own fonts, and some more."""
    with closing(pdf[number - 1]) as page:
        lost = Counter(text) - Counter(all_text(page))
    return any(not character.isspace() for character in lost)


def _saved(pdf: Any) -> bytes:
    file = io.BytesIO()
    pdf.save(file)
    return file.getvalue()


def _is_scan(page: Any, text: str) -> bool:
    if len(text) > MAX_STAMP_CHARACTERS:
        return False
    left, bottom, right, top = box = page.get_bbox()
    pictures = page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    # The bounds of one in a form are not in the page's units, so it counts as the whole page.
    covered = sum(_area(*(box if each.level else each.get_bounds())) for each in pictures)
    if len(text) < SCAN_CHARACTERS:
        return covered > AN_ORNAMENT * _area(*box)
    if covered < MOST_OF_PAGE * _area(*box):
        return False
    across, up = MARGIN * (right - left), MARGIN * (top - bottom)
    with closing(page.get_textpage()) as layer:
        return not layer.get_text_bounded(left + across, bottom + up, right - across, top - up)


def _area(left: float, bottom: float, right: float, top: float) -> float:
    return (right - left) * (top - bottom)


def _property(pdf: Any, name: str) -> str | None:
    try:
        return one_line(pdf.get_metadata_value(name)) or None
    except UnicodeDecodeError:
        return None


def _bookmarks(pdf: Any) -> dict[int, list[Bookmark]]:
    by_page = defaultdict(list)
    for entry in islice(pdf.get_toc(), MAX_BOOKMARKS):
        target = entry.get_dest()
        index = target.get_index() if target else None
        try:
            title = one_line(entry.get_title())
        except UnicodeDecodeError:
            continue
        if title and index is not None:
            by_page[index + 1].append(Bookmark(min(entry.level + 1, MAX_LEVEL), title))
    return dict(by_page)
