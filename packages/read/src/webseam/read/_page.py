"""What the reader returns. `None` means that the page does not say.

The worker processes import this module, so it loads no more than they need.
"""

import json
import re
from itertools import islice
from typing import Literal, Self
from urllib.parse import unquote

import attrs

from webseam.extract import Anchor, Definition, Heading, Picture
from webseam.extract._document import Signs
from webseam.text.words import letters

from ._urls import page_number, split_fragment

Problem = Literal["script-shell", "bot-challenge", "scanned-pdf"]

TRUNCATION_NOTICE = "The page was truncated, so some of it is missing."


@attrs.frozen(kw_only=True)
class WebPage:
    """What one URL gave, whatever its status, with the whole of its main content in `markdown`.

    `url` is the address after redirects, and `requested_url` the one that was asked for.
    `truncated` tells that the body was cut at a limit, and `retry_after` is the wait that the
    server asked for, in seconds. `age` is how many seconds the page had spent in caches when it was
    read, and `is_stale` tells that this was longer than its server allows; these two describe one
    read, so JSON and `==` leave them out. The rest is as in `webseam.extract.Document`.
    """

    url: str
    status_code: int
    markdown: str
    title: str | None = None
    author: str | None = None
    published_at: str | None = None
    modified_at: str | None = None
    language: str | None = None
    links: tuple[str, ...] = ()
    outline: tuple[Heading, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    definitions: tuple[Definition, ...] = ()
    page_count: int | None = None
    is_markdown: bool = True
    left_out: int = 0
    truncated: bool = False
    problem: Problem | None = None
    notice: str | None = None
    canonical_url: str | None = None
    requested_url: str | None = None
    retry_after: float | None = None
    provider: str | None = None
    images: tuple[Picture, ...] = ()
    age: float = attrs.field(default=0, eq=False)
    is_stale: bool = attrs.field(default=False, eq=False)
    signs: Signs = attrs.field(factory=Signs, eq=False, repr=False)

    @property
    def fragment(self) -> str | None:
        """The name after the `#` of the address that a redirect gave, or of `requested_url`."""
        return split_fragment(self.url)[1] or split_fragment(self.requested_url or "")[1] or None

    def section(self, fragment: str) -> Anchor | None:
        """Where `#fragment` leads: by its exact name, else loosely, else by a heading's words."""
        name = unquote(fragment.removeprefix("#"))
        if (number := page_number(name)) is not None:
            name = f"page={number}"
        for anchor in self.anchors:
            if anchor.name in (fragment, name):
                return anchor
        if not self.is_markdown:
            return _lines(self.markdown, name)
        wanted = _loosely(name)
        if not wanted:
            return None
        for anchor in self.anchors:
            if _loosely(anchor.name) == wanted:
                return anchor
        for section in sections(self):
            if _loosely(section.name) == wanted:
                return section
        return None

    def to_json(self) -> str:
        """One line of JSON, which `from_json` reads back."""
        from ._json import converter

        return json.dumps(converter.unstructure(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The page that `to_json` wrote. Anything else is a `ValueError`."""
        from ._json import converter

        try:
            return converter.structure(json.loads(text), cls)
        except (KeyError, TypeError, RecursionError) as error:
            raise ValueError(f"That is not the JSON of a WebPage: {error!r}") from None


@attrs.frozen(kw_only=True)
class Part:
    """A page's Markdown from `start` to `end`, made to read well alone."""

    text: str
    start: int
    end: int


@attrs.frozen(kw_only=True)
class Passage(Part):
    """A part that matches a query. `heading` has the headings and terms above it, as `A > B`.

    `is_cut` tells that what it belongs to goes on at `end`, for want of room. The text may pass
    over a table's other rows, and has `[…]` where it skips some of a definition. `page` is the PDF
    page on which it starts. One that `is_outside` the main content starts and ends at its end.
    """

    heading: str
    is_cut: bool = False
    page: int | None = None
    is_outside: bool = False


def with_notice(page: WebPage, notice: str) -> WebPage:
    """The page with one more notice. Whatever notice a cut page has must tell of the cut."""
    earlier = page.notice or (TRUNCATION_NOTICE if page.truncated else None)
    return attrs.evolve(page, notice=f"{earlier} {notice}" if earlier else notice)


def sections(page: WebPage) -> list[Anchor]:
    """Each heading's section with its subsections, named by its title, in reading order."""
    found: list[Anchor] = []
    later: list[Heading] = []  # The headings that could end a section, nearest last.
    for heading in reversed(page.outline):
        while later and later[-1].level > heading.level:
            later.pop()
        end = later[-1].offset if later else len(page.markdown)
        found.append(Anchor(heading.title, heading.offset, end))
        later.append(heading)
    return found[::-1]


def _lines(text: str, name: str) -> Anchor | None:
    """The lines that a fragment such as `L10-L20` names, as sites that show code write it."""
    if not (named := re.fullmatch(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?", name)):
        return None
    first, last = sorted((int(named[1]), int(named[2] or named[1])))
    starts = [0, *(end.end() for end in islice(re.finditer("\n", text), last)), len(text)]
    if not 0 < first < len(starts):
        return None
    return Anchor(name, starts[first - 1], starts[min(last, len(starts) - 1)])


def _loosely(name: str) -> str:
    # Sites that show their users' Markdown prefix its ids, and undo that with a script.
    return letters(name.removeprefix("user-content-").casefold())
