"""Server-sent events: bytes to payloads, and payloads to bytes."""

import re
from codecs import BOM_UTF8

from .._json import Json, dumps

_ONE_EVENT = re.compile(rb"(?:event: (?!error)[\w.]++\n)?data: (\S[^\r\n]*+)\n\n")  # Most chunks.


def frame(payload: Json, *, named: bool) -> bytes:
    name = f"event: {payload['type']}\n".encode() if named else b""
    return b"%sdata: %s\n\n" % (name, dumps(payload))


class EventParser:
    """Yields each event's data, however the stream is cut. The caller bounds the stream."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._data: list[bytes] = []
        self._after_cr = False
        self._is_error = False

    def feed(self, chunk: bytes) -> list[bytes]:
        is_between_events = not (self._line or self._data or self._is_error)
        if is_between_events and (whole := _ONE_EVENT.fullmatch(chunk)):
            self._after_cr = False
            return [whole[1].rstrip()]
        if not chunk:
            return []
        rest = chunk.removeprefix(b"\n") if self._after_cr else chunk
        self._after_cr = chunk.endswith(b"\r")
        events = []
        for piece in rest.splitlines(keepends=True):
            self._line += piece
            if piece.endswith((b"\n", b"\r")) and (event := self._end_line()):
                events.append(event)
        return events

    def close(self) -> list[bytes]:
        """Return a last event that no blank line followed."""
        return self.feed(b"\n\n\n")

    def _end_line(self) -> bytes | None:
        line = bytes(self._line).rstrip(b"\r\n").removeprefix(BOM_UTF8)
        self._line.clear()
        if line.startswith(b"data:"):
            self._data.append(line.removeprefix(b"data:").removeprefix(b" "))
        elif line.startswith(b"error:"):  # Older llama-servers name the field so.
            self._data.append(line.removeprefix(b"error:"))
            self._is_error = True
        elif line.startswith(b"event:"):
            self._is_error = line.removeprefix(b"event:").strip() == b"error"
        if line:
            return None
        event = b"\n".join(self._data).strip()
        if self._is_error and not event.startswith(b"{"):
            event = dumps({"error": event.decode(errors="replace") or "The upstream failed."})
        self._data.clear()
        self._is_error = False
        return event
