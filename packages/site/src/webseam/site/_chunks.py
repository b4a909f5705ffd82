"""A page in sections, for other people's pipelines."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import attrs

from webseam.read import WebPage


@attrs.frozen(kw_only=True)
class Chunk:
    """A heading with its text up to the next, as Markdown. A PDF with none has one for each page.

    `headings` ends with its own. `id` stays for as long as those do, the page's title apart, and
    `digest` for as long as the text does.
    """

    id: str
    url: str
    headings: tuple[str, ...]
    text: str
    digest: str


def chunks_of(page: WebPage) -> Iterator[Chunk]:
    """The sections that have more than a heading, in order."""
    seen: Counter[tuple[str, ...]] = Counter()
    for section in _sections(page):
        place = section.place
        seen[place] += 1
        text = page.markdown[section.start : section.end].strip("\n")
        body = text.partition("\n")[2] if section.has_heading else text
        if body.strip():
            yield Chunk(
                id=_digest(ascii((page.url, place, seen[place])))[:32],
                url=page.url,
                headings=section.headings,
                text=text,
                digest=_digest(text),
            )


@attrs.frozen
class _Section:
    start: int
    end: int
    headings: tuple[str, ...]
    place: tuple[str, ...]
    """What tells it from the page's other sections."""
    has_heading: bool = False


def _sections(page: WebPage) -> Iterator[_Section]:
    length, title = len(page.markdown), (page.title,) if page.title else ()
    pdf_pages = [each for each in page.anchors if each.name.startswith("page=")]
    if page.page_count and len(page.outline) <= 1 and pdf_pages:
        starts = [0, *(each.start for each in pdf_pages[1:]), length]
        for anchor, (start, end) in zip(pdf_pages, pairwise(starts), strict=True):
            yield _Section(start, end, title, (anchor.name,))
        return
    starts = [*(heading.offset for heading in page.outline), length]
    if starts[0]:
        yield _Section(0, starts[0], title, ())
    above: dict[int, str] = {}
    is_under_title = bool(page.outline) and page.outline[0].level == 1 and not starts[0]
    for heading, (start, end) in zip(page.outline, pairwise(starts), strict=True):
        is_under_title &= heading.level > 1 or not start
        above = {level: name for level, name in above.items() if level < heading.level}
        above[heading.level] = heading.title
        headings = tuple(above.values())
        yield _Section(start, end, headings, headings[is_under_title:], has_heading=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
