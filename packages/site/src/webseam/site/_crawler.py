"""`Crawler`: map, crawl, save or index a site."""

import asyncio
import os
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import attrs

from webseam.read import WebPage, WebReader
from webseam.web import Settings, WebError
from webseam.web._runtime.wrapping import WrapTransport
from webseam.web._settings.digest import digest_of

from ._crawling.crawl import Crawl
from ._crawling.crew import Crew, EndedElsewhere
from ._crawling.frontier import Frontier
from ._crawling.memory import Memory
from ._crawling.past import Past
from ._crawling.polite import PoliteClient
from ._crawling.report import CrawlReport
from ._files.indexing import FolderRun
from ._files.opening import is_file_address, path_of
from ._index.catalogue import IndexedSite, SiteIndex, site_at, start_of
from ._index.database import Index
from ._index.places import index_at
from ._index.temporary import temporary_database
from ._index.vectors import IndexVectors
from ._index.writing import SiteWriter, crawling, writing
from ._keeping.folder import Folder
from ._keeping.held import HeldPages
from ._keeping.losses import RunRefused
from ._keeping.mirror_memory import memory_of
from ._keeping.refresh import Refresh
from ._patterns import Patterns
from ._ranking.embedding import embed
from ._scope import Scope
from ._settings import Identity, SiteSettings
from ._setup import Setup, checked_name


