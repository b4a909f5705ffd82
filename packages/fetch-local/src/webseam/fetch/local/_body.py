"""Reading a reply's body within its limits. Text may be cut; a file is whole or refused."""

from collections.abc import Callable

import attrs

from webseam.web import Download, WebError
from webseam.web.http import HttpResponse

from ._media import BINARY, PDF, SNIFF_BYTES, declared_type, media_type

_Redact = Callable[[bytes], bytes]
_OF_CACHING = ("cache-control", "expires", "date", "age", "etag", "last-modified", "pragma", "vary")
_KEPT_HEADERS = (*_OF_CACHING, "x-robots-tag")


@attrs.frozen
class Limit:
    size: int
    setting: str

    def refusal(self) -> WebError:
        return WebError(
            f"The content is over the limit of {self.size:,} bytes. Use a smaller source, or "
            f"raise [local] {self.setting}.",
            "WEB_FETCH_TOO_LARGE",
        )


@attrs.frozen
class Limits:
    text: Limit
    pdf: Limit
    document: Limit | None
    """That of other binary files, or `None` to refuse them all."""

    def of(self, kind: str | None) -> Limit:
        """The limit of a type. One that is not yet known gets the highest."""
        if kind is None:
            return max(self.text, self.pdf, self.document or self.pdf, key=lambda each: each.size)
        return {PDF: self.pdf, BINARY: self.document}.get(kind) or self.text


async def read_body(response: HttpResponse, url: str, limits: Limits, redact: _Redact) -> Download:
    """`redact` is applied to text. It would break a file, and could not see into one."""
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
        headers={name: value for name, value in response.headers.items() if name in _KEPT_HEADERS},
    )


async def _read(response: HttpResponse, limits: Limits, redact: _Redact) -> tuple[bytes, bool]:
    documents = limits.document is not None
    length = response.headers.get("content-length", "")
    promised = int(length) if length.isdigit() else 0

    declared = declared_type(response.headers.get("content-type"), documents=documents)
    if promised > limits.of(declared).size:
        raise limits.of(declared).refusal()
    head, _ = await response.read(SNIFF_BYTES)
    kind = media_type(declared, head, documents=documents)
    limit = limits.of(kind)
    if promised > limit.size:
        raise limit.refusal()

    content, is_cut = await response.read(limit.size)
    if kind not in (PDF, BINARY):
        return redact(content), is_cut
    if is_cut:  # A file's index is at its end, so a part of one cannot be read.
        raise limit.refusal()
    return content, False
