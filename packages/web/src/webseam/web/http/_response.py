"""A reply whose body is decompressed in bounded steps, and only as far as it is read."""

import asyncio
import io
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from typing import cast
from urllib.parse import quote_from_bytes

import httpx

from .._errors import WebError
from .._providers.dates import http_time
from ._codings import Damaged, Decoder, NotOffered
from ._failures import Dropped, as_web_errors

_REDIRECTS = (301, 302, 303, 307, 308)
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
_PIECES_IN_ONE_TURN = 16


class HttpResponse:
    """The status and headers of a reply, and the means to read its body once."""

    status: int
    headers: Mapping[str, str]

    def __init__(self, reply: httpx.Response, peer: str, lenient: bool) -> None:
        self.status = reply.status_code
        self.headers = reply.headers
        self._reply = reply
        self._chunks = _decoded(reply, peer, lenient)
        self._body = io.BytesIO()  # Its getvalue() gives the body without copying it.
        self._ahead = b""
        """What has arrived beyond the limit of the last `read`."""

    @property
    def raw_headers(self) -> tuple[tuple[bytes, bytes], ...]:
        """Each header as it came, with its name in lower case. Those that repeat stay apart."""
        return tuple((name.lower(), value) for name, value in self._reply.headers.raw)

    @property
    def location(self) -> str | None:
        """Where a redirect leads, with the header's own bytes beyond ASCII percent-encoded."""
        if self.status not in _REDIRECTS:
            return None
        written = next((value for name, value in self.raw_headers if name == b"location"), b"")
        return quote_from_bytes(written, _PRINTABLE_ASCII) or None

    @property
    def retry_after(self) -> float | None:
        """The seconds that a `Retry-After` header asks for, whether as a number or a date."""
        written = self.headers.get("retry-after", "")
        try:
            seconds = float(written)
        except ValueError:
            if (then := http_time(written)) is None:
                return None
            seconds = then - time.time()
        return max(0.0, seconds) if math.isfinite(seconds) else None

    def iter_bytes(self) -> AsyncIterator[bytes]:
        """The body as it arrives, in pieces of at most 64 KiB."""
        return self._chunks

    async def read(self, limit: int) -> tuple[bytes, bool]:
        """The first `limit` bytes, and whether more follow. It may be called again for more."""
        while (room := limit - self._body.tell()) >= 0:
            piece = self._ahead or await anext(self._chunks, b"")
            self._body.write(piece[:room])
            self._ahead = piece[room:]
            if self._ahead or not piece:
                break
        return self._body.getvalue()[:limit], bool(self._ahead) or self._body.tell() > limit


async def _decoded(reply: httpx.Response, peer: str, lenient: bool) -> AsyncGenerator[bytes, None]:
    raw, coding = reply.stream, reply.headers.get("content-encoding", "")
    if reply.is_stream_consumed:  # A mock or a wrapper has read it, and httpx has decoded it.
        raw, coding = httpx.ByteStream(reply.content), ""
    try:
        decoder = Decoder(coding, lenient)
        with as_web_errors(peer):
            async for data in cast(httpx.AsyncByteStream, raw):
                for count, piece in enumerate(decoder.feed(data), 1):
                    if piece:
                        yield piece
                    if count % _PIECES_IN_ONE_TURN == 0:  # One packet can inflate to megabytes.
                        await asyncio.sleep(0)
        decoder.finish()
    except NotOffered:
        raise WebError(
            f"{peer} used the compression {coding[:40]!r}, which was not offered to it. "
            "Use another source."
        ) from None
    except Damaged:
        raise Dropped(f"{peer} sent damaged compressed data. Try again later.") from None