class Crawler:
    """Reads the pages under a URL through a `WebReader`, which is closed with it.

    Each method fills in `report` as it goes, and raises `WebError` if no page can be read.
    """

    def __init__(self, reader: WebReader, settings: Settings | None = None) -> None:
        self.reader = reader
        self._settings = settings.table("site", SiteSettings) if settings else SiteSettings()
        self._identity = settings.table("local", Identity, partial=True) if settings else Identity()
        self._own_files = [self._settings.file, *([settings.path] if settings else [])]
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
        with temporary_database() as database, memory_of(root, scope.url) as memory:
            files = Folder(root, scope, memory)
            past = Past(memory, files, self._reader_name, starts_afresh=force)
            crawl = self._crawl(scope, Frontier(database, 0), past, Crew(), max_pages, report)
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
        if is_file_address(start) and not path_of(start).is_dir():
            raise _no_folder(start)
        known = SiteIndex(self._settings.file, url=self._settings.url).find(start)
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
        return await self._index(site, setup, name, report or CrawlReport(), force)

    async def refresh(
        self, site: IndexedSite, *, report: CrawlReport | None = None, force: bool = False
    ) -> CrawlReport:
        """Index one of `SiteIndex.sites` again, as it was set up."""
        if is_file_address(site.url) and not path_of(site.url).is_dir():
            raise _no_folder(site.url)
        return await self._index(site.url, site.setup, None, report or CrawlReport(), force)

    async def embed(self, *, report: CrawlReport | None = None) -> CrawlReport:
        """Add the vectors that the index lacks, from its own text, if the models are there.

        `index` and `refresh` end with this. If the models fail, the report's notes say so.
        """
        report = report or CrawlReport()
        with self._place.opened() as database:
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
            crawl = self._crawl(
                scope, Frontier(database, 0), past, Crew(), max_pages, report, skims
            )
            async with aclosing(crawl.pages()) as pages:
                async for page in pages:
                    yield page

    async def _index(
        self, url: str, setup: Setup, name: str | None, report: CrawlReport, force: bool
    ) -> CrawlReport:
        if is_file_address(url):
            with writing(self._place, url) as site, _setting_up(site, name):
                await self._index_folder(site, setup, report, force)
            return await self.embed(report=report)
        async with crawling(self._place, url, self._settings.max_seconds) as site:
            limits = attrs.evolve(self._limits(setup.max_pages), path=None, url=None)
            terms = digest_of([setup.start, setup.include, setup.exclude, limits, force])
            has_joined = site.crew.join(site.memory, site.frontier, terms)
            try:
                with _setting_up(site, name, has_joined):
                    await self._index_site(site, setup, report, force, has_joined)
            except EndedElsewhere as end:
                report.stopped = end.stopped
                report.notes.append("Another run has finished the crawl; see its summary too.")
                if end.refusal:
                    raise RunRefused(end.refusal, "WEB_SITE_CHANGED") from None
                return report
        return await self.embed(report=report)

    async def _index_site(
        self, site: SiteWriter, setup: Setup, report: CrawlReport, force: bool, has_joined: bool
    ) -> None:
        scope = Scope.of(setup.start, Patterns(setup.include, setup.exclude))
        past = Past(site.memory, site, self._reader_name, starts_afresh=force)
        crawl = self._crawl(scope, site.frontier, past, site.crew, setup.max_pages, report)
        refresh = Refresh(crawl, site, site.held, force=force)
        if not has_joined:
            has_same_patterns = scope.patterns == Patterns(site.setup.include, site.setup.exclude)
            if site.can_resume and has_same_patterns and not await refresh.is_suspect():
                site.frontier.reopen()
            else:
                site.begin_run()
            site.set_up(setup)
        await refresh.run()
        site.crew.end(stopped=report.stopped)
        if (others := site.crew.progress.read - report.read - report.resumed) > 0:
            report.notes.append(f"Pages that other runs have read: {others:,}.")
        if crawl.is_over:
            site.end_run(was_taken=True)
        if scope.parent and crawl.scope.url == scope.parent.url:
            site.move_to(crawl.scope.url)

    async def _index_folder(
        self, site: SiteWriter, setup: Setup, report: CrawlReport, force: bool
    ) -> None:
        run = FolderRun(
            url=setup.start,
            patterns=Patterns(setup.include, setup.exclude),
            own_files=[file.resolve() for file in self._own_files],
            reader=self.reader,
            reader_name=self._reader_name,
            shelf=site,
            stored=set(site.urls()),
            memory=site.memory,
            limits=self._limits(setup.max_pages),
            report=report,
            force=force,
        )
        site.begin_run()
        site.set_up(setup)
        await run.run()
        site.end_run(was_taken=True)

    def _crawl(
        self,
        scope: Scope,
        frontier: Frontier,
        past: Past,
        crew: Crew,
        max_pages: int | None,
        report: CrawlReport | None,
        skims: bool = False,
    ) -> Crawl:
        limits = self._limits(max_pages)
        client = PoliteClient(self.reader, self._identity.user_agent, limits, past, crew, skims)
        return Crawl(scope, client, frontier, past, crew, limits, report or CrawlReport())

    def _limits(self, max_pages: int | None) -> SiteSettings:
        if max_pages is None:
            return self._settings
        if max_pages < 1:
            raise WebError("max_pages must be at least 1.", "WEB_INVALID_ARGUMENTS")
        return attrs.evolve(self._settings, max_pages=max_pages)

    @property
    def _place(self) -> Index:
        return index_at(self._settings.file, self._settings.url)

    @property
    def _reader_name(self) -> str:
        """It changes with all that could make another page of the same download."""
        choices = [
            self._settings.heed_robots_tags,
            self._identity.user_agent,
            self.reader._settings,
        ]
        return digest_of([version("webseam-extract"), *map(repr, choices)])[:16]


@contextmanager
def _setting_up(site: SiteWriter, name: str | None, has_joined: bool = False) -> Iterator[None]:
    """Name the site, and give it back its setup if the run fails."""
    progress = site.crew.progress
    progress.earlier_setup = progress.earlier_setup or site.setup.to_json()
    if name is not None:
        site.rename(checked_name(name))
    try:
        yield
    except WebError as error:
        if isinstance(error, RunRefused) or not has_joined:
            site.set_up(Setup.from_json(progress.earlier_setup, site.setup.start))
        if isinstance(error, RunRefused):
            site.crew.end(refusal=error.message)
            site.end_run(was_taken=False)
        raise


def _no_folder(url: str) -> WebError:
    return WebError(
        f"There is no folder {path_of(url)}. Give a folder, or a URL that starts with https://.",
        "WEB_INVALID_ARGUMENTS",
    )
