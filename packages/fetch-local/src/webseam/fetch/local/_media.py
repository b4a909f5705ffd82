"""Telling what a body is, from its declared type or else its first bytes."""

import codecs
import re

from webseam.web import WebError

HTML = "text/html"
PDF = "application/pdf"
SNIFF_BYTES = 1024

_ALIASES = {"application/xhtml+xml": HTML, "application/x-pdf": PDF}
_GENERIC = re.compile(
    r"[^/]*|\*/\*|unknown/unknown|\w+/(x-)?octet-stream|application/(unknown|binary|.*download)"
)
_TEXT = re.compile(
    r"text/.+|.+\+(json|xml)|application/(x-)?(json|jsonl|ndjson|xml|javascript|yaml|toml|sh|sql)"
)
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_STARTS = {
    HTML: re.compile(
        r"(<\?xml[^>]*>\s*)?<(!--|(!doctype\s+html|html|head|body|title|meta|link|script|style"
        r"|div|main|article|section|table|h[1-6]|p|a|b|br)[\s>/])",
        re.IGNORECASE,
    ),
    "application/xml": re.compile(r"<(\?xml|rss|feed|rdf:RDF)\b"),
    "application/json": re.compile(r'\{\s*["}]|\[\s*[\[\]{"]'),
}


def declared_type(content_type: str | None) -> str | None:
    """The media type that the header names, or `None` if it leaves that open."""
    name = re.split("[;,]", content_type or "")[0].strip().lower()
    if _GENERIC.fullmatch(name):
        return None
    name = _ALIASES.get(name, name)
    if name != PDF and not _TEXT.fullmatch(name):
        raise _unsupported(f"has the type {name[:100]}")
    return name


def media_type(declared: str | None, head: bytes) -> str:
    """Settle the type once the first bytes are known."""
    if head.lstrip().startswith(b"%PDF-") or (declared in (PDF, None) and b"\n%PDF-" in head):
        return PDF
    if declared and declared != PDF:
        return declared
    # What is served as a PDF and is not one is mostly a login or error page.
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = head.decode("utf-16", "replace")
    elif not _BINARY.search(head):
        start = head.decode("utf-8-sig", "replace")
    elif declared:
        return declared
    else:
        raise _unsupported("is binary data")
    found = (name for name, pattern in _STARTS.items() if pattern.match(start.lstrip()))
    return next(found, "text/plain")


def _unsupported(what: str) -> WebError:
    return WebError(
        f"The content {what}, and only HTML, text, JSON, XML and PDF can be read. "
        "Look for a page about it instead.",
        "WEB_UNSUPPORTED_CONTENT_TYPE",
    )
