"""The one table that chooses a converter, from a media type, a name and the first bytes.

Servers mislabel files, so the evidence is weighed in this order:

1. A signature, which only that format has, beats any claim.
2. A media type that names a format is believed. Binary formats have none in the table: a body
   that claims one and lacks its signature is mostly a login or error page.
3. The suffix of the name or address, then the way the text starts, decide what is left open.

`text/plain` is a claim that the body is not to be rendered, so it only ever gives way to the
formats that hosts serve under it.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from webseam.extract._document import Document, Ocr
from webseam.extract._formats.source import MARKDOWN_SUFFIXES, Source, not_a_document
from webseam.text import sniffing


class Format(NamedTuple):
    """A format, with its converter and the signs by which it is known."""

    module: str
    """Where its converter is. Only a body of this format makes anyone import it."""
    converter: str
    media_types: str = "(?!)"
    """A pattern for the types that name it."""
    suffixes: tuple[str, ...] = ()


OFFICE = Format("office", "convert_office")
PDF = Format("pdf.read", "convert_pdf")
PICTURE = Format("pictures.read", "convert_picture")
NOTEBOOK = Format("notebook", "convert_notebook", r"application/x-ipynb\+json", (".ipynb",))
HTML = Format("text", "convert_html", "text/html")
XML = Format("text", "convert_xml", r"text/xml|application/(x-)?xml|.+\+xml")
MARKDOWN = Format("text", "convert_markdown", "text/(x-)?markdown", MARKDOWN_SUFFIXES)
CSV = Format(
    "delimited",
    "convert_csv",
    "(text|application)/(x-)?(csv|tsv|(comma|tab)-separated-values)",
    (".csv", ".tsv"),
)
TEXT = Format("text", "convert_text", sniffing.TEXT_TYPES, (".txt", ".json"))
# The first that fits wins.
TEXT_FORMATS = (NOTEBOOK, HTML, XML, MARKDOWN, CSV, TEXT)

_BY_OPENING: dict[str | None, Format] = {
    sniffing.HTML: HTML,
    sniffing.XML: XML,
    sniffing.JSON: TEXT,
}
_NOTEBOOK_OPENING = r'\{\s*"(cells|nbformat|nbformat_minor|metadata)"\s*:'
_NOTEBOOK_KEY = r'"(nbformat|kernelspec|language_info)"\s*:|"cell_type"\s*:\s*"(code|markdown|raw)"'
_MAIL_SUFFIXES = (".eml", ".mht", ".mhtml")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_TAG = r"(?i)</[a-z]\w*>|<(p|br)>"


def extract_any(
    content: bytes | str,
    *,
    content_type: str | None = None,
    name: str | None = None,
    url: str | None = None,
    requested_url: str | None = None,
    full: bool = False,
    truncated: bool = False,
    max_chars: int | None = None,
    seconds: float | None = None,
    ocr: Ocr | None = None,
) -> Document:
    """A document from a body of any format that can be read.

    `content_type` is the whole header, and `name` a file's name. `url` and `full` are as for
    `extract`. `truncated` says that the content's end is missing, and text is also cut at
    `max_chars`; either makes the document `truncated`. A long PDF or workbook is cut short so as
    to be done within `seconds`. With tesseract, scans and pictures give their words, as `ocr` says.

    Markdown from a `url` stands for a page, and loses its hidden text, unless a Markdown file was
    asked for. `requested_url` is the address that was asked for, if a redirect led to `url`.

    Raises `ExtractError`, which is an `UnsupportedFormat` if the format is unknown or needs the
    `documents` extra. Convert untrusted files in a process that can be limited.
    """
    source = Source(
        content=content,
        content_type=content_type,
        name=name,
        url=url,
        requested_url=requested_url,
        full=full,
        truncated=truncated,
        max_chars=max_chars,
        seconds=seconds,
        ocr=ocr or Ocr(),
    )
    chosen = _by_signature(source) or _by_claim(source) or _by_looks(source)
    module = import_module(f"{__package__}.{chosen.module}")
    convert: Callable[[Source], Document] = getattr(module, chosen.converter)
    return convert(source)


def _by_signature(source: Source) -> Format | None:
    if source.data.startswith((sniffing.ZIP, sniffing.OLE, b"{\\rtf")):
        return OFFICE
    if sniffing.is_picture(source.data):
        return PICTURE
    if sniffing.is_pdf(source.data, source.media_type):
        return PDF
    is_notebook = re.match(_NOTEBOOK_OPENING, source.head) and re.search(_NOTEBOOK_KEY, source.head)
    return NOTEBOOK if is_notebook else None


def _by_claim(source: Source) -> Format | None:
    claimed = next(
        (f for f in TEXT_FORMATS if re.fullmatch(f.media_types, source.media_type)), None
    )
    named = _by_suffix(source)
    if claimed is HTML and named is CSV and _by_opening(source) is CSV:
        return CSV  # From a script that set no type.
    return (named or TEXT) if claimed is TEXT else claimed


def _by_looks(source: Source) -> Format:
    if sniffing.looks_binary(source.head) or source.suffix in _MAIL_SUFFIXES:
        raise not_a_document()
    guessed = _by_opening(source)
    if guessed is HTML and source.name is None:  # An error page can come from any address.
        return HTML
    return _by_suffix(source) or guessed or (HTML if _is_saved_page(source) else TEXT)


def _by_suffix(source: Source) -> Format | None:
    return next((each for each in TEXT_FORMATS if source.suffix in each.suffixes), None)


def _by_opening(source: Source) -> Format | None:
    if opened := _BY_OPENING.get(sniffing.type_by_opening(source.head)):
        return opened
    from webseam.extract._formats.delimited import resembles_csv

    return CSV if resembles_csv(source) else None


def _is_saved_page(source: Source) -> bool:
    """Whether a file holds HTML, a fragment of which can start in any way."""
    if source.name is None:
        return False
    return source.suffix in _HTML_SUFFIXES or bool(re.search(_TAG, source.head))
