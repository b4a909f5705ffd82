"""Search and read the handbook of Acme, an invented vendor."""

import attrs

from webseam import web
from webseam.web.http import HttpCall, HttpClient, HttpSearch, Json, http_url


@attrs.frozen(kw_only=True)
class Acme(HttpSearch):
    id = "acme"
    key_variable = "ACME_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.acme.example", converter=http_url)
    shelf: str = "public"

    def _get(self, path: str, **params: str) -> HttpCall:
        params["shelf"] = self.shelf
        return HttpCall("GET", self.base_url + path, params=params, headers={"x-key": self.api_key})

    def build(self, request: web.WebSearchRequest) -> HttpCall:
        return self._get("/search", q=request.query)

    def parse(self, body: Json) -> web.WebSearchResult:
        sources = (web.WebSearchSource(url=h["link"], title=h.get("name")) for h in body["hits"])
        return web.WebSearchResult(sources=tuple(sources))

    async def fetch(self, request: web.WebFetchRequest) -> web.WebFetchResult:
        async with HttpClient() as http, http.open(self._get("/page", url=request.url)) as reply:
            data, cut = await reply.read(1_000_000)
        if reply.status == 423:
            raise web.WebError("That page is locked. Ask its owner to share it.", "ACME_LOCKED")
        body = web.HtmlBody(data.decode(errors="replace"))
        return web.WebFetchResult(
            url=request.url, status_code=reply.status, body=body, truncated=cut
        )


@web.hookimpl
def webseam_search_providers() -> list[type[Acme]]:
    return [Acme]


@web.hookimpl
def webseam_fetch_providers() -> list[type[Acme]]:
    return [Acme]
