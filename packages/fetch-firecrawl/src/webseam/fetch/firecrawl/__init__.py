"""Read pages through Firecrawl, with a key or without."""

import attrs

from webseam.web import hookimpl
from webseam.web.http import HostedPage, HttpCall, HttpFetch, HttpReply, Json, http_url, structure

_CACHED = "This is a copy from Firecrawl's cache, and the page may have changed since."


@attrs.frozen
class _Metadata:
    title: Json = None  # A list, if the page has several.
    url: Json = None
    statusCode: int = 200
    publishedTime: Json = None
    cacheState: Json = None


@attrs.frozen
class _Data:
    markdown: str = ""
    metadata: _Metadata = attrs.Factory(_Metadata)


@attrs.frozen(kw_only=True)
class FirecrawlFetch(HttpFetch):
    id = "firecrawl"
    key_variable = "FIRECRAWL_API_KEY"
    needs_key = False
    api_key: str = attrs.field(default="", repr=False)
    base_url: str = attrs.field(default="https://api.firecrawl.dev", converter=http_url)

    def build(self, url: str, seconds: float) -> HttpCall:
        body = {
            "url": url,
            "formats": ["markdown"],
            "timeout": max(1, int(seconds)) * 1000,
            "skipTlsVerification": False,  # Its server's default has been true.
        }
        headers = {"authorization": f"Bearer {self.api_key}"} if self.api_key else {}
        return HttpCall("POST", f"{self.base_url}/v2/scrape", json=body, headers=headers)

    def parse(self, body: Json) -> HostedPage:
        data = structure(body["data"], _Data)
        return HostedPage(
            markdown=data.markdown,
            title=_first_text(data.metadata.title),
            url=_first_text(data.metadata.url),
            status_code=data.metadata.statusCode,
            published_at=_first_text(data.metadata.publishedTime),
            notice=_CACHED if data.metadata.cacheState == "hit" else None,
        )

    def with_max_age(self, call: HttpCall, seconds: float) -> HttpCall:
        return attrs.evolve(call, json={**call.json, "maxAge": int(seconds * 1000)})

    def page_failure(self, reply: HttpReply) -> str | None:
        # A 403 is a site that Firecrawl does not serve, and never a bad key.
        is_about_the_page = reply.status == 403 or reply.text_at("code").startswith("SCRAPE_")
        return reply.text_at("error") if is_about_the_page else None


def _first_text(value: Json) -> str | None:
    values = value if isinstance(value, list) else [value]
    return next((each for each in values if isinstance(each, str)), None)


@hookimpl
def webseam_fetch_providers() -> list[type[HttpFetch]]:
    return [FirecrawlFetch]
