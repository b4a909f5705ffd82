"""Search through Bocha, which serves mainland China."""

from datetime import datetime, timedelta, timezone

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import HttpCall, HttpReply, HttpSearch, Json, date_range, http_url, structure

_BEIJING = timezone(timedelta(hours=8))
_MAX_RESULTS = 50
_MAX_DOMAINS = 20
_REFUSALS = {
    "401": "WEB_PROVIDER_AUTH",
    "403": "WEB_PROVIDER_NO_CREDIT",
    "429": "WEB_PROVIDER_RATE_LIMITED",
}


@attrs.frozen
class _Hit:
    url: str = ""
    name: str | None = None
    summary: str | None = None
    snippet: str | None = None
    datePublished: str = ""
    dateLastCrawled: str = ""

    @property
    def published_at(self) -> str:
        # Despite its name the second is the same date, in Beijing's time with a false `Z`.
        return self.datePublished or self.dateLastCrawled.replace("Z", "+08:00")


@attrs.frozen
class _Pages:
    value: list[_Hit] = attrs.Factory(list)


@attrs.frozen
class _Data:
    webPages: _Pages = attrs.Factory(_Pages)


@attrs.frozen(kw_only=True)
class BochaSearch(HttpSearch):
    id = "bocha"
    key_variable = "BOCHA_API_KEY"
    search_filters = ("published_after", "published_before")
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.bochaai.com", converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        count = min(request.max_results or 10, _MAX_RESULTS)
        body = {"query": request.query, "count": count, "summary": True}
        if days := date_range(request):
            # For a third of each day, Beijing's date is ahead of the one in UTC.
            last = request.published_before or max(days[1], datetime.now(_BEIJING).date())
            body["freshness"] = f"{days[0]}..{last}"
        if 0 < len(request.allowed_domains) <= _MAX_DOMAINS:  # A part would hide the rest.
            body["include"] = "|".join(request.allowed_domains)
        if request.blocked_domains:
            body["exclude"] = "|".join(request.blocked_domains[:_MAX_DOMAINS])
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall("POST", f"{self.base_url}/v1/web-search", json=body, headers=headers)

    def parse(self, body: Json) -> WebSearchResult:
        sources = (
            WebSearchSource(
                url=hit.url,
                title=hit.name,
                snippet=hit.summary or hit.snippet,
                published_at=hit.published_at,
            )
            for hit in structure(body["data"], _Data).webPages.value
        )
        return WebSearchResult(sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        # The body's code can tell of a refusal whose status is 200.
        code = reply.text_at("code")
        if code in ("", "200"):
            return super().classify(reply)
        return _REFUSALS.get(code) or super().classify(reply) or "WEB_PROVIDER_ERROR"


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [BochaSearch]
