"""`web_search`: search, and if asked read the top pages for the passages that answer."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from webseam.read import WebReader
from webseam.web import WebError, WebSearchResult

from ._definitions import MAX_PAGES_READ
from ._fetching import is_web_url
from ._offsets import OffsetStore, record_offsets
from ._page_text import age_to_tell, passage_offsets, passage_text
from ._results import ToolResult
from ._search_cache import cached_search
from ._search_text import Reading, search_hint, search_text
from ._settings import ToolSettings
from ._terms import Terms

# For all the pages of one call together.
_READ_CHARS = 8000
_READ_SECONDS = 15
_READ_CHARS_A_PAGE = 4000
_MAX_FIND_CHARS = 1000


@attrs.frozen(kw_only=True)
class Search:
    """A call of `web_search`, as the model made it."""

    query: str
    recency: str | None = None
    read: int = 0


async def search(
    reader: WebReader, offsets: OffsetStore, settings: ToolSettings, call: Search, terms: Terms
) -> ToolResult:
    options = {
        **attrs.asdict(terms),
        "recency": call.recency,
        "max_results": settings.max_results,
        "timeout": settings.search_timeout,
    }
    found, age = await cached_search(reader.web, call.query, options, settings.search_cache_seconds)
    readings: dict[str, Reading] = {}
    top: list[str] = []
    if call.read > 0 and found.sources:
        urls = list(dict.fromkeys(source.url for source in found.sources))
        top = urls[: min(call.read, MAX_PAGES_READ)]
        seconds = min(_READ_SECONDS, settings.fetch_timeout)
        readings = await _read_all(reader, offsets, top, call.query, terms, seconds)
    return ToolResult(
        text=search_text(found, readings, age),
        data=_data(found, readings if call.read else None, age),
        search=found,
        passages={url: readings[url].passages if url in readings else () for url in top},
    )


async def _read_all(
    reader: WebReader,
    offsets: OffsetStore,
    urls: Sequence[str],
    query: str,
    terms: Terms,
    seconds: float,
) -> dict[str, Reading]:
    """Read the pages side by side. One that fails is left out, and its source keeps its snippet."""
    room = min(_READ_CHARS // len(urls), _READ_CHARS_A_PAGE)
    readings: dict[str, Reading] = {}

    async def read(url: str) -> None:
        with suppress(WebError, TimeoutError):
            async with asyncio.timeout(seconds):
                page = await reader.read(
                    url,
                    allowed_domains=terms.allowed_domains,
                    blocked_domains=terms.blocked_domains,
                )
                if page.status_code >= 400 or page.problem:
                    return
                passages = await reader.find(page, query[:_MAX_FIND_CHARS], room, links=False)
            await record_offsets(offsets, page, False, passage_offsets(passages))
            readings[url] = Reading(page, passages)

    await asyncio.gather(*map(read, filter(is_web_url, urls)))
    return readings


def _data(
    found: WebSearchResult, readings: Mapping[str, Reading] | None, age: float
) -> dict[str, Any]:
    sources = [attrs.asdict(source) for source in found.sources]
    if readings is not None:
        for source in sources:
            reading = readings.get(source["url"])
            source["passages"] = [*map(passage_text, reading.passages)] if reading else []
            source["notice"] = reading.notice if reading else None
    return {
        "content": found.content,
        "sources": sources,
        "truncated": found.truncated,
        "provider": found.provider,
        "unapplied_filters": list(found.unapplied_filters),
        "age": age_to_tell(age),
        "hint": search_hint(found, age),
    }
