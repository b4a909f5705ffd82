"""One run of `index`: it holds a site, and then begins, resumes or joins the work on it."""

from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from webseam.web import WebError
from webseam.web._settings.digest import digest_of

from ._crawling.crew import EndedElsewhere
from ._crawling.past import Past
from ._crawling.report import CrawlReport
from ._files.indexing import FolderRun
from ._files.opening import is_file_address
from ._index.writing import SiteWriter, crawling, writing
from ._keeping.losses import RunRefused
from ._keeping.refresh import Refresh
from ._means import Means
from ._scope import Scope
from ._setup import Setup, checked_name


@attrs.frozen
class IndexRun:
    _means: Means
    _setup: Setup
    _name: str | None
    report: CrawlReport
    _force: bool

    async def write(self, url: str) -> bool:
        """Bring the site at `url` up to date, and say whether this run was the one to finish."""
        means, setup = self._means, self._setup
        if is_file_address(url):
            with writing(means.index, url) as site, self._setting_up(site):
                await self._read_folder(site)
            return True
        async with crawling(means.index, url, means.settings.max_seconds) as site:
            limits = attrs.evolve(means.limits(setup.max_pages), path=None, url=None)
            terms = digest_of([setup.start, setup.include, setup.exclude, limits, self._force])
            has_joined = site.crew.join(site.memory, site.frontier, terms)
            try:
                with self._setting_up(site, has_joined):
                    await self._crawl_site(site, has_joined)
            except EndedElsewhere as end:
                self.report.stopped = end.stopped
                self.report.notes.append("Another run has finished the crawl; see its summary too.")
                if end.refusal:
                    raise RunRefused(end.refusal, "WEB_SITE_CHANGED") from None
                return False
        return True

    async def _crawl_site(self, site: SiteWriter, has_joined: bool) -> None:
        setup, report = self._setup, self.report
        scope = Scope.of(setup.start, setup.patterns)
        past = Past(site.memory, site, self._means.reader_name, starts_afresh=self._force)
        crawl = self._means.crawl(scope, site.frontier, past, site.crew, setup.max_pages, report)
        refresh = Refresh(crawl, site, site.held, force=self._force)
        if not has_joined:
            may_resume = site.can_resume and setup.patterns == site.setup.patterns
            if may_resume and not await refresh.is_suspect():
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

    async def _read_folder(self, site: SiteWriter) -> None:
        run = FolderRun(
            url=self._setup.start,
            patterns=self._setup.patterns,
            means=self._means,
            shelf=site,
            stored=set(site.urls()),
            memory=site.memory,
            limits=self._means.limits(self._setup.max_pages),
            report=self.report,
            force=self._force,
        )
        site.begin_run()
        site.set_up(self._setup)
        await run.run()
        site.end_run(was_taken=True)

    @contextmanager
    def _setting_up(self, site: SiteWriter, has_joined: bool = False) -> Iterator[None]:
        """Name the site, and give it back its setup if the run fails."""
        progress = site.crew.progress
        progress.earlier_setup = progress.earlier_setup or site.setup.to_json()
        if self._name is not None:
            site.rename(checked_name(self._name))
        try:
            yield
        except WebError as error:
            if isinstance(error, RunRefused) or not has_joined:
                site.set_up(Setup.from_json(progress.earlier_setup, site.setup.start))
            if isinstance(error, RunRefused):
                site.crew.end(refusal=error.message)
                site.end_run(was_taken=False)
            raise
