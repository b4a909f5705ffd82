"""Every request of a crawl, made as the site's owner asks: robots.txt, delays and pauses."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import attrs

from webseam.read import WebReader
from webseam.read._visiting import GONE_STATUSES
from webseam.web import Download, WebError
from webseam.web.robots import RobotsTxt, product_token, rules_in

from .._scope import Scope
from .._settings import OCR_SECONDS, SiteSettings
from .crew import Crew
from .past import Past
from .reply import Reply

MAX_ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 1.0
MAX_PAUSE_SECONDS = 300

BROWSER = "browser"

R = TypeVar("R", Reply, Download)


class Halt(Exception):
    """The site is to be left alone for now, for the reason given."""


class PoliteClient:
    """Reads fresh pages and files from one site, at the pace that it allows.

    A page that is as `past` has it is not converted. With `skims`, no page of HTML is.
    """

    def __init__(
        self,
        reader: WebReader,
        user_agent: str,
        settings: SiteSettings,
        past: Past,
        crew: Crew,
        skims: bool,
    ) -> None:
        self._crew = crew
        self.skims = skims
        self._settings = settings
        self._past = past
        self._name_in_tags = (
            (product_token(user_agent) or "robots") if settings.heed_robots_tags else None
        )
        self._reader = reader
        self._user_agent = user_agent
        self.robots = RobotsTxt(b"", user_agent)
        self.robots_were_withheld = False
        """Whether the site refused its robots.txt, and with it the sitemaps that it may name."""

    async def arrive(self, start: str) -> None:
        """Learn the rules of a page's site. A server that fails to give them forbids all."""
        reply = await self._patiently(lambda: self._reader.web.download_robots(start))
        if (rules := await rules_in(reply, self._user_agent)) is None:
            raise WebError(
                f"{Scope.of(start).origin} answered HTTP {reply.status_code} for its robots.txt, "
                "so it is down or busy and was not crawled. Try again later.",
                "WEB_SITE_UNAVAILABLE",
            )
        if (rules.delay or 0) > self._settings.max_seconds:
            raise WebError(
                f"The robots.txt of {Scope.of(start).origin} asks for {rules.delay:,.0f} s between "
                "requests, which is longer than a run may take. Raise [site] max_seconds, or ask "
                "the site's owner.",
                "WEB_SITE_UNAVAILABLE",
            )
        self.robots = rules
        self.robots_were_withheld = reply.status_code not in (200, *GONE_STATUSES)
        self._crew.pause(rules.delay or 0)

    async def download(self, url: str) -> Download:
        web = self._reader.web
        return await self._patiently(lambda: web.download(url, max_age=0, may_leave_site=True))

    async def read_start(self, site: Scope) -> Reply:
        """The first page, wherever it leads."""
        try:
            return await self.read(site.start, site)
        except WebError as error:
            if error.code != "WEB_BLOCKED_URL":
                raise
        page = await self._page(site.start)
        # It went out and came back, as for a check of cookies, and so will the other pages.
        has_returned = page.url.startswith(site.url)
        if has_returned or page.provider == BROWSER:
            self._crew.progress.is_fenced = False
        return page

    async def read(self, url: str, site: Scope) -> Reply:
        """A page. No redirect is followed out of the site, until it has shown a need for that.

        The fence that ensures this would also keep a browser from the page's own scripts.
        """
        if self._crew.progress.is_fenced:
            page = await self._page(url, fence=[site.fence])
            if not self._wants_scripts(page):
                return page
        page = await self._page(url)
        if page.provider == BROWSER:
            self._crew.progress.is_fenced = False
        return page

    async def _page(self, url: str, fence: Sequence[str] = ()) -> Reply:
        return await self._patiently(lambda: self._visit(url, fence))

    async def _visit(self, url: str, fence: Sequence[str]) -> Reply:
        earlier = self._past.reply(url)
        page, edition = await self._reader._visit(
            url,
            earlier.edition if earlier else None,
            fence,
            skims=self.skims,
            ocr_seconds=OCR_SECONDS,
        )
        if page:
            return Reply.of(page, edition, self._name_in_tags)
        assert earlier, "only a page that was known can be unchanged"
        if edition != earlier.edition:
            self._past.renew(url, attrs.evolve(earlier, edition=edition))
        return earlier

    def _wants_scripts(self, page: Reply) -> bool:
        if page.problem != "script-shell":
            return page.provider == BROWSER
        try:
            return bool(self._reader.web.choose("fetch", BROWSER))
        except WebError:
            return False

    async def _patiently(self, request: Callable[[], Awaitable[R]]) -> R:
        """Send a request, and again after each pause that the site asks for."""
        for attempt in range(MAX_ATTEMPTS):
            reply = await self._in_turn(request)
            is_told = reply.status_code == 503 and reply.retry_after is not None
            if not is_told and reply.status_code != 429:
                break
            seconds = reply.retry_after
            if seconds is not None and seconds > MAX_PAUSE_SECONDS:
                raise Halt(f"the site asked for a pause of {seconds:,.0f} s")
            self._crew.pause(FIRST_PAUSE_SECONDS * 2**attempt if seconds is None else seconds)
        return reply

    async def _in_turn(self, request: Callable[[], Awaitable[R]]) -> R:
        if not self.robots.delay:
            await self._quiet()
            return await request()
        async with self._crew.one_at_a_time():
            await self._quiet()
            self._crew.pause(self.robots.delay)  # In case this run is killed meanwhile.
            try:
                return await request()
            finally:
                self._crew.pause(self.robots.delay)

    async def _quiet(self) -> None:
        while (seconds := self._crew.pause_left()) > 0:
            await asyncio.sleep(seconds)
