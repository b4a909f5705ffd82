"""`Crawler`: map, crawl, save or index a site."""

import asyncio
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import Any, Self

import attrs

from webseam.read import WebPage, WebReader
from webseam.web import Settings, WebError
from webseam.web._runtime.wrapping import WrapTransport

from ._crawling.crawl import Crawl
from ._crawling.frontier import Frontier, temporary_database
from ._crawling.polite import PoliteClient
from ._crawling.report import CrawlReport
from ._index.writing import writing
from ._keeping.folder import Folder
from ._keeping.held import HeldPages
from ._keeping.refresh import Refresh, RunRefused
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
    def load(
        cls,
        config: str | os.PathLike[str] | None = None,
        *,
        wrap_transport: WrapTransport | None = None,
        **overrides: Any,
    ) -> Self:
        """Use the user's settings, with a reader that suits a crawl; see `WebService.load`.

        The reader keeps no pages, as none is asked for twice, and obeys robots.txt on redirects.
        """
        overrides["tools"] = {**(overrides.get("tools") or {}), "cache_bytes": 0}
        overrides["local"] = {**(overrides.get("local") or {}), "respect_robots": True}
        settings = Settings.load(config, **overrides)
        return cls(WebReader.from_settings(settings, wrap_transport=wrap_transport), settings)

    async def crawl(
        self, url: str, *, max_pages: int | None = None, report: CrawlReport | None = None
    ) -> AsyncGenerator[WebPage, None]:
        """Yield each page under `url` once, as it is ready."""
        with temporary_database() as database:
            crawl = self._crawl(url, Frontier(database, 0), max_pages, report or CrawlReport())
            async with aclosing(crawl.pages()) as pages:
                async for page in pages:
                    yield page

    async def map(
        self, url: str, *, max_pages: int | None = None, report: CrawlReport | None = None
    ) -> AsyncGenerator[str, None]:
        """Yield the address of each page that `crawl` would give, which takes reading them."""
        async with aclosing(self.crawl(url, max_pages=max_pages, report=report)) as pages:
            async for page in pages:
                yield page.url

    async def index(
        self,
        url: str,
        *,
        max_pages: int | None = None,
        report: CrawlReport | None = None,
        force: bool = False,
    ) -> CrawlReport:
        """Add the site to the index, or refresh it there, going on from a run that was cut off.

        Without `force`, a run that would lose much of the site raises `WEB_SITE_CHANGED`.
        """
        with writing(self._settings.file, Scope.of(url).url) as site:
            crawl = self._crawl(url, site.frontier, max_pages, report or CrawlReport())
            refresh = Refresh(crawl, site, site.held, force=force)
            if site.can_resume and not await refresh.is_suspect():
                site.frontier.reopen()
            else:
                site.begin_run()
            try:
                await refresh.run()
            except RunRefused:
                site.end_run(was_taken=False)
                raise
            if crawl.is_over:
                site.end_run(was_taken=True)
        return crawl.report

    async def save(
        self,
        url: str,
        folder: str | os.PathLike[str],
        *,
        max_pages: int | None = None,
        report: CrawlReport | None = None,
        force: bool = False,
    ) -> CrawlReport:
        """Write a Markdown file for each page, or refresh those files. `force` is as in `index`."""
        with temporary_database() as database:
            crawl = self._crawl(url, Frontier(database, 0), max_pages, report or CrawlReport())
            files = Folder(Path(folder), Scope.of(url))
            refresh = Refresh(crawl, files, HeldPages(database, 0), force=force)
            try:
                await refresh.run()
            except asyncio.CancelledError:
                await refresh.store_new_pages()
                raise
            except OSError as error:
                raise WebError(
                    f"Pages cannot be written to {folder}: {error.strerror}. Use another folder.",
                    "WEB_INVALID_ARGUMENTS",
                ) from None
        return crawl.report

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
