"""What is in a page's file: front matter, which opens with the URL, and then the Markdown.

The front matter ends with a digest of the rest of the file. So a file shows by itself whether it
has been edited, wherever it is moved. Those of the first release have no digest.
"""

import hashlib
import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import Self

import attrs

from webseam.read import WebPage

from .notices import Text

# Enough for the first two lines of a file, with the longest address.
OPENING_BYTES = 20_000

_FIELDS = (
    "title", "author", "published_at", "modified_at", "language", "page_count", "notice",
    "truncated",
)  # fmt: skip
_FENCE = b"\n---\n"
_OPENING = re.compile(rb'---\nurl: ("https?://.*")\n')
_TITLE = re.compile(rb'^title: "(.*)"$', re.MULTILINE)
# An editor of front matter may change the quotes. Anything more on the line is the user's.
_DIGEST = re.compile(rb"""\r?\ndigest: ["']?([0-9a-f]{16})\b["']?""")
_FRONT_MATTER = re.compile(rb"\A(?:\xef\xbb\xbf)?---\r?\n(?s:.*?)\n---")
_OUR_URL = re.compile(rb"""^url: ["']?https?://""", re.MULTILINE)


@attrs.frozen
class PageFile:
    """A file's content. `front_matter` is without the line of the `stated_digest`."""

    front_matter: bytes
    body: bytes
    stated_digest: bytes | None = None

    @classmethod
    def of(cls, page: WebPage) -> Self:
        lines = ["---", f"url: {json.dumps(page.url)}"]
        for name in _FIELDS:
            if value := getattr(page, name):
                lines.append(f"{name}: {json.dumps(value, ensure_ascii=False)}")
        body = f"\n{page.markdown.rstrip()}\n"
        return cls("\n".join(lines).encode(errors="replace"), body.encode(errors="replace"))

    @classmethod
    def read(cls, file: Path) -> Self:
        front_matter, _, body = _plain(file.read_bytes()).partition(_FENCE)
        stated = _DIGEST.search(front_matter)
        return cls(_DIGEST.sub(b"", front_matter, 1), body, stated[1] if stated else None)

    @property
    def digest(self) -> str:
        content = _plain(self.front_matter + _FENCE + self.body).rstrip()
        return hashlib.sha256(content).hexdigest()[:16]

    @property
    def is_edited(self) -> bool:
        return self.stated_digest not in (None, self.digest.encode())

    @property
    def content(self) -> bytes:
        return self.front_matter + f'\ndigest: "{self.digest}"'.encode() + _FENCE + self.body

    @property
    def text(self) -> Text:
        found = _TITLE.search(self.front_matter)
        title = found[1].replace(b'\\"', b'"') if found else b""
        return Text(title.decode(errors="replace"), self.body.decode(errors="replace"))


def url_in(file: Path) -> str | None:
    """The address in a file's front matter, if it opens as ours do."""
    with suppress(OSError, ValueError), file.open("rb") as opened:
        if opening := _OPENING.match(_plain(opened.read(OPENING_BYTES))):
            return str(json.loads(opening[1]))
    return None


def without_digest(content: bytes) -> bytes:
    """Any file's content, as it is searched and read. A mirror's digest is none of its text."""
    found = _FRONT_MATTER.match(content)
    if not (found and _OUR_URL.search(found[0])):
        return content
    return _DIGEST.sub(b"", found[0]) + content[found.end() :]


def _plain(content: bytes) -> bytes:
    """The content, less what an editor or git on Windows adds without being asked."""
    return re.sub(rb"\r\n?", b"\n", content.removeprefix(BOM_UTF8))
