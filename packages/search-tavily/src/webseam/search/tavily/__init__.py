"""Search and read through Tavily, with a key or, as the fallback for new users, without one."""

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

from ._countries import COUNTRIES

_BASE_URL = "https://api.tavily.com"
_MAX_EXTRACT_SECONDS = 60
_SPENT = (432, 433)  # The limit of the plan or key, and that of paying as you go.


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None
    content: str | None = None
    published_date: Json = None


@attrs.frozen
class _Reply:
    results: list[_Hit]
    answer: str | None = None


@attrs.frozen(kw_only=True)
class _Tavily(HttpSearch):
    max_query_length = 1500
    search_filters = ("published_after", "published_before", "language", "country")
    base_url: str = attrs.field(default=_BASE_URL, converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        count = min(request.max_results or 10, 20)
        body = {"query": request.query, "max_results": count, "include_published_date": True}
        if 0 < len(request.allowed_domains) <= 300:
            body["include_domains"] = request.allowed_domains
        if request.blocked_domains:
            body["exclude_domains"] = request.blocked_domains[:150]
        filters = {
            "start_date": request.published_after,
            "end_date": request.published_before,
            "language": request.language,
            "country": COUNTRIES.get(request.country or ""),
        }
        body |= {name: str(value) for name, value in filters.items() if value}
        headers = _access(getattr(self, "api_key", ""))
        return HttpCall("POST", f"{self.base_url}/search", json=body, headers=headers)

    def unapplied(self, request: WebSearchRequest) -> tuple[str, ...]:
        return () if request.country in COUNTRIES else ("country",)

    def parse(self, body: Json) -> WebSearchResult:
        reply = structure(body, _Reply)
        sources = (
            WebSearchSource(
                url=hit.url, title=hit.title, snippet=hit.content, published_at=hit.published_date
            )
            for hit in reply.results
        )
        return WebSearchResult(content=reply.answer, sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        return _refusal(reply, getattr(self, "api_key", "")) or super().classify(reply)


@attrs.frozen(kw_only=True)
class TavilySearch(_Tavily):
    id = "tavily"
    key_variable = "TAVILY_API_KEY"
    api_key: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class TavilyKeylessSearch(_Tavily):
    id = "tavily-keyless"
    fallback = True
    shares_settings_with = "tavily"
    note = (
        "The fallback: queries go to Tavily (tavily.com) with no account, within a small daily "
        "allowance. Set TAVILY_API_KEY or another provider's key for more."
    )


@attrs.frozen
class _Extract:
    raw_content: str = ""
    title: str | None = None


@attrs.frozen(kw_only=True)
class TavilyFetch(HttpFetch):
    id = "tavily"
    key_variable = "TAVILY_API_KEY"
    needs_key = False
    api_key: str = attrs.field(default="", repr=False)
    base_url: str = attrs.field(default=_BASE_URL, converter=http_url)

    def build(self, url: str, seconds: float) -> HttpCall:
        body = {"urls": [url], "timeout": max(1, min(int(seconds), _MAX_EXTRACT_SECONDS))}
        return HttpCall(
            "POST", f"{self.base_url}/extract", json=body, headers=_access(self.api_key)
        )

    def parse(self, body: Json) -> HostedPage:
        extract = structure(body["results"][0], _Extract)
        return HostedPage(markdown=extract.raw_content, title=extract.title)

    def page_failure(self, reply: HttpReply) -> str | None:
        for failures in (("failed_results",), ("detail", "failed_results")):
            reason = reply.text_at(*failures, "error")
            if reason or reply.text_at(*failures, "url"):
                return reason
        return None

    def classify(self, reply: HttpReply) -> str | WebError | None:
        return _refusal(reply, self.api_key) or super().classify(reply)


def _access(api_key: str) -> dict[str, str]:
    if api_key:
        return {"authorization": f"Bearer {api_key}"}
    return {"x-tavily-access-mode": "keyless"}


def _refusal(reply: HttpReply, api_key: str) -> str | WebError | None:
    if api_key:
        return "WEB_PROVIDER_NO_CREDIT" if reply.status in _SPENT else None
    # Tavily's own text here urges its reader to pay, which is no instruction for a model.
    remedy = "Set TAVILY_API_KEY or another provider's key"
    if reply.status in (401, 403):
        return WebError(f"Tavily refused a keyless request. {remedy}.", "WEB_PROVIDER_AUTH")
    if reply.status not in (402, 429, *_SPENT):
        return None
    stated = reply.text_at("error", "retry_after_seconds")
    seconds = reply.retry_after or (float(stated) if stated.isdecimal() else None)
    wait = f"in {seconds:.0f} s" if seconds else "later"
    return WebError(
        f"Tavily's keyless allowance is used up for now. {remedy}, or try again {wait}.",
        "WEB_PROVIDER_RATE_LIMITED",
    )


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [TavilySearch, TavilyKeylessSearch]


@hookimpl
def webseam_fetch_providers() -> list[type[HttpFetch]]:
    return [TavilyFetch]
