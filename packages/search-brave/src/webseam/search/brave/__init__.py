"""Search through Brave, keeping to the rate that the key's plan allows."""

import re

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import (
    HttpCall,
    HttpReply,
    HttpSearch,
    Json,
    http_url,
    structure,
    with_site_operators,
)

__all__ = ["BraveSearch"]

_CODES = {
    **dict.fromkeys(("SUBSCRIPTION_TOKEN_INVALID", "OPTION_NOT_IN_PLAN"), "WEB_PROVIDER_AUTH"),
    **dict.fromkeys(
        ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED", "CREDIT_EXHAUSTED"), "WEB_PROVIDER_NO_CREDIT"
    ),
}


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None
    description: str | None = None
    page_age: Json = None


@attrs.frozen(kw_only=True)
class BraveSearch(HttpSearch):
    id = "brave"
    key_variable = ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY")
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.search.brave.com", converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        if not _fits(request.query):
            raise WebError(
                "The query is too long: brave accepts 400 characters and 50 words. "
                "Shorten it to a few key words.",
                "WEB_QUERY_TOO_LONG",
            )
        params: Json = {
            "q": with_site_operators(request, _fits, exclude="NOT "),
            "count": min(request.max_results or 20, 20),
            "result_filter": "web",
            "text_decorations": "false",
        }
        headers = {"x-subscription-token": self.api_key, "accept": "application/json"}
        return HttpCall("GET", f"{self.base_url}/res/v1/web/search", params=params, headers=headers)

    def parse(self, body: Json) -> WebSearchResult:
        hits = (body.get("web") or {}).get("results") or []  # With no results, `web` is missing.
        sources = (
            WebSearchSource(
                url=hit.url, title=hit.title, snippet=hit.description, published_at=hit.page_age
            )
            for hit in structure(hits, list[_Hit])
        )
        return WebSearchResult(sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        # A monthly limit of 0 means no limit, and then the remainder is 0 as well.
        monthly, left = _limits(reply, "limit")[1:], _limits(reply, "remaining")[1:]
        if reply.status == 429 and any(monthly) and left == [0]:
            return "WEB_PROVIDER_NO_CREDIT"
        return _CODES.get(reply.text_at("error", "code")) or super().classify(reply)

    def spacing(self, reply: HttpReply) -> float | None:
        per_second = next(iter(_limits(reply, "limit")), 1 if reply.status == 429 else 0)
        return 1.1 / per_second if per_second else None  # A tenth to spare for uneven delays.


def _fits(query: str) -> bool:
    return len(query) <= 400 and len(query.split()) <= 50


def _limits(reply: HttpReply, name: str) -> list[int]:
    """One of Brave's rate headers: a number for the second, then one for the month."""
    return [int(n) for n in re.findall("[0-9]{1,12}", reply.headers.get(f"x-ratelimit-{name}", ""))]


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [BraveSearch]
