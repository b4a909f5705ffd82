"""A reply whose body is decompressed in bounded steps, and only as far as it is read."""

import math
import zlib
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from .._errors import WebError
from ._failures import Dropped, translated

_STEP_BYTES = 64 * 1024
_SLACK_BYTES = 1024 * 1024


class HttpResponse:
    """The status and headers of a reply, and the means to read its body once."""

    status: int
    headers: Mapping[str, str]

    def __init__(
        self, status: int, headers: Mapping[str, str], raw: AsyncIterator[bytes], peer: str
    ) -> None:
        self.status = status
        self.headers = headers
        self._raw = raw
        self._peer = peer
        self._chunks = self._decoded()
        self._body = bytearray()
        self._complete = False

    @property
    def retry_after(self) -> float | None:
        """The seconds that a `Retry-After` header asks for, whether as a number or a date."""
        written = self.headers.get("retry-after", "")
        try:
            seconds = float(written)
        except ValueError:
            try:
                then = parsedate_to_datetime(written)
            except (ValueError, OverflowError):
                return None
            seconds = (then.replace(tzinfo=then.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
        return max(0.0, seconds) if math.isfinite(seconds) else None

    def iter_bytes(self) -> AsyncIterator[bytes]:
        """The body as it arrives, in pieces of at most 64 KiB."""
        return self._chunks

    async def read(self, limit: int) -> tuple[bytes, bool]:
        """The first `limit` bytes, and whether more follow. It may be called again for more."""
        while len(self._body) <= limit and (chunk := await anext(self._chunks, None)) is not None:
            self._body += chunk
        return bytes(memoryview(self._body)[:limit]), len(self._body) > limit

    async def _decoded(self) -> AsyncGenerator[bytes, None]:
        coding = (
            self.headers.get("content-encoding", "").lower().replace("identity", "").strip(" ,")
        )
        inflater = _Inflater(self._peer) if coding in ("gzip", "x-gzip", "deflate") else None
        # Some servers name a charset or "none" here, and mean no compression.
        if "," in coding or coding in ("br", "zstd", "compress"):
            raise WebError(
                f"{self._peer} used the compression {coding[:40]!r}, which was not offered to it. "
                "Use another source."
            )
        with translated(self._peer):
            async for data in self._raw:
                for piece in inflater.feed(data) if inflater else (data,):
                    yield piece
        if inflater:
            inflater.finish()
        self._complete = True


class _Inflater:
    """gzip or deflate, a step at a time: a few bytes can stand for gigabytes."""

    def __init__(self, peer: str) -> None:
        self._peer = peer
        self._zlib: zlib._Decompress | None = None
        self._surplus = 0

    def feed(self, data: bytes) -> Iterator[bytes]:
        self._surplus += len(data)
        piece = b""
        while data or len(piece) == _STEP_BYTES:
            if self._zlib and self._zlib.eof and not data.startswith(b"\x1f"):
                break  # Padding follows, and not another gzip member.
            if not self._zlib or self._zlib.eof:
                # Servers send "deflate" both with and without its zlib header.
                has_header = data[0] == 0x1F or data[0] & 0x0F == 8
                self._zlib = zlib.decompressobj(47 if has_header else -15)
            try:
                piece = self._zlib.decompress(data, _STEP_BYTES)
            except zlib.error:
                raise self._damaged() from None
            data = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
            self._surplus -= 2 * len(piece)
            if piece:
                yield piece
        if self._surplus > _SLACK_BYTES:  # Input that yields nothing would get round every cap.
            raise self._damaged()

    def finish(self) -> None:
        if self._zlib and not self._zlib.eof:
            raise self._damaged()

    def _damaged(self) -> WebError:
        return Dropped(f"{self._peer} sent damaged compressed data. Try again later.")
