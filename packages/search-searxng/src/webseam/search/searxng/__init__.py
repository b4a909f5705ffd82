"""Search through a SearXNG instance of your own, which needs no key."""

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

__all__ = ["SearxngSearch"]

# SearXNG reads words such as !images, :fr, <3 and !!g as commands. In quotes they stay words.
_COMMAND = re.compile(r"(?<!\S)[!:<]\S*")


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None
    content: str | None = None
    publishedDate: Json = None


@attrs.frozen
class _Reply:
    results: list[_Hit]
    unresponsive_engines: list[Json] = attrs.Factory(list)


@attrs.frozen(kw_only=True)
class SearxngSearch(HttpSearch):
    id = "searxng"
    setup = "Set WEBSEAM_SEARXNG_BASE_URL to the address of your instance."
    base_url: str = attrs.field(default="", converter=http_url, repr=False)  # May hold a password.

    def available(self) -> bool:
        return bool(self.base_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        query = with_site_operators(request, lambda query: len(query) <= 400)
        params = {"q": _COMMAND.sub(r'"\g<0>"', query), "format": "json"}
        return HttpCall("GET", self.base_url.removesuffix("/search") + "/search", params=params)

    def parse(self, body: Json) -> WebSearchResult:
        reply = structure(body, _Reply)
        # When every engine fails, the status is still 200.
        if reply.unresponsive_engines and not reply.results:
            failed = ", ".join(f"{name} ({why})" for name, why, *_ in reply.unresponsive_engines)
            raise WebError(
                f"SearXNG has no results because its engines failed: {failed[:500]}. "
                "Try again later, or enable other engines."
            )
        sources = (
            WebSearchSource(
                url=hit.url, title=hit.title, snippet=hit.content, published_at=hit.publishedDate
            )
            for hit in reply.results
        )
        return WebSearchResult(sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        if reply.status == 403:
            return WebError(
                "SearXNG refused to answer in JSON (HTTP 403), which is off by default. Add json "
                "to search.formats in its settings.yml, and restart it."
            )
        if reply.status == 429:
            return WebError(
                "SearXNG's limiter refused the search (HTTP 429); it allows few JSON requests. "
                "Set server.limiter to false in its settings.yml, or admit this address.",
                "WEB_PROVIDER_RATE_LIMITED",
            )
        return super().classify(reply)


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [SearxngSearch]
