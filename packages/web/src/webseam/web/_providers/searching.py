"""Asking one search provider, and holding its result to the request, whatever the vendor did."""

from datetime import date

import attrs

from .._policy.domains import as_judged
from .._types import WebSearchProvider, WebSearchRequest, WebSearchResult, WebSearchSource
from .citations import renumber_citations
from .dates import stated_day
from .search_request import unapplied_filters


async def search_with(provider: WebSearchProvider, request: WebSearchRequest) -> WebSearchResult:
    found = await provider.search(request)
    _require_text(found)
    kept = [source for source in found.sources if _is_wanted(source, request)]
    if request._rules:
        kept = [attrs.evolve(source, url=as_judged(source.url)) for source in kept]
    shown = kept[: request.max_results]

    # An answer that was written from an excluded source would carry its words past the bounds.
    answer = found.content if len(kept) == len(found.sources) else None
    cites_by_number = getattr(provider, "cites_by_number", False)
    if answer and cites_by_number:
        cut_off = {n: source.url for n, source in enumerate(kept, 1) if n > len(shown)}
        answer = renumber_citations(answer, {n: n for n in range(1, len(shown) + 1)} | cut_off)

    return attrs.evolve(
        found,
        content=answer,
        sources=tuple(shown),
        truncated=found.truncated or len(shown) < len(kept),
        provider=provider.id,
        cites_by_number=cites_by_number,
        unapplied_filters=unapplied_filters(provider, request, found.unapplied_filters),
    )


def _require_text(found: WebSearchResult) -> None:
    of_sources = (value for source in found.sources for value in attrs.astuple(source))
    fields = (found.content, found.notice, *of_sources)
    if not all(isinstance(value, str | None) for value in fields):
        raise TypeError(
            "the content, the notice and the fields of a source must be strings or None"
        )


def _is_wanted(source: WebSearchSource, request: WebSearchRequest) -> bool:
    first, last = request.published_after or date.min, request.published_before or date.max
    day = stated_day(source.published_at)
    is_in_range = day is None or first <= day <= last
    return is_in_range and request.permits(source.url)
