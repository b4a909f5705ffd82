"""Search through Exa, which returns ranked pages with highlights and no written answer."""

import attrs

from webseam.web import WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import HttpCall, HttpSearch, Json, http_url, structure

__all__ = ["ExaSearch"]


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None
    highlights: list[str] = attrs.Factory(list)
    publishedDate: Json = None


@attrs.frozen(kw_only=True)
class ExaSearch(HttpSearch):
    id = "exa"
    key_variable = "EXA_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.exa.ai", converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        body: Json = {"query": request.query, "contents": {"highlights": True}}
        if request.max_results:
            body["numResults"] = min(request.max_results, 100)
        # Exa's SDK calls the two lists mutually exclusive. Each takes 1,200 names.
        if 0 < len(request.allowed_domains) <= 1200:
            body["includeDomains"] = request.allowed_domains
        elif request.blocked_domains:
            body["excludeDomains"] = request.blocked_domains[:1200]
        headers = {"x-api-key": self.api_key}
        return HttpCall("POST", f"{self.base_url}/search", json=body, headers=headers)

    def parse(self, body: Json) -> WebSearchResult:
        sources = (
            WebSearchSource(
                url=hit.url,
                title=hit.title,
                snippet=" … ".join(filter(str.strip, hit.highlights)),
                published_at=hit.publishedDate,
            )
            for hit in structure(body["results"], list[_Hit])
        )
        return WebSearchResult(sources=tuple(sources))


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [ExaSearch]
