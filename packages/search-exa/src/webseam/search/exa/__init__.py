"""Search and read through Exa, which gives ranked pages with highlights, and their text."""

import math

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import (
    HostedPage,
    HttpCall,
    HttpFetch,
    HttpReply,
    HttpSearch,
    Json,
    http_url,
    structure,
)

_BASE_URL = "https://api.exa.ai"
_POLICY_TAGS = ("PROHIBITED_CONTENT", "CONTENT_FILTER_ERROR")
_MADE_UP_STATUS_TAGS = ("CRAWL_TIMEOUT", "CRAWL_LIVECRAWL_TIMEOUT", "CRAWL_UNKNOWN_ERROR")
_MAX_CRAWL_SECONDS = 90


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
    search_filters = ("published_after", "published_before", "country")
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default=_BASE_URL, converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        body: Json = {"query": request.query, "contents": {"highlights": True}}
        if request.max_results:
            body["numResults"] = min(request.max_results, 100)
        # Exa's SDK calls the two lists mutually exclusive. Each takes 1,200 names.
        if 0 < len(request.allowed_domains) <= 1200:
            body["includeDomains"] = request.allowed_domains
        elif request.blocked_domains:
            body["excludeDomains"] = request.blocked_domains[:1200]
        if request.published_after:
            body["startPublishedDate"] = f"{request.published_after}T00:00:00Z"
        if request.published_before:
            body["endPublishedDate"] = f"{request.published_before}T23:59:59Z"
        if request.country:
            body["userLocation"] = request.country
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

    def classify(self, reply: HttpReply) -> str | WebError | None:
        return _forbidden(reply, "query") or super().classify(reply)


@attrs.frozen
class _Contents:
    text: str = ""
    title: str | None = None


@attrs.frozen(kw_only=True)
class ExaFetch(HttpFetch):
    id = "exa"
    key_variable = "EXA_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default=_BASE_URL, converter=http_url)

    def build(self, url: str, seconds: float) -> HttpCall:
        milliseconds = math.ceil(min(seconds, _MAX_CRAWL_SECONDS) * 1000)
        body = {"urls": [url], "text": True, "livecrawlTimeout": milliseconds}
        headers = {"x-api-key": self.api_key}
        return HttpCall("POST", f"{self.base_url}/contents", json=body, headers=headers)

    def parse(self, body: Json) -> HostedPage:
        if not body["results"]:
            return HostedPage(status_code=int(body["statuses"][0]["error"]["httpStatusCode"]))
        contents = structure(body["results"][0], _Contents)
        return HostedPage(markdown=contents.text, title=contents.title)

    def with_max_age(self, call: HttpCall, seconds: float) -> HttpCall:
        return attrs.evolve(call, json={**call.json, "maxAgeHours": int(seconds / 3600)})

    def page_failure(self, reply: HttpReply) -> str | None:
        if reply.text_at("statuses", "status") != "error":
            return None
        tag = reply.text_at("statuses", "error", "tag")
        status = reply.text_at("statuses", "error", "httpStatusCode")
        return None if status and tag not in _MADE_UP_STATUS_TAGS else tag

    def classify(self, reply: HttpReply) -> str | WebError | None:
        return _forbidden(reply, "page") or super().classify(reply)


def _forbidden(reply: HttpReply, asked: str) -> WebError | None:
    """The error for a 403, which at Exa is its content policy or the plan, and never a bad key."""
    if reply.status != 403:
        return None
    if reply.text_at("tag") in _POLICY_TAGS:
        cause = "Exa's content policy refused this {}. Try another, or another provider."
    elif reply.text_at("tag") == "FEATURE_DISABLED":
        cause = "The Exa plan lacks a feature that this {} needs. Upgrade it, or change provider."
    else:
        cause = "Exa's policy or the plan forbids this {} (HTTP 403). Try another provider."
    return WebError(cause.format(asked))


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [ExaSearch]


@hookimpl
def webseam_fetch_providers() -> list[type[HttpFetch]]:
    return [ExaFetch]
