"""Search and read through Ollama's hosted service, which is not the server on this machine."""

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
    with_site_operators,
)

_BASE_URL = "https://ollama.com"
_MAX_RESULTS = 10


@attrs.frozen
class _Page:
    url: str = ""
    title: str | None = None
    content: str = ""


@attrs.frozen(kw_only=True)
class OllamaSearch(HttpSearch):
    id = "ollama"
    key_variable = "OLLAMA_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default=_BASE_URL, converter=http_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        count = min(request.max_results or _MAX_RESULTS, _MAX_RESULTS)
        # It has no field for domains, and nothing says that it knows `-site:`.
        within = with_site_operators(attrs.evolve(request, blocked_domains=()), bool)
        body = {"query": within if request.sites else request.query, "max_results": count}
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall("POST", f"{self.base_url}/api/web_search", json=body, headers=headers)

    def parse(self, body: Json) -> WebSearchResult:
        sources = (
            WebSearchSource(url=page.url, title=page.title, snippet=page.content)
            for page in structure(body["results"] or [], list[_Page])
        )
        return WebSearchResult(sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        return _spent(reply) or super().classify(reply)


@attrs.frozen(kw_only=True)
class OllamaFetch(HttpFetch):
    id = "ollama"
    key_variable = "OLLAMA_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default=_BASE_URL, converter=http_url)

    def build(self, url: str, seconds: float) -> HttpCall:
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall(
            "POST", f"{self.base_url}/api/web_fetch", json={"url": url}, headers=headers
        )

    def parse(self, body: Json) -> HostedPage:
        page = structure(body, _Page)
        return HostedPage(markdown=page.content, title=page.title)

    def page_failure(self, reply: HttpReply) -> str | None:
        # A wrong base_url is a 404 too, but has no JSON error.
        reason = reply.text_at("error")
        return reason if reason and reply.status == 404 else None

    def classify(self, reply: HttpReply) -> str | WebError | None:
        return _spent(reply) or super().classify(reply)


def _spent(reply: HttpReply) -> WebError | None:
    if reply.status != 200 or not reply.is_empty:
        return None
    return WebError(
        "Ollama sent an empty reply, as it does when the account's usage is spent. Wait until "
        "that resets, or change provider.",
        "WEB_PROVIDER_NO_CREDIT",
    )


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [OllamaSearch]


@hookimpl
def webseam_fetch_providers() -> list[type[HttpFetch]]:
    return [OllamaFetch]
