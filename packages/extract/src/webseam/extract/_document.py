"""What extraction returns and raises."""

import math
from typing import Literal

import attrs

Problem = Literal["script-shell", "bot-challenge", "scanned-pdf"]


@attrs.frozen
class Heading:
    """A heading of level 1 to 6. Its line starts at `offset` in the Markdown."""

    level: int
    title: str
    offset: int


@attrs.frozen
class Anchor:
    """What the fragment `#name` points to, which is `markdown[start:end]`.

    That is a heading's section with its subsections, a term with its definition, a row or a
    footnote. For a bare anchor, it is what follows up to the end of its section.
    """

    name: str
    start: int
    end: int


@attrs.frozen
class Definition:
    """A term that the page defines. `markdown[start:end]` holds both, and maybe other terms."""

    term: str
    start: int
    end: int


@attrs.frozen
class Picture:
    """A PNG or JPEG for a model to look at."""

    media_type: str
    data: bytes = attrs.field(repr=lambda data: f"<{len(data)} bytes>")


@attrs.frozen
class Scan:
    """A page that OCR can read. `text` is `None` until it has, and may be empty afterwards."""

    page: int
    text: str | None = None
    is_doubtful: bool = False


@attrs.frozen(kw_only=True)
class Ocr:
    """Which scans to recognise, and how. With no `languages`, the installed ones are used.

    `page` is the only PDF page to read, and `earlier` has the `scans` of an earlier conversion of
    the same file, which are not read again. Recognition stops at `until`, by `time.time`.
    """

    languages: tuple[str, ...] = ()
    page: int | None = None
    earlier: tuple[Scan, ...] = ()
    until: float = math.inf


@attrs.frozen(kw_only=True)
class Signs:
    """What a page tells a crawler, besides its links."""

    robots: tuple[str, ...] = ()
    """Its restrictions, written as in `X-Robots-Tag`: `robots: noindex, nofollow`."""
    nofollow: tuple[str, ...] = ()
    """The links that it marks as not to be followed."""
    embedded: tuple[str, ...] = ()
    """Where its frames and image maps lead."""
    sitemaps: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class Document:
    """A page, PDF or feed made readable. `None` means that it does not say.

    `markdown` stands alone: it opens with the title, and keeps the links, images, authors and
    prices that belong with the content. `text` is the main content alone, without markup.
    `page_count` is set for PDFs. `problem` says why there is little or nothing to read, and
    `notice` what was cut or left unread. `truncated` says that the end of the content is missing.
    `left_out` counts the characters of prose outside the main content, if there are many.
    `is_markdown` is false for text kept as it is. A picture file has itself in `images`.

    `published_at` and `modified_at`, the last change, are in ISO 8601. `links` has each distinct
    http(s) address that the page links to, menus included. `outline`, `anchors` and `definitions`
    index `markdown`, in its order.
    """

    title: str | None
    markdown: str
    text: str
    page_count: int | None = None
    problem: Problem | None = None
    author: str | None = None
    published_at: str | None = None
    modified_at: str | None = None
    language: str | None = None
    canonical_url: str | None = None
    links: tuple[str, ...] = ()
    outline: tuple[Heading, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    definitions: tuple[Definition, ...] = ()
    left_out: int = 0
    truncated: bool = False
    notice: str | None = None
    is_markdown: bool = True
    signs: Signs = attrs.field(factory=Signs, eq=False, repr=False)
    images: tuple[Picture, ...] = ()
    scans: tuple[Scan, ...] = ()


class ExtractError(Exception):
    """The input cannot be read. The message says why, and what to do."""


class UnsupportedFormat(ExtractError):
    """The input's format is unknown, or needs an extra that is not installed."""


class MissingExtra(UnsupportedFormat):
    """The input needs the `documents` extra. The argument is the reason, without the remedy."""

    def __str__(self) -> str:
        return f"{self.args[0]} Install webseam[documents] from where you installed webseam."
