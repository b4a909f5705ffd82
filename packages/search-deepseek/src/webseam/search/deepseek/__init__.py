"""Search through DeepSeek's Search API, whose queries are short and hold their own filters."""

import attrs

from webseam.web import WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import HttpCall, HttpSearch, Json, http_url, structure, with_site_operators

__all__ = ["DeepSeekSearch"]

_LONGEST_QUERY = 128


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
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.deepseek.com", converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        query = with_site_operators(request, lambda query: len(query) <= _LONGEST_QUERY)
        body = {"query": query, "count": min(request.max_results or 10, 50)}
        # People reuse the base URL of their chat client, which ends in /v1.
        url = self.base_url.removesuffix("/v1") + "/v1/tools/search"
        return HttpCall("POST", url, json=body, headers={"authorization": f"Bearer {self.api_key}"})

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


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [DeepSeekSearch]
