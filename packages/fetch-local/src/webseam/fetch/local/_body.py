"""Reading a reply's body within its limits. Text may be cut; a file is whole or refused."""

import re
from collections.abc import Callable
from typing import NamedTuple

from webseam.text.decoding import decode
from webseam.text.sniffing import (
    BINARY,
    HEAD_BYTES,
    HTML,
    PDF,
    claimed_type,
    is_picture,
    is_text_type,
    sniff,
)
from webseam.web import (
    Download,
    HtmlBody,
    PdfBody,
    TextBody,
    WebError,
    WebFetchBody,
    WebFetchResult,
)
from webseam.web.http import HttpResponse

_Redact = Callable[[bytes], bytes]
_OF_CACHING = ("cache-control", "expires", "date", "age", "etag", "last-modified", "pragma", "vary")
_KEPT_HEADERS = (*_OF_CACHING, "x-robots-tag")
_NEVER_A_DOCUMENT = re.compile(r"(audio|video|font)/.+|application/(x-)?font.*")
_SITEMAP = re.compile(rb"<(\w+:)?urlset\b")  # Its protocol allows 50 MB.
_RTF = b"{\\rtf"  # It is written as text, but holds pictures and cannot be read in part.


class Limits(NamedTuple):
    """The settings of `[local]` that bound a body."""

    max_bytes: int
    max_pdf_bytes: int
    max_document_bytes: int
    max_chars: int


async def read_body(response: HttpResponse, url: str, limits: Limits, redact: _Redact) -> Download:
    """Read a reply from `url`. Its text goes through `redact`, which would break any other file."""
    content_type = response.headers.get("content-type")
    try:
        content, truncated = await _read(response, limits, redact)
    except WebError as error:
        is_unwanted = error.code in ("WEB_UNSUPPORTED_CONTENT_TYPE", "WEB_FETCH_TOO_LARGE")
        if not is_unwanted or response.status < 400:
            raise
        # The status is the news, whatever comes with it.
        content, truncated, content_type = b"", False, "text/plain"
    return Download(
        url=url,
        status_code=response.status,
        content=content,
        content_type=content_type,
        truncated=truncated,
        retry_after=response.retry_after,
        max_chars=limits.max_chars,
        headers={name: value for name, value in response.headers.items() if name in _KEPT_HEADERS},
    )


async def _read(response: HttpResponse, limits: Limits, redact: _Redact) -> tuple[bytes, bool]:
    claimed = claimed_type(response.headers.get("content-type"))
    if _NEVER_A_DOCUMENT.fullmatch(claimed) and not is_text_type(claimed):
        raise _unsupported(claimed, "pages, documents and pictures")
    head, _ = await response.read(HEAD_BYTES)
    if claimed.startswith("image/") and not (is_text_type(claimed) or is_picture(head)):
        raise _unsupported(claimed, "whole PNG, JPEG, GIF, WebP, AVIF, TIFF and BMP pictures")
    kind = sniff(claimed, head)
    if kind == PDF:
        return await _whole_file(response, limits.max_pdf_bytes, "max_pdf_bytes"), False
    if kind == BINARY:
        return await _whole_file(response, limits.max_document_bytes, "max_document_bytes"), False
    if head.startswith(_RTF):
        whole = await _whole_file(response, limits.max_document_bytes, "max_document_bytes")
        return redact(whole), False
    sitemap_limit = limits.max_document_bytes if _SITEMAP.search(head) else 0
    text, is_cut = await response.read(max(limits.max_bytes, sitemap_limit))
    return redact(text), is_cut


async def _whole_file(response: HttpResponse, limit: int, setting: str) -> bytes:
    """Read all of a file or none, since its index is at its end."""
    length = response.headers.get("content-length", "")
    if not (length.isdecimal() and int(length) > limit):
        content, is_cut = await response.read(limit)
        if not is_cut:
            return content
    raise WebError(
        f"The file is over the limit of {limit:,} bytes. Use a smaller source, or raise "
        f"[local] {setting}.",
        "WEB_FETCH_TOO_LARGE",
    )


def decoded(download: Download) -> WebFetchResult:
    """A download as the result of a fetch: HTML or text in characters, or a PDF."""
    content, is_cut = download.content, False
    kind = sniff(download.content_type, content)
    body: WebFetchBody
    if kind == PDF and isinstance(content, bytes):
        body = PdfBody(content)
    elif kind == BINARY and download.status_code >= 400:
        body = TextBody("")
    elif kind == BINARY:
        claimed = claimed_type(download.content_type)
        raise _unsupported(
            "" if is_text_type(claimed) else claimed, "HTML, text, JSON, XML and PDF"
        )
    else:
        if isinstance(content, bytes):
            content = decode(content, download.content_type, download.url, kind)
        text = content[: download.max_chars]
        is_cut = len(text) < len(content)
        body = HtmlBody(text) if kind == HTML else TextBody(text, kind)
    return WebFetchResult(
        url=download.url,
        status_code=download.status_code,
        body=body,
        truncated=download.truncated or is_cut,
        retry_after=download.retry_after,
        notice=download.notice,
    )


def _unsupported(claimed: str, readable: str) -> WebError:
    what = f"has the type {claimed[:100]}" if claimed else "is binary data"
    return WebError(
        f"The content {what}, and only {readable} can be read. Look for a page about it instead.",
        "WEB_UNSUPPORTED_CONTENT_TYPE",
    )
