"""What a converter is given: a body, what is claimed about it, and the caller's limits."""

import codecs
import re
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote

import attrs

HEAD_BYTES = 1_024
# Exported text can have this many controls in its head. Binary data has about a hundred.
STRAY_CONTROLS = 2

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_URL_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#]*)")

Syntax = Literal["html", "xml", "text"]


@attrs.frozen(kw_only=True)
class Source:
    """The arguments of `extract_any`."""

    content: bytes | str
    content_type: str | None = None
    name: str | None = None
    url: str | None = None
    full: bool = False
    truncated: bool = False
    max_chars: int | None = None
    seconds: float | None = None

    @property
    def data(self) -> bytes:
        """The content of a binary format. Text that somebody has decoded cannot be one."""
        return self.content if isinstance(self.content, bytes) else b""

    @property
    def media_type(self) -> str:
        return re.split("[;,]", self.content_type or "")[0].strip().lower()

    @property
    def suffix(self) -> str:
        """That of the file's name, or else of the address, as in `.csv`."""
        path = _URL_PATH.match(self.url or "")
        name = self.name or unquote(path[1] if path else "")
        return PurePosixPath(name).suffix.lower()

    @cached_property
    def head(self) -> str:
        """The first characters, decoded well enough to tell formats apart."""
        start = self.content[:HEAD_BYTES]
        if isinstance(start, bytes):
            start = start.decode("utf-16" if start.startswith(_UTF16_MARKS) else "utf-8", "replace")
        return start.removeprefix("\ufeff").lstrip()

    @property
    def looks_binary(self) -> bool:
        return len(_CONTROL.findall(self.head)) > STRAY_CONTROLS

    def decode(self, syntax: Syntax) -> str:
        """The content as a browser would decode it."""
        if isinstance(self.content, str):
            return self.content.removeprefix("\ufeff")
        from w3lib.encoding import html_encoding, to_unicode  # Slow to import.

        encoding = html_encoding(self.content_type, _evidence(self.content, syntax), url=self.url)
        return to_unicode(self.content, encoding).removeprefix("\ufeff")

    def text(self, syntax: Syntax) -> tuple[str, bool]:
        """The decoded content up to `max_chars`, and whether its end is missing."""
        whole = self.decode(syntax)
        text = whole[: self.max_chars]
        return text, self.truncated or len(text) < len(whole)


def _evidence(data: bytes, syntax: Syntax) -> bytes:
    """The bytes less any tag that would pass for a statement of their encoding and is none.

    Only HTML has a `<meta>`, and only XML has a declaration, whose bracket opens the file.
    """
    if syntax == "html":
        return data
    opening = 2 if syntax == "xml" else 0
    return data[:opening] + data[opening:].replace(b"<", b" ")
