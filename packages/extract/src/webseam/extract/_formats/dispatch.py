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

import attrs

from webseam.extract._document import Document, UnsupportedFormat
from webseam.extract._formats import office, text
from webseam.extract._formats.delimited import convert_csv, resembles_csv
from webseam.extract._formats.notebook import convert_notebook, is_notebook
from webseam.extract._formats.pdf import convert_pdf
from webseam.extract._formats.source import Source
from webseam.text import sniffing

_Test = Callable[[Source], object]


def _never(source: Source) -> bool:
    return False


def _opens_as(media_type: str) -> _Test:
    return lambda source: sniffing.type_by_opening(source.head) == media_type


def _claims(media_types: str) -> _Test:
    return lambda source: re.fullmatch(media_types, source.media_type)


@attrs.frozen
class Format:
    convert: Callable[[Source], Document]
    signature: _Test = _never
    is_claimed: _Test = _never
    suffixes: tuple[str, ...] = ()
    resembles: _Test = _never
    """A guess, for a body of which nothing is claimed."""
    served_as_plain: bool = False


PDF = Format(convert_pdf, signature=lambda source: sniffing.is_pdf(source.data, source.media_type))
DOCX = Format(office.convert_docx, signature=office.is_docx)
XLSX = Format(office.convert_xlsx, signature=office.is_xlsx)
PPTX = Format(office.convert_pptx, signature=office.is_pptx)
EPUB_AND_OTHERS = Format(office.convert_other, signature=office.is_other)
NOTEBOOK = Format(
    convert_notebook,
    signature=is_notebook,
    is_claimed=_claims(r"application/x-ipynb\+json"),
    suffixes=(".ipynb",),
    served_as_plain=True,
)
HTML = Format(
    text.convert_html, is_claimed=_claims("text/html"), resembles=_opens_as(sniffing.HTML)
)
XML = Format(
    text.convert_xml,
    is_claimed=_claims(r"text/xml|application/(x-)?xml|.+\+xml"),
    resembles=_opens_as(sniffing.XML),
)
MARKDOWN = Format(
    text.convert_markdown,
    is_claimed=_claims(r"text/(x-)?markdown"),
    suffixes=(".md", ".markdown", ".mdx"),
    served_as_plain=True,
)
CSV = Format(
    convert_csv,
    is_claimed=_claims(r"(text|application)/(x-)?(csv|tsv|(comma|tab)-separated-values)"),
    suffixes=(".csv", ".tsv"),
    resembles=resembles_csv,
    served_as_plain=True,
)
TEXT = Format(
    text.convert_text,
    is_claimed=lambda source: sniffing.is_text_type(source.media_type),
    suffixes=(".txt", ".json"),
    resembles=_opens_as(sniffing.JSON),
)
# The first that fits wins.
FORMATS = (DOCX, XLSX, PPTX, EPUB_AND_OTHERS, PDF, NOTEBOOK, HTML, XML, MARKDOWN, CSV, TEXT)

_MAIL_SUFFIXES = (".eml", ".mht", ".mhtml")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_TAG = re.compile(r"</[a-z]\w*>|<(p|br)>", re.IGNORECASE)


def extract_any(
    content: bytes | str,
    *,
    content_type: str | None = None,
    name: str | None = None,
    url: str | None = None,
    full: bool = False,
    truncated: bool = False,
    max_chars: int | None = None,
    seconds: float | None = None,
) -> Document:
    """A document from a body of any format that can be read.

    `content_type` is the whole header, and `name` a file's name. `url` and `full` are as for
    `extract`. `truncated` says that the content's end is missing, and text is also cut at
    `max_chars`; either makes the document `truncated`. A long PDF or workbook is cut short so as
    to be done within `seconds`.

    Raises `ExtractError`, which is an `UnsupportedFormat` if the format is unknown or needs the
    `documents` extra. Convert untrusted files in a process that can be limited.
    """
    source = Source(
        content=content,
        content_type=content_type,
        name=name,
        url=url,
        full=full,
        truncated=truncated,
        max_chars=max_chars,
        seconds=seconds,
    )
    return choose_format(source).convert(source)


def choose_format(source: Source) -> Format:
    if signed := _first(lambda each: each.signature(source)):
        return signed
    claimed = _first(lambda each: each.is_claimed(source))
    named = _first(lambda each: source.suffix in each.suffixes)
    guessed = _first(lambda each: each.resembles(source))
    if claimed is TEXT and named and named.served_as_plain:
        return named
    if claimed is HTML and named is CSV and guessed is CSV:  # A script that set no type.
        return CSV
    if claimed:
        return claimed
    if sniffing.looks_binary(source.head) or source.suffix in _MAIL_SUFFIXES:
        raise UnsupportedFormat(
            "This is an archive or binary data, which cannot be read. Unpack it, or look for the "
            "content as HTML, text, PDF or an Office file."
        )
    if guessed is HTML and source.name is None:  # An error page can come from any address.
        return HTML
    return named or guessed or (HTML if _is_saved_page(source) else TEXT)


def _first(test: Callable[[Format], object]) -> Format | None:
    return next(filter(test, FORMATS), None)


def _is_saved_page(source: Source) -> bool:
    """A file may hold a fragment of HTML, which can start in any way."""
    if source.name is None:
        return False
    return source.suffix in _HTML_SUFFIXES or bool(_TAG.search(source.head))
