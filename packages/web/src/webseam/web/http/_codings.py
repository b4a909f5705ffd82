"""Undoing a body's compression a step at a time, since a few bytes can stand for gigabytes.

No step gives much more than `STEP_BYTES`, and none is taken before its output is wanted. Input
that yields nothing counts against a limit too, or it would get round every cap on the output.
"""

import functools
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

STEP_BYTES = 64 * 1024

_INPUT_BYTES = 16 * 1024  # What a step leaves of its input is copied for the next.
_SLACK_BYTES = 1024 * 1024
_MAX_LAYERS = 2
_MAX_ZSTD_WINDOW_LOG = 23  # 8 MB, the limit of RFC 9659 and of browsers.
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_TRAILER_BYTES = 8
_HAS_CHECKSUM, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16  # The flags of a gzip header.


class Damaged(Exception):
    """The data is not what its coding says, or ends midway."""


class NotOffered(Exception):
    """The reply uses a coding that cannot be undone."""


class _Layer(Protocol):
    @property
    def is_whole(self) -> bool: ...

    def feed(self, data: bytes) -> Iterator[bytes]: ...


class Decoder:
    """Decodes a body under its `Content-Encoding`."""

    def __init__(self, header: str, lenient: bool) -> None:
        # Some servers name a charset or "none" here, and mean no compression.
        names = [name for name in re.findall(r"[^\s,]+", header.lower()) if name in _KNOWN]
        layers, most = (_BROWSER_LAYERS, _MAX_LAYERS) if lenient else (_OFFERED_LAYERS, 1)
        if len(names) > most or any(name not in layers for name in names):
            raise NotOffered
        self._layers = [layers[name]() for name in reversed(names)]
        self._surplus = [0] * len(names)

    def feed(self, data: bytes) -> Iterable[bytes]:
        """A piece for each step, which is empty if the step gave nothing."""
        pieces: Iterable[bytes] = (data,)
        if not self._layers and len(data) <= STEP_BYTES:  # As each token of a model's stream is.
            return pieces
        for depth in range(len(self._layers)):
            pieces = self._through(depth, pieces)
        return _sliced(pieces, STEP_BYTES)

    def finish(self) -> None:
        if not all(layer.is_whole for layer in self._layers):
            raise Damaged

    def _through(self, depth: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for data in _sliced(pieces, _INPUT_BYTES):
            self._surplus[depth] += len(data)
            for piece in self._layers[depth].feed(data):
                self._surplus[depth] -= 2 * len(piece)
                yield piece
            if self._surplus[depth] > _SLACK_BYTES:
                raise Damaged


def _sliced(pieces: Iterable[bytes], size: int) -> Iterator[bytes]:
    for piece in pieces:
        for start in range(0, len(piece) or 1, size):
            yield bytes(memoryview(piece)[start : start + size])


class _Inflater:
    """Undoes gzip or deflate. When lenient it inflates the bare data, and ignores any trailer."""

    def __init__(self, lenient: bool = False) -> None:
        self._lenient = lenient
        self._zlib: zlib._Decompress | None = None
        self._held = b""
        """The start of a stream whose header has not all come, or what follows a whole stream."""

    @property
    def is_whole(self) -> bool:
        return self._zlib.eof if self._zlib else not self._held

    def feed(self, data: bytes) -> Iterator[bytes]:
        piece = b""
        while data or len(piece) == STEP_BYTES:
            if self._zlib is None or self._zlib.eof:
                data = self._begin_stream(self._held + data)
            if self._zlib is None or self._zlib.eof:
                return
            try:
                piece = self._zlib.decompress(data, STEP_BYTES)
            except zlib.error:
                raise Damaged from None
            data = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
            yield piece

    def _begin_stream(self, data: bytes) -> bytes:
        """Begin the first stream or gzip's next member and give its data, or hold `data` back."""
        start = _GZIP_TRAILER_BYTES if self._zlib and self._lenient else 0
        stream = data[start:]
        if self._zlib and not _GZIP_MAGIC.startswith(stream[:2]):
            self._held = data[: start + 2]  # Padding, and all that follows it is ignored too.
            return b""
        header = _header_length(stream)
        if header is None:
            self._held = data
            return b""
        self._held = b""
        is_bare = self._lenient or not header
        self._zlib = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else 32 + zlib.MAX_WBITS)
        return stream[header:] if is_bare else stream


def _header_length(stream: bytes) -> int | None:
    """The length of a gzip or zlib header, which "deflate" may lack. `None` until it is whole."""
    if len(stream) < 2:
        return None
    if not stream.startswith(_GZIP_MAGIC):
        is_zlib = stream[0] & 0x0F == zlib.DEFLATED and int.from_bytes(stream[:2]) % 31 == 0
        return 2 if is_zlib else 0
    flags, end = int.from_bytes(stream[3:4]), 10
    if flags & _HAS_EXTRA:
        end += 2 + int.from_bytes(stream[end : end + 2], "little")
    for text in (_HAS_NAME, _HAS_COMMENT):
        if flags & text and not (end := stream.find(0, end) + 1):
            return None
    if flags & _HAS_CHECKSUM:
        end += 2
    return end if end <= len(stream) else None


class _Brotli:
    def __init__(self) -> None:
        import brotli  # type: ignore[import-untyped]

        self._brotli = brotli.Decompressor()
        self._error = brotli.error
        self.is_whole = True  # An empty body is.

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self._brotli.is_finished():
            try:
                piece = self._brotli.process(data, output_buffer_limit=STEP_BYTES)
            except self._error:
                raise Damaged from None
            self.is_whole = self._brotli.is_finished()
            yield piece
            if not piece and self._brotli.can_accept_more_data():
                return
            data = b""


class _Zstd:
    def __init__(self) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        bounds = {zstd.DecompressionParameter.window_log_max.value: _MAX_ZSTD_WINDOW_LOG}
        self._new_frame = functools.partial(zstd.ZstdDecompressor, options=bounds)
        self._error = zstd.ZstdError
        self._frame = self._new_frame()
        self.is_whole = True

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data or not (self._frame.eof or self._frame.needs_input):
            if self._frame.eof:
                self._frame = self._new_frame()
            try:
                piece = self._frame.decompress(data, STEP_BYTES)
            except self._error:
                raise Damaged from None
            self.is_whole = self._frame.eof
            data = self._frame.unused_data if self._frame.eof else b""
            yield piece


_ZLIB_NAMES = ("gzip", "x-gzip", "deflate")
_OFFERED_LAYERS: dict[str, Callable[[], _Layer]] = dict.fromkeys(_ZLIB_NAMES, _Inflater)
_BROWSER_LAYERS: dict[str, Callable[[], _Layer]] = {
    **dict.fromkeys(_ZLIB_NAMES, lambda: _Inflater(lenient=True)),
    "br": _Brotli,
    "zstd": _Zstd,
}
_KNOWN = {*_BROWSER_LAYERS, "compress"}
