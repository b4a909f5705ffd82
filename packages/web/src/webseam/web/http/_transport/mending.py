"""Rewriting the head of a reply that browsers would read into one that keeps HTTP's grammar.

Mending may guess wrong about where a body ends, and a wrong guess would let one reply pose as the
next. So a head that needed any mending also says `connection: close`.
"""

import itertools
import re

import h11

Header = tuple[bytes, bytes]

MAX_HEAD_BYTES = 256 * 1024

# Each line costs time on the event loop, so past this many only those that matter are read.
_MAX_LINES = 500
_LINE_THAT_MATTERS = re.compile(
    rb"\n((?:content-|transfer-encoding|location|refresh|retry-after).*)", re.IGNORECASE
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LEADING_JUNK = b"\r\n\t \x00\xef\xbb\xbf"
_STATUS_LINE = re.compile(rb"HTTP/?(?P<version>[\d.]*)\s+(?P<status>[1-9]\d\d)(?!\d)", re.I)
_NAME = re.compile(rb"[-!#$%&'*+.^_`|~0-9a-zA-Z]+")
_CONTROL = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]")
_LENGTH = re.compile(rb"\d{1,18}")


class HeadMender:
    """Collects a reply's first bytes until they hold its head."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._room = MAX_HEAD_BYTES

    def feed(self, data: bytes) -> bytes | None:
        """The mended head and what came after it, or `None` if more is needed."""
        while True:
            if not self._buffer:
                start = data.lstrip(_LEADING_JUNK)
                self._spend(len(data) - len(start))
                data = start
            searched = max(0, len(self._buffer) - 2)
            self._buffer += data
            if not b"HTTP".startswith(self._buffer[:4].upper()):
                raise h11.RemoteProtocolError("no status line")
            if not (end := _BLANK_LINE.search(self._buffer, searched)):
                self._spend(len(data))
                return None
            head, rest = bytes(self._buffer[: end.start()]), bytes(self._buffer[end.end() :])
            self._spend(len(data) - len(rest))
            status, mended = _mend(head)
            if status >= 200:
                return mended + rest
            self._buffer, data = bytearray(), rest  # An interim reply, such as 103 Early Hints.

    def _spend(self, count: int) -> None:
        self._room -= count
        if self._room < 0:
            raise h11.RemoteProtocolError("the head is too long")


def _mend(head: bytes) -> tuple[int, bytes]:
    first, _, rest = head.partition(b"\n")
    if not (start := _STATUS_LINE.match(first)):
        raise h11.RemoteProtocolError("no status line")
    lines = _header_lines(rest)
    fields = _with_clear_framing(_readable_fields(lines))

    split_lines = (line.partition(b":") for line in lines)
    as_sent = [(name.lower(), value.strip()) for name, _, value in split_lines]
    if sorted(fields) != sorted(as_sent) or rest.count(b"\n") >= _MAX_LINES:
        fields.append((b"connection", b"close"))

    version = b"1.1" if start["version"] == b"1.1" else b"1.0"
    mended = [b"HTTP/%s %s" % (version, start["status"]), *map(b": ".join, fields), b"", b""]
    return int(start["status"]), b"\r\n".join(mended)


def _header_lines(text: bytes) -> list[bytes]:
    lines = text.split(b"\n", _MAX_LINES) if text else []
    if len(lines) > _MAX_LINES:
        later = _LINE_THAT_MATTERS.finditer(b"\n" + lines.pop())
        lines += [found[1] for found in itertools.islice(later, _MAX_LINES)]
    return [line.removesuffix(b"\r") for line in lines]


def _readable_fields(lines: list[bytes]) -> list[Header]:
    unfolded = re.sub(rb"\n[ \t]+", b" ", b"\n".join(lines))
    fields = []
    for line in _CONTROL.sub(b" ", unfolded).split(b"\n"):
        name, colon, value = line.partition(b":")
        if colon and _NAME.fullmatch(name := name.strip()):
            fields.append((name.lower(), value.strip()))
    return fields


def _with_clear_framing(fields: list[Header]) -> list[Header]:
    """Leave chunks, or a length, or neither, which means that the body runs to the close.

    Two lengths that differ both stay, for h11 to refuse.
    """
    others = [each for each in fields if each[0] not in (b"content-length", b"transfer-encoding")]
    if b"chunked" in _listed(fields, b"transfer-encoding"):
        return [*others, (b"transfer-encoding", b"chunked")]
    lengths = {int(item) for item in _listed(fields, b"content-length") if _LENGTH.fullmatch(item)}
    return [*others, *((b"content-length", b"%d" % length) for length in lengths)]


def _listed(fields: list[Header], wanted: bytes) -> list[bytes]:
    values = (value for name, value in fields if name == wanted)
    return [item.strip().lower() for value in values for item in value.split(b",")]
