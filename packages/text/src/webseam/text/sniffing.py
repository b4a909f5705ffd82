"""What a body is, from the type that is claimed for it and its first `HEAD_BYTES` bytes."""

import codecs
import re

from webseam.text.decoding import decode

HTML = "text/html"
XML = "application/xml"
JSON = "application/json"
PLAIN = "text/plain"
PDF = "application/pdf"
BINARY = "application/octet-stream"
"""Any file other than a PDF that is no text, such as an Office document."""

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"  # Office files from before 2007, and encrypted ones of any age.

HEAD_BYTES = 1_024
# Exported text can have this many controls in its head. Binary data has about a hundred.
STRAY_CONTROLS = 2

_ALIASES = {"application/xhtml+xml": HTML, "application/x-pdf": PDF}
_SAYS_NOTHING = (
    r"[^/]*|\*/\*|unknown/unknown|\w+/(x-)?octet-stream|application/(unknown|binary|.*download)"
)
TEXT_TYPES = (
    r"text/.+|.+\+(json|xml)|application/(x-)?(json|jsonl|ndjson|xml|javascript|yaml|toml|sh|sql)"
)
_ZIP_OLE_OR_GZIP = (ZIP, OLE, b"\x1f\x8b\x08")
_PICTURE = (
    rb"(?s)\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a.{0,32}[\0-\x08]|RIFF....WEBP|....ftypavi[fs]"
    rb"|II\*\0|MM\0\*|BM....\0{4}"
)
_CONTROL = "[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]"
_OPENINGS = {
    HTML: r"(<\?xml[^>]*>\s*)?<(!--|(!doctype\s+html|html|head|body|title|meta|link|script|style"
    r"|div|main|article|section|table|h[1-6]|p|a|b|br)[\s>/])",
    XML: r"<(\?xml|rss|feed|rdf:RDF)\b",
    JSON: r'\{\s*["}]|\[\s*[\[\]{"]',
}


def claimed_type(content_type: str | None) -> str:
    """The media type that a header names, in lower case. It is empty if the header says nothing."""
    name = re.split("[;,]", content_type or "")[0].strip().lower()
    return "" if re.fullmatch(_SAYS_NOTHING, name) else _ALIASES.get(name, name)


def is_text_type(media_type: str) -> bool:
    return re.fullmatch(TEXT_TYPES, media_type) is not None


def sniff(content_type: str | None, content: bytes | str) -> str:
    """`PDF`, `BINARY` or the media type of a text. Only the start of `content` is needed.

    A signature beats any claim, and a claim to be text is believed. No other claim is, since what
    is served as a PDF and is not one is mostly a login or error page.
    """
    claimed = claimed_type(content_type)
    if isinstance(content, bytes) and is_pdf(content, claimed):
        return PDF
    if isinstance(content, bytes) and (content.startswith(_ZIP_OLE_OR_GZIP) or is_picture(content)):
        return BINARY
    if is_text_type(claimed):
        return claimed
    head = head_of(content)
    return BINARY if looks_binary(head) else type_by_opening(head) or PLAIN


def is_pdf(data: bytes, claimed: str) -> bool:
    """Whether `data` is a PDF, or binary data that claims to be and so is a damaged one."""
    start = data[:HEAD_BYTES]
    if start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"%PDF-"):
        return True
    # Some servers print a warning before the file, but a text may also quote a PDF's first line.
    if b"\n%PDF-" in start and not is_text_type(claimed):
        return True
    return claimed == PDF and not data.startswith(_ZIP_OLE_OR_GZIP) and looks_binary(head_of(data))


def is_picture(data: bytes) -> bool:
    """Whether `data` opens as a PNG, JPEG, GIF, WebP, AVIF, TIFF or BMP file does."""
    return re.match(_PICTURE, data) is not None


def head_of(content: bytes | str) -> str:
    """The first characters of a body, less the white space before them."""
    start = content[:HEAD_BYTES]
    text = decode(start, kind=XML) if isinstance(start, bytes) else start
    return text.removeprefix("\ufeff").lstrip()


def looks_binary(head: str) -> bool:
    return len(re.findall(_CONTROL, head)) > STRAY_CONTROLS


def type_by_opening(head: str) -> str | None:
    """`HTML`, `XML` or `JSON`, if a text opens as one of them does."""
    return next(
        (name for name, opening in _OPENINGS.items() if re.match(opening, head, re.I)), None
    )
