"""Providers that answer from memory and remember what they were asked."""

import asyncio
from collections.abc import Mapping, Sequence

import attrs

from .._types import (
    HtmlBody,
    TextBody,
    WebFetchRequest,
    WebFetchResult,
    WebSearchRequest,
    WebSearchResult,
    WebSearchSource,
)


@attrs.define
class _Fake:
    id: str = "fake"
    usable: bool = attrs.field(default=True, kw_only=True)
    fallback: bool = attrs.field(default=False, kw_only=True)
    delay: float = attrs.field(default=0, kw_only=True)
    error: Exception | None = attrs.field(default=None, kw_only=True)

    def available(self) -> bool:
        return self.usable

    async def _act(self) -> None:
        await asyncio.sleep(self.delay)
        if self.error:
            raise self.error


@attrs.define(kw_only=True)
class FakeSearch(_Fake):
    """Answers every query with `sources` and `content` after `delay` seconds, or raises `error`."""

    sources: Sequence[WebSearchSource] = ()
    content: str | None = None
    requests: list[WebSearchRequest] = attrs.field(init=False, factory=list)

    async def search(self, request: WebSearchRequest) -> WebSearchResult:
        self.requests.append(request)
        await self._act()
        return WebSearchResult(content=self.content, sources=tuple(self.sources))


@attrs.define(kw_only=True)
class FakeFetch(_Fake):
    """Serves `pages`, each HTML or a whole result, by URL. Any other URL is a 404."""

    checks_hops = True  # It follows no redirect.

    pages: Mapping[str, str | WebFetchResult] = attrs.Factory(dict)
    requests: list[WebFetchRequest] = attrs.field(init=False, factory=list)

    async def fetch(self, request: WebFetchRequest) -> WebFetchResult:
        self.requests.append(request)
        await self._act()
        page = self.pages.get(request.url)
        if page is None:
            return WebFetchResult(url=request.url, status_code=404, body=TextBody("Not found"))
        if isinstance(page, str):
            return WebFetchResult(url=request.url, status_code=200, body=HtmlBody(page))
        return page
