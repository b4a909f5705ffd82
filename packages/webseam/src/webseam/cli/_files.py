"""Reading a saved page for `webseam extract`."""

import mimetypes
import re
import sys
from pathlib import Path

from w3lib.encoding import html_to_unicode

from webseam.web import HtmlBody, PdfBody, TextBody, WebError, WebFetchBody

_MAX_BYTES = 50_000_000
_TEXT_TYPES = {".md": "text/markdown", ".txt": "text/plain", ".json": "application/json"}


def read_saved(name: str, url: str | None) -> WebFetchBody:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise WebError(
            f"{name} cannot be read: {error.strerror}. Name a file, or - for standard input"
            + ("; for a URL, use `webseam fetch`." if "://" in name else "."),
            "WEB_INVALID_ARGUMENTS",
        ) from None
    if len(data) > _MAX_BYTES:
        raise WebError(f"{name} is over the limit of 50 MB. Split it.", "WEB_FETCH_TOO_LARGE")
    if data.lstrip().startswith(b"%PDF-"):
        return PdfBody(data)
    is_json = re.match(rb'\s*(\{\s*["}]|\[\s*[\[\]{"])', data)
    media_type = "application/json" if is_json else _TEXT_TYPES.get(Path(name).suffix.lower())
    # JSON and Markdown are UTF-8, whatever <meta> their text may quote.
    declared = None if media_type in (None, "text/plain") else f"{media_type}; charset=utf-8"
    _, text = html_to_unicode(declared, data, url=url)
    if "\0" in text[:1024] or mimetypes.guess_type(name)[0] == "message/rfc822":
        raise WebError(
            f"{name} is an archive or binary data, not HTML, text or PDF. Unpack it, or save the "
            "page as HTML in UTF-8.",
            "WEB_UNSUPPORTED_CONTENT_TYPE",
        )
    return TextBody(text, media_type) if media_type else HtmlBody(text)
