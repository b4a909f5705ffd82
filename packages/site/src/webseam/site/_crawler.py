"""`Crawler`: map, crawl or index a site."""

import asyncio
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Self

import attrs

from webseam.read import WebPage, WebReader
from webseam.web import Settings, WebError

from ._crawling.crawl import Crawl
from ._crawling.frontier import Frontier, temporary_frontier
from ._crawling.polite import PoliteClient
from ._crawling.report import CrawlReport
from ._index.database import opened
from ._index.sections import sections_of
from ._index.writing import Refresh
from ._scope import Scope
from ._settings import Identity, SiteSettings


class Crawler:
    """Reads the pages under a URL through a `WebReader`, which is closed with it.

    Each method fills in `report` as it goes, and raises `WebError` if no page can be read.
    """

    def __init__(self, reader: WebReader, settings: Settings | None = None) -> None:
        self.reader = reader
        self._settings = settings.table("site", SiteSettings) if settings else SiteSettings()
        self._identity = settings.table("local", Identity, partial=True) if settings else Identity()

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """Use the user's settings, with a reader that suits a crawl; see `Settings.load`.

        It keeps no pages, which would be stale in a refresh, and obeys robots.txt on redirects too.
        """
        overrides["tools"] = {**(overrides.get("tools") or {}), "cache_bytes": 0}
        overrides["local"] = {**(overrides.get("local") or {}), "respect_robots": True}
        settings = Settings.load(config, **overrides)
        return cls(WebReader.from_settings(settings), settings)

    async def crawl(
        self, url: str, *, max_pages: int | None = None, report: CrawlReport | None = None
    ) -> AsyncGenerator[WebPage, None]:
        """Each page under `url` once, as it is ready."""
        with temporary_frontier() as frontier:
            crawl = self._crawl(url, frontier, max_pages, report or CrawlReport())
            async with aclosing(crawl.pages()) as pages:
                async for page in pages:
                    yield page

    async def map(
        self, url: str, *, max_pages: int | None = None, report: CrawlReport | None = None
    ) -> AsyncGenerator[str, None]:
        """The address of each page that `crawl` would give. Finding them takes reading them."""
        async with aclosing(self.crawl(url, max_pages=max_pages, report=report)) as pages:
            async for page in pages:
                yield page.url

    async def index(
        self, url: str, *, max_pages: int | None = None, report: CrawlReport | None = None
    ) -> CrawlReport:
        """Add the site to the index, or refresh it there, going on from a run that was cut off."""
        report, site = report or CrawlReport(), Scope.of(url).url
        with opened(self._settings.file, create=True) as database, Refresh(database, site) as run:
            crawl = self._crawl(url, run.frontier, max_pages, report)
            async with aclosing(crawl.pages(run.known())) as pages:
                async for page in pages:
                    if not run.keeps(page):
                        run.store(page, await asyncio.to_thread(sections_of, page))
            if crawl.is_over:
                report.removed = run.finish(is_complete=report.stopped is None)
        return report

    async def aclose(self) -> None:
        await self.reader.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _crawl(
        self, url: str, frontier: Frontier, max_pages: int | None, report: CrawlReport
    ) -> Crawl:
        limits = self._settings
        if max_pages is not None:
            if max_pages < 1:
                raise WebError("max_pages must be at least 1.", "WEB_INVALID_ARGUMENTS")
            limits = attrs.evolve(limits, max_pages=max_pages)
        return Crawl(
            url, PoliteClient(self.reader, self._identity.user_agent), frontier, limits, report
        )
