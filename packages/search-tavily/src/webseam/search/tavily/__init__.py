"""Search through Tavily, with a key or, as the fallback for new users, without one."""

from abc import abstractmethod

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import HttpCall, HttpReply, HttpSearch, Json, http_url, structure

__all__ = ["TavilyKeylessSearch", "TavilySearch"]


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
    base_url: str = attrs.field(default="https://api.tavily.com", converter=http_url)

    @abstractmethod
    def _access(self) -> dict[str, str]:
        """The header that admits the request."""

    def build(self, request: WebSearchRequest) -> HttpCall:
        count = min(request.max_results or 10, 20)
        body = {"query": request.query, "max_results": count, "include_published_date": True}
        if 0 < len(request.allowed_domains) <= 300:
            body["include_domains"] = request.allowed_domains
        if request.blocked_domains:
            body["exclude_domains"] = request.blocked_domains[:150]
        return HttpCall("POST", f"{self.base_url}/search", json=body, headers=self._access())

    def parse(self, body: Json) -> WebSearchResult:
        reply = structure(body, _Reply)
        sources = (
            WebSearchSource(
                url=hit.url, title=hit.title, snippet=hit.content, published_at=hit.published_date
            )
            for hit in reply.results
        )
        return WebSearchResult(content=reply.answer, sources=tuple(sources))


@attrs.frozen(kw_only=True)
class TavilySearch(_Tavily):
    id = "tavily"
    key_variable = "TAVILY_API_KEY"
    api_key: str = attrs.field(repr=False)

    def _access(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.api_key}"}

    def classify(self, reply: HttpReply) -> str | WebError | None:
        # 432 is the limit of the plan or key, and 433 that of paying as you go.
        return "WEB_PROVIDER_NO_CREDIT" if reply.status in (432, 433) else super().classify(reply)


@attrs.frozen(kw_only=True)
class TavilyKeylessSearch(_Tavily):
    id = "tavily-keyless"
    fallback = True
    shares_settings_with = "tavily"
    note = (
        "The fallback: queries go to Tavily (tavily.com) with no account, within a small daily "
        "allowance. Set TAVILY_API_KEY or another provider's key for more."
    )

    def _access(self) -> dict[str, str]:
        return {"x-tavily-access-mode": "keyless"}

    def classify(self, reply: HttpReply) -> str | WebError | None:
        # Tavily's own text here urges its reader to pay, which is no instruction for a model.
        if reply.status not in (401, 402, 403, 429, 432, 433):
            return super().classify(reply)
        remedy = "Set TAVILY_API_KEY or another provider's key"
        if reply.status in (401, 403):
            return WebError(f"Tavily refused a keyless search. {remedy}.", "WEB_PROVIDER_AUTH")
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
