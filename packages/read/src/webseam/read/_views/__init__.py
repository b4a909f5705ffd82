"""Views of a page's Markdown: a part of it, or its matches for a query. Workers run these."""

from typing import Any

import attrs

from webseam.extract import extract_any
from webseam.text.markdown import without_addresses
from webseam.text.words import letters

from .._finding.pieces import Matches
from .._page import Part, WebPage
from .addresses import Unlinked
from .matching import matches_in
from .paging import Pager


def part(page: WebPage, start: int, stop: int, size: int, links: bool) -> Part:
    if links:
        return Pager(page.markdown, page.is_markdown).part(start, size, stop)
    unlinked = Unlinked(page)
    inner = part(unlinked.page, unlinked.inward(start), unlinked.inward(stop), size, links=True)
    is_last = inner.end == unlinked.inward(stop)
    return Part(text=inner.text, start=start, end=stop if is_last else unlinked.outward(inner).end)


def matches(
    page: WebPage, outside: str, query: str, room: int, links: bool, by_meaning: bool
) -> Matches:
    if not links:
        unlinked = Unlinked(page)
        found = matches_in(unlinked.page, without_addresses(outside), query, room, by_meaning)
        pieces = (each if each.is_outside else unlinked.outward(each) for each in found.pieces)
        return attrs.evolve(found, pieces=tuple(pieces))
    linked = matches_in(page, outside, query, room, by_meaning)
    if not _any_cut(linked):
        return linked
    # An entry is worth more whole than with its addresses.
    bare = matches(page, outside, query, room, False, by_meaning)
    return linked if _any_cut(bare) else bare


def outside(main: str, **html: Any) -> str:
    """The paragraphs of a whole page that have a line which its `main` content lacks.

    `html` is the page, as `extract_any` takes it.
    """
    whole = extract_any(**html, full=True).markdown
    known = _wordings(main) | {""}
    paragraphs = (whole[start:end] for start, end in Pager(whole, True).paragraphs(0, len(whole)))
    return "".join(each for each in paragraphs if not _wordings(each) <= known)


def _wordings(markdown: str) -> set[str]:
    return set(map(letters, without_addresses(markdown).splitlines()))


def _any_cut(found: Matches) -> bool:
    return any(piece.is_cut for piece in found.pieces)
