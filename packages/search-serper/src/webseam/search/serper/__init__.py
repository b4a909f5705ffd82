"""Search through Serper, which returns Google's results."""

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import (
    HttpCall,
    HttpReply,
    HttpSearch,
    Json,
    date_range,
    http_url,
    structure,
    with_site_operators,
)

_MAX_RESULTS = 10  # A free account is refused a query with operators if it asks for more.
_MAX_WORDS = 32  # Google ignores the rest.


@attrs.frozen
class _Hit:
    link: str = ""
    title: str | None = None
    snippet: str | None = None
    date: Json = None


@attrs.frozen
class _Reply:
    organic: list[_Hit] = attrs.Factory(list)


@attrs.frozen(kw_only=True)
class SerperSearch(HttpSearch):
    id = "serper"
    key_variable = "SERPER_API_KEY"
    search_filters = ("published_after", "published_before", "language", "country")
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://google.serper.dev", converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        body = {
            "q": with_site_operators(request, lambda query: len(query.split()) <= _MAX_WORDS),
            "num": min(request.max_results or _MAX_RESULTS, _MAX_RESULTS),
        }
        if days := date_range(request):
            body["tbs"] = f"cdr:1,cd_min:{days[0]:%m/%d/%Y},cd_max:{days[1]:%m/%d/%Y}"
        if request.language:
            body["hl"] = _as_google_spells(request.language, request.country)
        if request.country:
            body["gl"] = request.country.lower()
        headers = {"x-api-key": self.api_key}
        return HttpCall("POST", f"{self.base_url}/search", json=body, headers=headers)

    def parse(self, body: Json) -> WebSearchResult:
        sources = (
            WebSearchSource(url=h.link, title=h.title, snippet=h.snippet, published_at=h.date)
            for h in structure(body, _Reply).organic
        )
        return WebSearchResult(sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        # An empty account is a 400 that has no code.
        if reply.status == 400 and "not enough credits" in reply.text_at("message").lower():
            return "WEB_PROVIDER_NO_CREDIT"
        return super().classify(reply)


def _as_google_spells(language: str, country: str | None) -> str:
    if language == "zh":
        return "zh-tw" if country in ("HK", "TW") else "zh-cn"
    return "iw" if language == "he" else language


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [SerperSearch]
