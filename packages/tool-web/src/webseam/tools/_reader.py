"""From a URL to a converted document, with each download and conversion done once."""

import re
import sys
import time
from typing import assert_never

import attrs

from webseam.web import (
    HtmlBody,
    PdfBody,
    TextBody,
    WebError,
    WebFetchBody,
    WebFetchResult,
    WebService,
)

from ._settings import ToolSettings
from ._sharing import Cache, Flights
from ._wording import visible
from ._workers import Converted, Workers

_FEED_ROOT = re.compile(r"<(rss|feed|rdf:RDF)\b")
_ENTRY_OVERHEAD = 1000
_FIRST_TAGS = re.compile("(?:[^<]*+<){60000}[^<]*+(?=<)")


@attrs.frozen
class Ask:
    """A fetch and all that could change its outcome.

    This is the cache's key, so a page is only ever given to callers whose rules it passed.
    """

    url: str
    providers: tuple[str, ...]
    allowed_domains: tuple[str, ...]
    blocked_domains: tuple[str, ...]


@attrs.frozen(eq=False)
class _Download:
    page: WebFetchResult
    made_at: float = attrs.Factory(time.monotonic)
    documents: dict[bool, Converted] = attrs.Factory(dict)
    """By whether they show the full page."""


class Reader:
    def __init__(self, web: WebService, settings: ToolSettings) -> None:
        self._web = web
        self._seconds = settings.fetch_timeout
        self._workers = Workers(settings.workers, settings.convert_memory, settings.convert_timeout)
        self._cache = Cache[_Download](settings.cache_bytes, settings.cache_seconds)
        self._downloads = Flights[_Download]()
        self._conversions = Flights[Converted]()

    async def read(self, ask: Ask, full: bool) -> tuple[WebFetchResult, Converted]:
        download = self._cache.get(ask) or await self._downloads.share(
            ask, lambda: self._download(ask)
        )
        page = download.page
        if full not in download.documents:
            try:
                download.documents[full] = await self._conversions.share(
                    (download, full), lambda: self.convert(page.body, page.url, full)
                )
            except WebError:
                self._cache.discard(ask)
                raise
            self._remember(ask, download)
        return page, download.documents[full]

    async def convert(
        self, body: WebFetchBody, url: str | None, full: bool, with_text: bool = False
    ) -> Converted:
        match body:
            case PdfBody():
                maybe_feed = False
            case HtmlBody():
                maybe_feed = bool(_FEED_ROOT.search(body.content, 0, 2000))
            case TextBody(media_type="text/markdown" | "text/x-markdown"):
                return Converted(markdown=visible(body.content))
            case TextBody():
                if not (maybe_feed := body.media_type.endswith("xml")):
                    return Converted(markdown=body.content, is_markdown=False)
            case _:
                assert_never(body)
        converted = await self._workers.convert(
            kind=body.kind,
            content=body.content,
            maybe_feed=maybe_feed,
            url=url,
            full=full,
            with_text=with_text,
        )
        return converted or Converted(markdown=str(body.content), is_markdown=False)

    async def aclose(self) -> None:
        await self._workers.aclose()

    async def _download(self, ask: Ask) -> _Download:
        self._workers.warm()
        page = await self._web.fetch(
            ask.url,
            provider=ask.providers,
            allowed_domains=ask.allowed_domains,
            blocked_domains=ask.blocked_domains,
            timeout=self._seconds,
        )
        download = _Download(_tamed(page))
        self._remember(ask, download)
        return download

    def _remember(self, ask: Ask, download: _Download) -> None:
        documents = download.documents.values()
        if download.page.status_code >= 400 or any(d.problem == "bot-challenge" for d in documents):
            self._cache.discard(ask)
            return
        held = {download.page.body.content, *(d.markdown for d in documents), download.page.url}
        held |= {ask.url, *ask.allowed_domains, *ask.blocked_domains}
        size = _ENTRY_OVERHEAD + sum(map(sys.getsizeof, held))
        self._cache.put(ask, download, size, download.made_at)


def _tamed(page: WebFetchResult) -> WebFetchResult:
    """Cut HTML that ran past the size limit still further: a bomb of tags costs 2 kB for each."""
    if page.truncated and isinstance(page.body, HtmlBody):
        start = _FIRST_TAGS.match(page.body.content)
        return attrs.evolve(page, body=HtmlBody(start[0])) if start else page
    return page
