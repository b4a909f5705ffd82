"""`Crawler`: map, crawl, save or index a site."""

import asyncio
import os
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from pathlib import Path
from typing import Any, Self

from webseam.read import WebPage, WebReader
from webseam.web import Settings, WebError
from webseam.web._runtime.wrapping import WrapTransport

from ._crawling.crew import Crew
from ._crawling.frontier import Frontier
from ._crawling.memory import Memory
from ._crawling.past import Past
from ._crawling.report import CrawlReport
from ._files.opening import is_file_address, path_of
from ._index.catalogue import IndexedSite, SiteIndex, site_at, start_of
from ._index.temporary import temporary_database
from ._index.vectors import IndexVectors
from ._index_run import IndexRun
from ._keeping.folder import Folder
from ._keeping.held import HeldPages
from ._keeping.mirror_memory import memory_of
from ._keeping.refresh import Refresh
from ._means import Means
from ._patterns import Patterns
from ._ranking.embedding import embed
from ._scope import Scope
from ._setup import Setup


class Crawler:
    """Reads the pages under a URL through a `WebReader`, which is closed with it.

    Each method fills in `report` as it goes, and raises `WebError` if no page can be read.
    """

    def __init__(self, reader: WebReader, settings: Settings | None = None) -> None:
        self.reader = reader
        self._means = Means.of(reader, settings)
        # A site remembers this, but not a setting of the file, which its owner may turn off again.
        self._was_told_to_allow_private = False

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
        crawler = cls(WebReader.from_settings(settings, wrap_transport=wrap_transport), settings)
        crawler._was_told_to_allow_private = overrides["local"].get("allow_private") is True
        return crawler

    async def crawl(
        self,
        url: str,
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        max_pages: int | None = None,
        report: CrawlReport | None = None,
    ) -> AsyncGenerator[WebPage, None]:
        """Yield each page under `url` once, as it is ready."""
        scope = Scope.of(url, Patterns(include, exclude))
        async with aclosing(self._pages(scope, max_pages, report, skims=False)) as pages:
            async for page in pages:
                yield page

    async def map(
        self,
        url: str,
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        max_pages: int | None = None,
        report: CrawlReport | None = None,
    ) -> AsyncGenerator[str, None]:
        """Yield the address of each page. A page is requested only if its links are needed."""
        scope = Scope.of(url, Patterns(include, exclude))
        async with aclosing(self._pages(scope, max_pages, report, skims=True)) as pages:
            async for page in pages:
                yield page.url

    async def save(
        self,
        url: str,
        folder: str | os.PathLike[str],
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        max_pages: int | None = None,
        report: CrawlReport | None = None,
        force: bool = False,
    ) -> CrawlReport:
        """Mirror the site in a folder, with a Markdown file a page. `force` is as in `index`."""
        scope, root = Scope.of(url, Patterns(include, exclude)), Path(folder)
        report = report or CrawlReport()
        with temporary_database() as database, memory_of(root, scope.url) as memory:
            files = Folder(root, scope, report.notes)
            past = Past(memory, files, self._means.reader_name, starts_afresh=force)
            crawl = self._means.crawl(scope, Frontier(database, 0), past, Crew(), max_pages, report)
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
        return report

    async def index(
        self,
        url: str | os.PathLike[str],
        *,
        name: str | None = None,
        include: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        max_pages: int | None = None,
        report: CrawlReport | None = None,
        force: bool = False,
    ) -> CrawlReport:
        """Add a site or a folder to the index, or refresh it, going on from a run that was cut off.

        The name and the patterns stay as they were, unless they are given. Without `force`, a run
        that would lose much of the site raises `WEB_SITE_CHANGED`.
        """
        start = start_of(url)
        known = SiteIndex(self._means.settings.file, url=self._means.settings.url).find(start)
        earlier = known.setup if known else Setup(start=start)
        patterns = Patterns(
            earlier.include if include is None else include,
            earlier.exclude if exclude is None else exclude,
        )
        setup = Setup(
            start=start,
            include=patterns.include,
            exclude=patterns.exclude,
            max_pages=max_pages,
            allow_private=self._was_told_to_allow_private,
        )
        site = known.url if known else site_at(start)
        return await self._index(site, setup, name, report, force)

    async def refresh(
        self, site: IndexedSite, *, report: CrawlReport | None = None, force: bool = False
    ) -> CrawlReport:
        """Index one of `SiteIndex.sites` again, as it was set up."""
        return await self._index(site.url, site.setup, None, report, force)

    async def embed(self, *, report: CrawlReport | None = None) -> CrawlReport:
        """Add the vectors that the index lacks, from its own text, if the models are there.

        `index` and `refresh` end with this. If the models fail, the report's notes say so.
        """
        report = report or CrawlReport()
        with self._means.index.opened() as database:
            await embed(IndexVectors(database), self.reader._ranker, report)
        return report

    async def aclose(self) -> None:
        await self.reader.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _pages(
        self, scope: Scope, max_pages: int | None, report: CrawlReport | None, *, skims: bool
    ) -> AsyncGenerator[WebPage, None]:
        with temporary_database() as database:
            past = Past(Memory(database, 0))
            crawl = self._means.crawl(
                scope, Frontier(database, 0), past, Crew(), max_pages, report, skims
            )
            async with aclosing(crawl.pages()) as pages:
                async for page in pages:
                    yield page

    async def _index(
        self, url: str, setup: Setup, name: str | None, report: CrawlReport | None, force: bool
    ) -> CrawlReport:
        if is_file_address(url) and not path_of(url).is_dir():
            raise WebError(
                f"There is no folder {path_of(url)}. Give a folder, or a URL that starts with "
                "https://.",
                "WEB_INVALID_ARGUMENTS",
            )
        run = IndexRun(self._means, setup, name, report or CrawlReport(), force)
        return await self.embed(report=run.report) if await run.write(url) else run.report
