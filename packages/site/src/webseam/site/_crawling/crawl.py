"""One crawl: from a start URL to each page under it, once, within the limits.

Invariants:
- Replies are judged one at a time, so two requests that lead to one page give it once.
- A page is marked as read only when its consumer comes back for the next, and its links are
  written before that. A crawl that is killed and resumed may read a page twice, but misses none.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection
from contextlib import aclosing
from typing import TypeVar

from webseam.read import WebPage
from webseam.web import WebError

from .._scope import Scope, identity, parse
from .._settings import SiteSettings
from .frontier import Frontier, State, Visit
from .judge import Judge
from .listings import listed_addresses
from .polite import Halt, PoliteClient
from .report import CrawlReport

# After this many failures in a row, the site is taken to be down.
MAX_OUTAGES = 25
# Duplicates and errors can be endless too, so they may outnumber `max_pages` by only so much.
REQUESTS_A_PAGE = 3
SPARE_REQUESTS = 1_000
ADDRESSES_AT_ONCE = 500

T = TypeVar("T")
_Reading = asyncio.Task[WebPage | WebError]


class Crawl:
    """Schedules the requests of one crawl. The judge decides what each reply amounts to."""

    def __init__(
        self,
        url: str,
        client: PoliteClient,
        frontier: Frontier,
        limits: SiteSettings,
        report: CrawlReport,
    ) -> None:
        scope = Scope.of(url)
        self.start = scope.address(url) or parse(url).href
        self._judge = Judge(scope, client, frontier, report)
        self._client = client
        self.frontier = frontier
        self._limits = limits
        self.report = report
        self._under_way: dict[_Reading, Visit] = {}
        self._requests_left = REQUESTS_A_PAGE * limits.max_pages + SPARE_REQUESTS
        self._ends_at = time.monotonic() + limits.max_seconds
        self.is_over = False
        """Whether it ran to its end, or to a limit at which it would stop again if resumed."""

    @property
    def scope(self) -> Scope:
        """The site, which moves if its start redirects."""
        return self._judge.scope

    async def pages(
        self, known: Callable[[], Collection[str]] = tuple
    ) -> AsyncGenerator[WebPage, None]:
        """Each page. The addresses that `known` gives are tried last, if no link has led there."""
        self.report.resumed = self.frontier.count(State.READ)
        try:
            if page := await self._within_time(self._arrive()):
                yield page
                self._judge.mark_read(page, Visit(page.url, 0))
            await self._within_time(self._meet_listed())
            self._judge.settle_guesses(is_first_run=not known())
            async for page in self._visit_all():
                yield page
            if not self.report.stopped:
                self._judge.meet_again(known(), self._limits.max_depth)
                async for page in self._visit_all():
                    yield page
            self._judge.skip_deeper_than(self._limits.max_depth)
            self.is_over = True
        except TimeoutError:
            self.report.stopped = f"it took {self._limits.max_seconds:g} s ([site] max_seconds)"
        except Halt as reason:
            self.report.stopped = str(reason)
        finally:
            for reading in self._under_way:
                reading.cancel()
            await asyncio.gather(*self._under_way, return_exceptions=True)
        if not self.report.read + self.report.resumed:
            raise self._nothing_read()

    async def _arrive(self) -> WebPage | None:
        """Read the start page, whose redirect settles where the site is."""
        origin = self.scope.origin
        await self._client.arrive(self.start)
        if (delay := self._client.robots.delay or 0) > self._limits.max_seconds:
            raise WebError(
                f"The robots.txt of {origin} asks for {delay:,.0f} s between requests, which is "
                "longer than a run may take. Raise [site] max_seconds, or ask the site's owner.",
                "WEB_SITE_UNAVAILABLE",
            )
        if not self._client.robots.allows(self.start):
            self.frontier.add([self.start], 0)
            return None
        page = await self._client.read_start(self.start, self.scope)
        landing = self._judge.land(self.start, page)
        if self.scope.origin != origin:
            await self._client.arrive(page.url)
        self.frontier.add([landing], 0)
        if identity(landing) != identity(self.start) and self.scope.address(self.start):
            self.frontier.add([self.start], 0)
            self.frontier.settle(self.start, State.MOVED, original=landing)
        is_done = self.frontier.state(landing) is State.READ
        return None if is_done else self._judge.page_of(Visit(landing, 0), page)

    async def _meet_listed(self) -> None:
        async with aclosing(listed_addresses(self._client, self._judge)) as listings:
            async for addresses in listings:
                for start in range(0, len(addresses), ADDRESSES_AT_ONCE):
                    self._judge.meet(addresses[start : start + ADDRESSES_AT_ONCE], 1)
                    if self.frontier.size > self._requests_left:
                        return
                    await asyncio.sleep(0)

    async def _visit_all(self) -> AsyncGenerator[WebPage, None]:
        """The pages of all that waits, and of all that it leads to."""
        while self._begin_more():
            first_done = asyncio.wait(self._under_way, return_when=asyncio.FIRST_COMPLETED)
            await self._within_time(first_done)
            for reading in [each for each in self._under_way if each.done()]:
                visit = self._under_way.pop(reading)
                if page := self._judge.page_of(visit, reading.result()):
                    yield page
                    self._judge.mark_read(page, visit)
            if self._judge.outages >= MAX_OUTAGES:
                raise Halt(f"{MAX_OUTAGES} requests in a row failed")

    def _begin_more(self) -> bool:
        """Start as many requests as the limits allow, and say whether any are under way."""
        pages_left = self._limits.max_pages - self.report.read - self.report.resumed
        at_once = min(self._limits.concurrency, pages_left)
        while (visit := self._next()) and len(self._under_way) < at_once and self._requests_left:
            self._requests_left -= 1
            self._under_way[asyncio.create_task(self._read(visit.url))] = visit
        self.report.waiting = self.frontier.count(State.WAITING)
        if visit and not self._under_way:
            self.report.stopped = (
                "too many addresses gave no page"
                if pages_left > 0
                else f"it reached {self._limits.max_pages:,} pages (--max-pages, [site] max_pages)"
            )
        return bool(self._under_way)

    def _next(self) -> Visit | None:
        """The next address to request. Copies are put off until nothing else is left."""
        visit = self._next_waiting()
        if visit is None and not self._under_way:
            self._judge.settle_copies()
            visit = self._next_waiting()
        return visit

    def _next_waiting(self) -> Visit | None:
        while visit := self.frontier.next(self._limits.max_depth, self._under_way.values()):
            if not self._judge.skips(visit):
                break
        return visit

    async def _read(self, url: str) -> WebPage | WebError:
        try:
            return await self._client.read(url, self.scope)
        except WebError as error:
            return error

    async def _within_time(self, work: Awaitable[T]) -> T:
        async with asyncio.timeout(self._ends_at - time.monotonic()):
            return await work

    def _nothing_read(self) -> WebError:
        reasons = (self.report.stopped, *self.report.failed, *self.report.skipped)
        reason = next(filter(None, reasons), "it has none")
        return WebError(
            f"No page under {self.scope.url} could be read: {reason}. Check the address, "
            "or try again later.",
            "WEB_SITE_UNAVAILABLE",
        )
