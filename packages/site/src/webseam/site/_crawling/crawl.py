"""One crawl: from a start URL to each page under it, once, within the limits.

Invariants:
- Replies are judged one at a time, so two requests that lead to one page give it once.
- A page is marked as read only when its consumer comes back for the next, and its links are
  written before that. A crawl that is killed and resumed may read a page twice, but misses none.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Iterator
from contextlib import aclosing
from typing import TypeVar

from webseam.read import WebPage
from webseam.web import WebError

from .._addresses import identity, may_have_links, stem
from .._scope import Scope
from .._settings import SiteSettings
from .arrival import Arrival, arrive
from .crew import Crew
from .frontier import Frontier, State, Visit
from .judge import Judge
from .past import Past
from .polite import Halt, PoliteClient
from .reply import Reply
from .report import CrawlReport

# After this many failures in a row, the site is taken to be down.
MAX_OUTAGES = 25
# Duplicates and errors can be endless too, so they may outnumber `max_pages` by only so much.
REQUESTS_A_PAGE = 3
SPARE_REQUESTS = 1_000

T = TypeVar("T")
_Reading = asyncio.Task[Reply | WebError]


class Crawl:
    """Schedules the requests of one crawl. The judge decides what each reply amounts to."""

    _judge: Judge

    def __init__(
        self,
        scope: Scope,
        client: PoliteClient,
        frontier: Frontier,
        past: Past,
        crew: Crew,
        limits: SiteSettings,
        report: CrawlReport,
    ) -> None:
        self.scope = scope
        """The site, which moves if its start redirects, and widens if that is a lone page."""
        self.frontier = frontier
        self.past = past
        self.report = report
        self.is_over = False
        """Whether it ran to its end, or to a limit at which it would stop again if resumed."""
        self._client = client
        self._crew = crew
        self._progress = crew.progress
        self._limits = limits
        self._under_way: dict[_Reading, Visit] = {}
        self._vouched_for: set[str] = set()
        self._ends_at = time.monotonic() + crew.seconds_left(limits.max_seconds)

    async def pages(self) -> AsyncGenerator[WebPage, None]:
        """Each page that is not known to be stored as it is. Unlinked stored ones come last."""
        try:
            async with aclosing(self._all_pages()) as pages:
                async for page in pages:
                    yield page
            self.is_over = True
        except TimeoutError:
            self.report.stopped = self._limits.out_of_time
        except Halt as reason:
            self.report.stopped = str(reason)
        finally:
            for reading in self._under_way:
                reading.cancel()
            await asyncio.gather(*self._under_way, return_exceptions=True)
        if not self._progress.read:
            raise self.report.nothing_read(self.scope.url)

    async def _all_pages(self) -> AsyncGenerator[WebPage, None]:
        if self._progress.place:
            await self._within_time(self._catch_up(*self._progress.place))
        else:
            for page in self._set_out(await self._within_time(self._arrive())):
                yield page
        async for page in self._visit_all():
            yield page
        if not self.report.stopped and not self._progress.has_met_stored:
            self._judge.meet_stored(self._limits.max_depth)
            async for page in self._visit_all():
                yield page
        self._judge.skip_deeper_than(self._limits.max_depth)
        self._judge.links.account(self.report)

    async def _catch_up(self, origin: str, folder: str, start: str) -> None:
        """Take part in a crawl whose start another run has read."""
        self.scope = Scope(origin, folder, start, self.scope.patterns)
        if self._progress.had_pages:
            self.past.look_in(self.scope)
        await self._client.arrive(start)
        self._judge = self._new_judge()

    async def _arrive(self) -> Arrival:
        self._progress.read = self.report.resumed = self.frontier.count(State.READ)
        requests = REQUESTS_A_PAGE * self._limits.max_pages + SPARE_REQUESTS
        self._progress.requests_left = requests
        return await arrive(self.scope, self._client, self.past, self.report, requests)

    def _set_out(self, arrival: Arrival) -> Iterator[WebPage]:
        self._settle_in(arrival)
        start = Visit(self.scope.start, 0)
        if arrival.reply and self.frontier.state(start.url) is not State.READ:
            yield from self._judged(start, arrival.reply)
        self._judge.links.take_listed(arrival.listed)

    def _new_judge(self) -> Judge:
        robots = self._client.robots
        return Judge(self.scope, robots, self.frontier, self.past, self._progress, self.report)

    def _settle_in(self, arrival: Arrival) -> None:
        asked, self.scope = self.scope.start, arrival.scope
        self._judge = self._new_judge()
        self._progress.place = (self.scope.origin, self.scope.folder, self.scope.start)
        self._progress.had_pages = bool(self.past.urls)
        self._progress.links_were_hidden = arrival.may_lack_listed
        self.frontier.add([self.scope.start], 0)
        if identity(asked) != identity(self.scope.start) and self.scope.address(asked):
            self.frontier.add([asked], 0)
            self.frontier.settle(asked, State.MOVED, original=self.scope.start)
        if self._client.skims and arrival.in_sitemaps and arrival.has_whole_sitemap:
            self._vouched_for = arrival.in_sitemaps
            self.report.notes.append("The pages in the site's sitemap were taken at its word.")

    def _judged(self, visit: Visit, answer: Reply | WebError) -> Iterator[WebPage]:
        if reply := self._judge.accept(visit, answer):
            if reply.page:
                yield reply.page
            self._judge.mark_read(reply, visit)

    async def _visit_all(self) -> AsyncGenerator[WebPage, None]:
        """The pages of all that waits, and of all that it leads to."""
        while self._begin_more():
            await self._wait()
            for reading in [each for each in self._under_way if each.done()]:
                visit = self._under_way.pop(reading)
                for page in self._judged(visit, reading.result()):
                    yield page
            if self._progress.outages >= MAX_OUTAGES:
                raise Halt(f"{MAX_OUTAGES} requests in a row failed")

    async def _wait(self) -> None:
        """Wait for a reply, or until it is time to see what other runs have done."""
        self._crew.give_way([visit.url for visit in self._under_way.values()])
        seconds = min(self._crew.look_again_after, self._ends_at - time.monotonic())
        if self._under_way:
            await asyncio.wait(
                self._under_way, timeout=seconds, return_when=asyncio.FIRST_COMPLETED
            )
        else:
            await asyncio.sleep(seconds)
        await self._crew.take_turn()
        if time.monotonic() >= self._ends_at:
            raise TimeoutError

    def _begin_more(self) -> bool:
        """Start as many requests as the limits allow, and say whether any run has one under way."""
        progress = self._progress
        pages_left = self._limits.max_pages - progress.read
        room = self._crew.share_of(min(self._limits.concurrency, pages_left))
        while (visit := self._next()) and len(self._under_way) < room and progress.requests_left:
            progress.requests_left -= 1
            self._under_way[asyncio.create_task(self._read(visit.url))] = visit
        self.report.waiting = self.frontier.count(State.WAITING)
        if visit and not self._taken:
            self.report.stopped = (
                "too many addresses gave no page" if pages_left > 0 else self._limits.out_of_pages
            )
        return bool(self._taken)

    @property
    def _taken(self) -> set[str]:
        return {*(visit.url for visit in self._under_way.values()), *self._crew.taken_elsewhere()}

    def _next(self) -> Visit | None:
        """The next address to request. Copies are put off until nothing else is left."""
        visit = self._next_waiting()
        if visit is None and not self._taken:
            self._judge.settle_copies()
            visit = self._next_waiting()
        return visit

    def _next_waiting(self) -> Visit | None:
        while visit := self.frontier.next(self._limits.max_depth, self._taken):
            if not self._judge.skips(visit):
                break
        return visit

    async def _read(self, url: str) -> Reply | WebError:
        if self._client.skims and (stem(url) in self._vouched_for or not may_have_links(url)):
            return Reply(url=url, page=WebPage(url=url, status_code=200, markdown=""))
        try:
            return await self._client.read(url, self.scope)
        except WebError as error:
            return error

    async def _within_time(self, work: Awaitable[T]) -> T:
        async with asyncio.timeout(self._ends_at - time.monotonic()):
            return await work
