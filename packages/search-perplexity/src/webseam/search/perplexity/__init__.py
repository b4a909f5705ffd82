"""Search through Perplexity: a written answer with its sources, or the sources alone."""

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import (
    HttpCall,
    HttpReply,
    HttpSearch,
    Json,
    http_url,
    output_items,
    output_text,
    renumber_citations,
    structure,
)


@attrs.frozen
class _Hit:
    id: Json = None
    url: str = ""
    title: str | None = None
    snippet: str | None = None
    date: Json = None


@attrs.frozen(kw_only=True)
class PerplexitySearch(HttpSearch):
    """Uses the Agent API, or with `answer = false` the Search API."""

    id = "perplexity"
    key_variable = "PERPLEXITY_API_KEY"
    search_filters = ("published_after", "published_before", "language", "country")
    cites_by_number = True
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.perplexity.ai", converter=http_url)
    answer: bool = True

    def build(self, request: WebSearchRequest) -> HttpCall:
        if self.answer:
            path, body = "/v1/agent", _agent_body(request)
        else:
            path, body = "/search", _search_body(request)
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall("POST", self.base_url + path, json=body, headers=headers)

    def unapplied(self, request: WebSearchRequest) -> tuple[str, ...]:
        return ("language",) if self.answer or not _language(request) else ()

    def parse(self, body: Json) -> WebSearchResult:
        if self.answer:
            searches = output_items(body, "search_results")
            hits = structure([h for s in searches for h in s.get("results", [])], list[_Hit])
            content = renumber_citations(output_text(body), _places_by_id(hits))
        else:
            content, hits = None, structure(body["results"], list[_Hit])
        sources = (
            WebSearchSource(url=h.url, title=h.title, snippet=h.snippet, published_at=h.date)
            for h in hits
        )
        return WebSearchResult(content=content, sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        # An empty account is a 401, just as a bad key is.
        if reply.text_at("error", "type") == "insufficient_quota":
            return "WEB_PROVIDER_NO_CREDIT"
        return super().classify(reply)


def _agent_body(request: WebSearchRequest) -> Json:
    tool: Json = {"type": "web_search"}
    if filters := _domain_filter(request) | _date_filters(request):
        tool["filters"] = filters
    if request.country:
        tool["user_location"] = {"country": request.country}
    return {"effort": "fast", "input": request.query, "tools": [tool]}


def _search_body(request: WebSearchRequest) -> Json:
    body = {
        "query": request.query,
        "max_results": min(request.max_results or 10, 20),
        "max_tokens_per_page": 256,  # Uncapped, each snippet is an extract of up to 4,096.
        **_domain_filter(request),
        **_date_filters(request),
    }
    if language := _language(request):
        body["search_language_filter"] = [language]
    if request.country:
        body["country"] = request.country
    return body


def _language(request: WebSearchRequest) -> str | None:
    return request.language if len(request.language or "") == 2 else None


def _date_filters(request: WebSearchRequest) -> Json:
    ends = {"after": request.published_after, "before": request.published_before}
    return {f"search_{end}_date_filter": f"{day:%m/%d/%Y}" for end, day in ends.items() if day}


def _places_by_id(hits: list[_Hit]) -> dict[int, int]:
    """Each hit's place in the list by its id, which is how the answer cites it."""
    return {int(hit.id): place for place, hit in enumerate(hits, 1) if str(hit.id).isdecimal()}


def _domain_filter(request: WebSearchRequest) -> Json:
    """At most 20 domains, and either all allowed or all excluded."""
    if 0 < len(request.allowed_domains) <= 20:
        return {"search_domain_filter": request.allowed_domains}
    excluded = [f"-{host}" for host in request.blocked_domains[:20]]
    return {"search_domain_filter": excluded} if excluded else {}


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [PerplexitySearch]
