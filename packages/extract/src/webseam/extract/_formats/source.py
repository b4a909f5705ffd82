"""What a converter is given: a body, what is claimed about it, and the caller's limits."""

import re
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

import attrs

from webseam.extract._document import Ocr, UnsupportedFormat
from webseam.text.decoding import decode
from webseam.text.invisible import without_colours
from webseam.text.sniffing import PLAIN, claimed_type, head_of

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")


@attrs.frozen(kw_only=True)
class Source:
    """The arguments of `extract_any`."""

    content: bytes | str
    content_type: str | None = None
    name: str | None = None
    url: str | None = None
    requested_url: str | None = None
    full: bool = False
    truncated: bool = False
    max_chars: int | None = None
    seconds: float | None = None
    ocr: Ocr = attrs.Factory(Ocr)

    @property
    def data(self) -> bytes:
        """The content of a binary format. Text that somebody has decoded cannot be one."""
        return self.content if isinstance(self.content, bytes) else b""

    @cached_property
    def media_type(self) -> str:
        return claimed_type(self.content_type)

    @property
    def suffix(self) -> str:
        """The suffix of the file's name, or else of the address, as in `.csv`."""
        return _suffix(self.name or _path(self.url))

    @property
    def stands_for_page(self) -> bool:
        """Whether this Markdown answers a request for a page, and not for a Markdown file."""
        is_served = self.url is not None and self.name is None
        return is_served and _suffix(_path(self.requested_url or self.url)) not in MARKDOWN_SUFFIXES

    @cached_property
    def head(self) -> str:
        return head_of(self.content)

    def whole_text(self, kind: str = PLAIN) -> str:
        if isinstance(self.content, str):
            return self.content.removeprefix("\ufeff")
        return decode(self.content, self.content_type, self.url, kind)

    def text(self, kind: str = PLAIN) -> tuple[str, bool]:
        """The decoded content up to `max_chars`, and whether its end is missing."""
        whole = self.whole_text(kind)
        text = whole[: self.max_chars]
        return without_colours(text), self.truncated or len(text) < len(whole)


def not_a_document() -> UnsupportedFormat:
    return UnsupportedFormat(
        "This is an archive or binary data, which cannot be read. Unpack it, or look for the "
        "content as HTML, text, PDF, an Office file or a PNG."
    )


def _path(url: str | None) -> str:
    return unquote(re.sub(r"(?s)^[^/?#]*//[^/?#]*|[?#].*", "", url or ""))


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
