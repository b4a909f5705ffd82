"""`web_search`: search, and if asked read the top pages for the passages that answer."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from webseam.read import Passage, WebReader
from webseam.web import WebError, WebSearchResult

from ._definitions import MAX_PAGES_READ
from ._fetching import require_web_url
from ._page_text import passage_text
from ._results import ToolResult
from ._search_cache import cached_search
from ._search_text import search_hint, search_text
from ._settings import ToolSettings

# For all the pages of one call together.
_READ_CHARS = 8000
_READ_SECONDS = 15
_READ_CHARS_A_PAGE = 4000
_MAX_FIND_CHARS = 1000


async def search(
    reader: WebReader, settings: ToolSettings, query: str, read: int, terms: Mapping[str, Any]
) -> ToolResult:
    """`terms` are keywords for `WebService.search`: the provider, domain lists and filters."""
    options = {"max_results": settings.max_results, "timeout": settings.search_timeout, **terms}
    found = await cached_search(reader.web, query, options, settings.search_cache_seconds)
    passages: dict[str, tuple[Passage, ...]] = {}
    if read > 0 and found.sources:
        urls = list(dict.fromkeys(source.url for source in found.sources))[
            : min(read, MAX_PAGES_READ)
        ]
        rules = {name: terms[name] for name in ("allowed_domains", "blocked_domains")}
        seconds = min(_READ_SECONDS, settings.fetch_timeout)
        passages = await _read_all(reader, urls, query, rules, seconds)
    shown = {url: [passage_text(each) for each in passages[url]] for url in passages}
    data = _data(found, shown if read else None)
    return ToolResult(text=search_text(found, shown), data=data, search=found, passages=passages)


async def _read_all(
    reader: WebReader, urls: Sequence[str], query: str, rules: Mapping[str, Any], seconds: float
) -> dict[str, tuple[Passage, ...]]:
    room = min(_READ_CHARS // len(urls), _READ_CHARS_A_PAGE)

    async def best_of(url: str) -> tuple[Passage, ...]:
        try:
            async with asyncio.timeout(seconds):
                require_web_url(url)
                page = await reader.read(url, **rules)
                if page.status_code >= 400 or page.problem:
                    return ()
                return await reader.find(page, query[:_MAX_FIND_CHARS], room, links=False)
        except (WebError, TimeoutError):
            return ()  # The source keeps its snippet.

    return dict(zip(urls, await asyncio.gather(*map(best_of, urls)), strict=True))


def _data(found: WebSearchResult, passages: Mapping[str, list[str]] | None) -> dict[str, Any]:
    sources = [attrs.asdict(source) for source in found.sources]
    if passages is not None:
        for source in sources:
            source["passages"] = passages.get(source["url"], [])
    return {
        "content": found.content,
        "sources": sources,
        "truncated": found.truncated,
        "provider": found.provider,
        "unapplied_filters": list(found.unapplied_filters),
        "hint": search_hint(found),
    }
