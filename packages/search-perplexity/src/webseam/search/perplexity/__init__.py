"""Search through Perplexity: a written answer with its sources, or the sources alone."""

import re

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
    structure,
)

__all__ = ["PerplexitySearch"]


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
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.perplexity.ai", converter=http_url)
    answer: bool = True

    def build(self, request: WebSearchRequest) -> HttpCall:
        filters = _domain_filter(request)
        body: Json
        if self.answer:
            tool = {"type": "web_search", **({"filters": filters} if filters else {})}
            path, body = "/v1/agent", {"preset": "fast", "input": request.query, "tools": [tool]}
        else:
            # Uncapped, each snippet is an extract of up to 4,096 tokens.
            bounds = {"max_results": min(request.max_results or 10, 20), "max_tokens_per_page": 256}
            path, body = "/search", {"query": request.query, **bounds, **filters}
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall("POST", self.base_url + path, json=body, headers=headers)

    def parse(self, body: Json) -> WebSearchResult:
        if self.answer:
            searches = output_items(body, "search_results")
            hits = structure([h for s in searches for h in s.get("results", [])], list[_Hit])
            content = _renumbered(output_text(body), hits)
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


def _renumbered(answer: str, hits: list[_Hit]) -> str:
    """The answer cites hits by id, but a reader will count the sources, which hold no repeats."""
    urls = list(dict.fromkeys(hit.url for hit in hits if hit.url))
    places = {f"[{hit.id}]": f"[{urls.index(hit.url) + 1}]" for hit in hits if hit.url}
    return re.sub(r"\[\d+\]", lambda mark: places.get(mark[0], mark[0]), answer)


def _domain_filter(request: WebSearchRequest) -> Json:
    """At most 20 domains, and either all allowed or all excluded."""
    if 0 < len(request.allowed_domains) <= 20:
        return {"search_domain_filter": request.allowed_domains}
    excluded = [f"-{host}" for host in request.blocked_domains[:20]]
    return {"search_domain_filter": excluded} if excluded else {}


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [PerplexitySearch]
