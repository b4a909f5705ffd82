"""Search through DeepSeek's Search API, whose queries are short and hold their own filters."""

import attrs

from webseam.web import WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import HttpCall, HttpSearch, Json, http_url, structure, with_site_operators

_LONGEST_QUERY = 128
_OPERATORS = {"published_after": "after", "published_before": "before", "language": "lang"}


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None
    snippet: str | None = None
    summary: str | None = None
    date: Json = None


@attrs.frozen(kw_only=True)
class DeepSeekSearch(HttpSearch):
    id = "deepseek"
    key_variable = "DEEPSEEK_API_KEY"
    max_query_length = _LONGEST_QUERY
    search_filters = ("published_after", "published_before", "language")
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.deepseek.com", converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        filtered = " ".join([request.query, *_filters_that_fit(request).values()])
        query = with_site_operators(attrs.evolve(request, query=filtered), _fits)
        body = {"query": query, "count": min(request.max_results or 10, 50)}
        # People reuse the base URL of their chat client, which ends in /v1.
        url = self.base_url.removesuffix("/v1") + "/v1/tools/search"
        return HttpCall("POST", url, json=body, headers={"authorization": f"Bearer {self.api_key}"})

    def unapplied(self, request: WebSearchRequest) -> set[str]:
        return _OPERATORS.keys() - _filters_that_fit(request)

    def parse(self, body: Json) -> WebSearchResult:
        sources = (
            # The summary is the longer of the two, and the one written for models.
            WebSearchSource(
                url=hit.url,
                title=hit.title,
                snippet=hit.summary or hit.snippet,
                published_at=hit.date,
            )
            for hit in structure(body["results"], list[_Hit])
        )
        return WebSearchResult(sources=tuple(sources))


def _fits(query: str) -> bool:
    return len(query) <= _LONGEST_QUERY


def _filters_that_fit(request: WebSearchRequest) -> dict[str, str]:
    """The operator for each filter that the query has room for, dates first."""
    chosen: dict[str, str] = {}
    for name, operator in _OPERATORS.items():
        value = getattr(request, name)
        if value and _fits(" ".join([request.query, *chosen.values(), f"{operator}:{value}"])):
            chosen[name] = f"{operator}:{value}"
    return chosen


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [DeepSeekSearch]
