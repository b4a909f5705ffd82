"""Views of a page's Markdown: a part of it, or its best passages. These run in the workers."""

from .._page import Part, Passage, WebPage
from .addresses import Unlinked
from .paging import Pager
from .passages import best_passages


def part(page: WebPage, start: int, stop: int, size: int, links: bool) -> Part:
    if links:
        return Pager(page.markdown, page.is_markdown).part(start, size, stop)
    unlinked = Unlinked(page)
    inner = part(unlinked.page, unlinked.inward(start), unlinked.inward(stop), size, links=True)
    is_last = inner.end == unlinked.inward(stop)
    return Part(text=inner.text, start=start, end=stop if is_last else unlinked.outward(inner).end)


def passages(page: WebPage, query: str, budget: int, links: bool) -> list[Passage]:
    if not links:
        unlinked = Unlinked(page)
        return [unlinked.outward(each) for each in best_passages(unlinked.page, query, budget)]
    linked = best_passages(page, query, budget)
    if not _any_cut(linked):
        return linked
    # An entry is worth more whole than with its addresses.
    bare = passages(page, query, budget, links=False)
    return linked if _any_cut(bare) else bare


def _any_cut(found: list[Passage]) -> bool:
    return any(passage.is_cut for passage in found)
