"""`web_search`: search, and if asked read the top pages for the passages that answer."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from webseam.read import WebReader
from webseam.web import WebError, WebSearchResult, WebService
from webseam.web._providers.site_operators import split_query

from ._definitions import MAX_PAGES_READ
from ._fetching import is_web_url
from ._merging import merged
from ._offsets import OffsetStore, record_offsets
from ._page_text import age_to_tell, passage_offsets, passage_text
from ._results import ToolResult
from ._search_cache import cached_search
from ._search_text import Reading, named, search_hint, search_text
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

    queries: Sequence[str]
    site: str | None = None
    recency: str | None = None
    read: int = 0


async def search(
    reader: WebReader, offsets: OffsetStore, settings: ToolSettings, call: Search, terms: Terms
) -> ToolResult:
    outcomes, age = await _ask_all(reader.web, settings, call, terms)
    results = {query: each for query, each in outcomes.items() if isinstance(each, WebSearchResult)}
    if not results:
        raise _failure_of_all(
            {q: each for q, each in outcomes.items() if isinstance(each, WebError)}
        )
    found = merged(results, settings.max_results) if len(outcomes) > 1 else results[call.queries[0]]

    urls = list(dict.fromkeys(source.url for source in found.sources))
    count = min(max(call.read, 0), MAX_PAGES_READ)
    top = {url: _words_that_found(url, results) for url in urls[:count]}
    seconds = min(_READ_SECONDS, settings.fetch_timeout)
    readings = await _read_all(reader, offsets, top, terms, seconds) if top else {}

    hint = search_hint(found, age, outcomes)
    return ToolResult(
        text=search_text(found, readings, hint),
        data=_data(found, readings if call.read else None, age, hint),
        search=found,
        passages={url: readings[url].passages if url in readings else () for url in top},
        queries=tuple(results),
    )


async def _ask_all(
    web: WebService, settings: ToolSettings, call: Search, terms: Terms
) -> tuple[dict[str, WebSearchResult | WebError], float]:
    """How each query ended, and the age of the oldest result. They run side by side."""
    options = {
        **attrs.asdict(terms),
        "site": call.site,
        "indexes": settings.sites,
        "recency": call.recency,
        "max_results": settings.max_results,
        "timeout": settings.search_timeout,
    }

    async def ask(query: str) -> tuple[WebSearchResult | WebError, float]:
        try:
            return await cached_search(web, query, options, settings.search_cache_seconds)
        except WebError as error:
            return error, 0

    outcomes, ages = zip(*await asyncio.gather(*map(ask, call.queries)), strict=True)
    return dict(zip(call.queries, outcomes, strict=True)), max(ages)


def _failure_of_all(errors: Mapping[str, WebError]) -> WebError:
    first, *others = errors.values()
    if all(other.message == first.message for other in others):
        return first
    reasons = (f"{named(query)}: {error.code}: {error.message}" for query, error in errors.items())
    return WebError(f"Every query failed. {' '.join(reasons)}", first.code)


def _words_that_found(url: str, results: Mapping[str, WebSearchResult]) -> str:
    queries = (query for query, each in results.items() if url in (s.url for s in each.sources))
    return " ".join(split_query(query).words for query in queries)[:_MAX_FIND_CHARS]


async def _read_all(
    reader: WebReader,
    offsets: OffsetStore,
    words_by_url: Mapping[str, str],
    terms: Terms,
    seconds: float,
) -> dict[str, Reading]:
    """Read the pages side by side. One that fails says why, and its source keeps its snippet."""
    room = min(_READ_CHARS // len(words_by_url), _READ_CHARS_A_PAGE)

    async def read(url: str) -> Reading:
        try:
            async with asyncio.timeout(seconds):
                page = await reader.read(
                    url,
                    allowed_domains=terms.allowed_domains,
                    blocked_domains=terms.blocked_domains,
                )
                if page.status_code >= 400 or page.problem:
                    return Reading.failed(f"{page.problem or f'HTTP {page.status_code}'}.")
                passages = await reader.find(page, words_by_url[url], room, links=False)
            await record_offsets(offsets, page, False, passage_offsets(passages))
        except WebError as error:
            return Reading.failed(error.message)
        except TimeoutError:
            return Reading.failed(f"it took over {seconds:g} s.")
        return Reading.of(page, passages)

    urls = list(filter(is_web_url, words_by_url))
    return dict(zip(urls, await asyncio.gather(*map(read, urls)), strict=True))


def _data(
    found: WebSearchResult, readings: Mapping[str, Reading] | None, age: float, hint: str | None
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
        "hint": hint,
    }
