"""Reading a reply's body within its limits, and decoding it."""

import asyncio
import re
from typing import NamedTuple

from webseam.web import HtmlBody, PdfBody, TextBody, WebError, WebFetchBody
from webseam.web.http import HttpResponse

from ._media import HTML, PDF, SNIFF_BYTES, declared_type, media_type

# The search for a meta refresh is quadratic in the tags that it passes, and cannot be stopped.
_HEAD = re.compile("(?:[^<]*+<){0,1000}+[^<]*+")
_HEAD_CHARS = 200_000


class Limits(NamedTuple):
    bytes: int
    pdf_bytes: int
    characters: int


class Content(NamedTuple):
    body: WebFetchBody
    truncated: bool = False
    refresh: str | None = None
    """Where an immediate meta refresh leads."""


async def read_content(response: HttpResponse, url: str, limits: Limits) -> Content:
    try:
        return await _read(response, url, limits)
    except WebError as error:
        unwanted = error.code in ("WEB_UNSUPPORTED_CONTENT_TYPE", "WEB_FETCH_TOO_LARGE")
        if unwanted and response.status >= 400:  # The status is the news, whatever comes with it.
            return Content(TextBody(""))
        raise


async def _read(response: HttpResponse, url: str, limits: Limits) -> Content:
    content_type = response.headers.get("content-type")
    declared = declared_type(content_type)
    length = response.headers.get("content-length", "")
    promised = int(length) if length.isdigit() else 0

    # Refuse at once what is too large for any type that it could turn out to be.
    caps = {PDF: limits.pdf_bytes, None: max(limits.bytes, limits.pdf_bytes)}
    if promised > (cap := caps.get(declared, limits.bytes)):
        raise _too_large(cap, declared)
    head, _ = await response.read(SNIFF_BYTES)
    kind = media_type(declared, head)
    if promised > (cap := caps.get(kind, limits.bytes)):
        raise _too_large(cap, kind)

    data, cut = await response.read(cap)
    if kind != PDF:
        return await asyncio.to_thread(_decode, data, cut, kind, content_type, url, limits)
    if cut:  # A PDF's index is at its end, so a part of one cannot be read.
        raise _too_large(cap, kind)
    return Content(PdfBody(data))


def _decode(
    data: bytes, cut: bool, kind: str, content_type: str | None, url: str, limits: Limits
) -> Content:
    # Imported here so that searching does not pay for it.
    from w3lib.encoding import html_to_unicode
    from w3lib.html import get_meta_refresh

    if kind.endswith(("json", "markdown")) and "charset" not in (content_type or "").lower():
        content_type = f"{kind}; charset=utf-8"  # Or a <meta> that the text quotes would be obeyed.
    _, whole = html_to_unicode(content_type, data, url=url)
    text, cut = whole[: limits.characters], cut or len(whole) > limits.characters
    if kind != HTML:
        return Content(TextBody(text, kind), cut)
    head = _HEAD.match(text, 0, _HEAD_CHARS)
    delay, target = get_meta_refresh(head[0] if head else "", url)
    return Content(HtmlBody(text), cut, target if delay == 0 else None)


def _too_large(cap: int, kind: str | None) -> WebError:
    setting = "max_pdf_bytes" if kind == PDF else "max_bytes"
    return WebError(
        f"The {'PDF' if kind == PDF else 'content'} is over the limit of {cap:,} bytes. "
        f"Use a smaller source, or raise [local] {setting}.",
        "WEB_FETCH_TOO_LARGE",
    )
