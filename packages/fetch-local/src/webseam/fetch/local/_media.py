"""Telling enough of what a body is to choose its limit, from its type and its first bytes."""

import codecs
import re

from webseam.web import WebError

HTML = "text/html"
PDF = "application/pdf"
BINARY = "application/octet-stream"
"""Any other file that cannot be read in part, such as an Office document."""
SNIFF_BYTES = 1024
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_ALIASES = {"application/xhtml+xml": HTML, "application/x-pdf": PDF}
_GENERIC = re.compile(
    r"[^/]*|\*/\*|unknown/unknown|\w+/(x-)?octet-stream|application/(unknown|binary|.*download)"
)
_TEXT = re.compile(
    r"text/.+|.+\+(json|xml)|application/(x-)?(json|jsonl|ndjson|xml|javascript|yaml|toml|sh|sql)"
)
_NEVER_A_DOCUMENT = re.compile(r"(image|audio|video|font)/.+|application/(x-)?font.*")
_ZIP_OLE_OR_GZIP = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b\x08")
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_STARTS = {
    HTML: re.compile(
        r"(<\?xml[^>]*>\s*)?<(!--|(!doctype\s+html|html|head|body|title|meta|link|script|style"
        r"|div|main|article|section|table|h[1-6]|p|a|b|br)[\s>/])",
        re.IGNORECASE,
    ),
    "application/xml": re.compile(r"<(\?xml|rss|feed|rdf:RDF)\b"),
    "application/json": re.compile(r'\{\s*["}]|\[\s*[\[\]{"]'),
}


def declared_type(content_type: str | None, *, documents: bool) -> str | None:
    """The type of text, or the PDF, that the header names; `None` if only the bytes can tell.

    Any other type is refused, unless `documents` are wanted and it could be one.
    """
    name = re.split("[;,]", content_type or "")[0].strip().lower()
    name = _ALIASES.get(name, name)
    if _GENERIC.fullmatch(name):
        return None
    if name == PDF or _TEXT.fullmatch(name):
        return name
    if documents and not _NEVER_A_DOCUMENT.fullmatch(name):
        return None
    raise _unsupported(f"has the type {name[:100]}", documents)


def media_type(declared: str | None, head: bytes, *, documents: bool) -> str:
    """Settle the type once the first bytes are known."""
    if head.lstrip().startswith(b"%PDF-") or (declared in (PDF, None) and b"\n%PDF-" in head):
        return PDF
    if documents and head.startswith(_ZIP_OLE_OR_GZIP):
        return BINARY
    if declared and declared != PDF:
        return declared
    # What is served as a PDF and is not one is mostly a login or error page.
    if head.startswith(UTF16_MARKS):
        return _type_of_text(head.decode("utf-16", "replace"))
    if not _CONTROL.search(head):
        return _type_of_text(head.decode("utf-8-sig", "replace"))
    if not declared and not documents:
        raise _unsupported("is binary data", documents)
    return declared or BINARY


def _type_of_text(start: str) -> str:
    found = (name for name, pattern in _STARTS.items() if pattern.match(start.lstrip()))
    return next(found, "text/plain")


def _unsupported(what: str, documents: bool) -> WebError:
    readable = "pages and documents" if documents else "HTML, text, JSON, XML and PDF"
    return WebError(
        f"The content {what}, and only {readable} can be read. Look for a page about it instead.",
        "WEB_UNSUPPORTED_CONTENT_TYPE",
    )
