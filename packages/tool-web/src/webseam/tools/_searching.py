"""`web_search`: search, and if asked read the top pages for the passages that answer."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import Any

import attrs

from webseam.web import WebError, WebSearchResult, WebService
from webseam.web._providers.site_operators import split_query

from ._definitions import MAX_PAGES_READ
from ._merging import merged
from ._offsets import OffsetStore
from ._page_notices import age_to_tell, sentences
from ._page_text import passage_texts
from ._pages import Pages
from ._reading import read_all
from ._results import ToolResult
from ._search_cache import cached_search
from ._search_text import Reading, named, search_hint, search_text
from ._settings import ToolSettings
from ._terms import Terms

_READ_SECONDS = 15  # For all the pages of one call together.
_MAX_FIND_CHARS = 1000


@attrs.frozen(kw_only=True)
class Search:
    """A call of `web_search`, as the model made it."""

    queries: Sequence[str]
    site: str | None = None
    recency: str | None = None
    read: int = 0


async def search(
    pages: Pages, offsets: OffsetStore, settings: ToolSettings, call: Search
) -> ToolResult:
    outcomes, age = await _ask_all(pages.reader.web, settings, call, pages.terms)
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
    readings, notice = await read_all(pages, offsets, top, seconds)

    hint = sentences(search_hint(found, age, outcomes), notice) or None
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
    found = (pair for pair in results.items() if url in (s.url for s in pair[1].sources))
    return " ".join(starmap(_words, found))[:_MAX_FIND_CHARS]


def _words(query: str, found: WebSearchResult) -> str:
    """The query less its operators. A `site:deploy` that named no site was searched for."""
    return split_query(query, lambda site: bool(found.within) or "." in site).words


def _data(
    found: WebSearchResult, readings: Mapping[str, Reading] | None, age: float, hint: str | None
) -> dict[str, Any]:
    sources = [attrs.asdict(source) for source in found.sources]
    if readings is not None:
        for source in sources:
            reading = readings.get(source["url"])
            source["passages"] = passage_texts(reading.passages) if reading else []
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
