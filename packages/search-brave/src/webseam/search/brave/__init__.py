"""Search through Brave, keeping to the rate that the key's plan allows."""

import re
from collections.abc import Iterator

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

_CODES = {
    "SUBSCRIPTION_TOKEN_INVALID": "WEB_PROVIDER_AUTH",
    "OPTION_NOT_IN_PLAN": "WEB_PROVIDER_AUTH",
    "QUOTA_LIMITED": "WEB_PROVIDER_NO_CREDIT",
    "USAGE_LIMIT_EXCEEDED": "WEB_PROVIDER_NO_CREDIT",
    "CREDIT_EXHAUSTED": "WEB_PROVIDER_NO_CREDIT",
}
# Brave fails the whole search for a country or a language that it does not list.
_COUNTRIES = """
    AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE
    TR TW US ZA
"""
_LANGUAGES = """
    ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl
    ro ru sk sl sr sv ta te th tr uk vi
"""
_OWN_SPELLINGS = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
_VARIANTS = {("pt", "PT"): "pt-pt", ("zh", "HK"): "zh-hant", ("zh", "TW"): "zh-hant"}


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
    search_filters = ("published_after", "published_before", "language", "country")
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
            "country": _country(request) or "ALL",  # Left out, it would be US.
        }
        if language := _language(request):
            params["search_lang"] = language
        if days := date_range(request):
            params["freshness"] = f"{days[0]}to{days[1]}"
        headers = {"x-subscription-token": self.api_key, "accept": "application/json"}
        return HttpCall("GET", f"{self.base_url}/res/v1/web/search", params=params, headers=headers)

    def unapplied(self, request: WebSearchRequest) -> Iterator[str]:
        if not _language(request):
            yield "language"
        if not _country(request):
            yield "country"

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


def _country(request: WebSearchRequest) -> str | None:
    return request.country if request.country in _COUNTRIES.split() else None


def _language(request: WebSearchRequest) -> str | None:
    language, country = request.language or "", request.country or ""
    if language in _LANGUAGES.split():
        return language
    return _VARIANTS.get((language, country)) or _OWN_SPELLINGS.get(language)


def _limits(reply: HttpReply, name: str) -> list[int]:
    """One of Brave's rate headers: a number for the second, then one for the month."""
    return [int(n) for n in re.findall("[0-9]{1,12}", reply.headers.get(f"x-ratelimit-{name}", ""))]


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [BraveSearch]
