"""Reading any number of URLs side by side.

Invariants:
- A URL is taken from the source only when there is room to read it and no waiting one may start.
- Finished pages count as running until the caller has taken them, so a slow caller holds up the
  reading and memory stays bounded.
- No site has more than its share running, and the site with fewest goes first.
"""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Iterable
from typing import Any, TypeVar

import attrs

from webseam.web import WebError

from ._sources import without_blocking
from ._urls import site_of

T = TypeVar("T")

_MAX_RUNNING = 48
# How many URLs of busy sites are passed over in search of another site's. It starts low so that
# the source is read lazily, and doubles whenever nothing has finished for a moment.
_FIRST_LOOKAHEAD = 64
_MAX_LOOKAHEAD = 10_000
_STALL_SECONDS = 0.25


@attrs.frozen(kw_only=True)
class ReadFailure:
    """An item that `read_many` could not read. `url` is the item as it was given."""

    url: str
    error: WebError


class _Backlog:
    """The URLs that have been taken from the source and not yet read, by site."""

    def __init__(self, per_site: int) -> None:
        self.waiting = 0
        self._per_site = per_site
        self._queues: dict[str, deque[str]] = {}
        self._running: Counter[str] = Counter()

    def add(self, url: str) -> None:
        self._queues.setdefault(site_of(str(url)), deque()).append(url)
        self.waiting += 1

    def may_start(self) -> bool:
        return any(self._running[site] < self._per_site for site in self._queues)

    def start(self) -> str:
        """Take the next URL of the site that has fewest running."""
        site = min(self._queues, key=self._running.__getitem__)
        url = self._queues[site].popleft()
        if not self._queues[site]:
            del self._queues[site]
        self.waiting -= 1
        self._running[site] += 1
        return url

    def finish(self, url: str) -> None:
        self._running -= Counter([site_of(str(url))])


async def as_completed(
    urls: Iterable[str] | AsyncIterable[str], read: Callable[[str], Awaitable[T]], per_site: int
) -> AsyncGenerator[T, None]:
    """Yield `read` of each URL as it is ready. Leaving early cancels what is under way.

    If the source fails, its error follows the outcomes of the URLs that it had given.
    """
    source = without_blocking(urls)
    backlog = _Backlog(per_site)
    running: dict[asyncio.Future[T], str] = {}
    # The source is awaited as a task, since its next URL may depend on a page not yet yielded.
    arrival: asyncio.Future[str] | None = None
    ending: BaseException | None = None
    lookahead = _FIRST_LOOKAHEAD

    def under_way() -> list[asyncio.Future[Any]]:
        return [*running, arrival] if arrival else [*running]

    try:
        while True:
            while len(running) < _MAX_RUNNING and backlog.may_start():
                url = backlog.start()
                running[asyncio.ensure_future(read(url))] = url
            has_room = len(running) < _MAX_RUNNING and backlog.waiting < lookahead
            if has_room and arrival is None and ending is None:
                arrival = asyncio.ensure_future(anext(source))
            if not under_way():
                break

            done, _ = await asyncio.wait(
                under_way(), timeout=_STALL_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                lookahead = min(2 * lookahead, _MAX_LOOKAHEAD)
            if arrival is not None and arrival in done:
                if (ending := arrival.exception()) is None:
                    backlog.add(arrival.result())
                arrival = None
            for task in done & running.keys():
                backlog.finish(running.pop(task))
                yield task.result()
    finally:
        for task in under_way():
            task.cancel()
        await asyncio.gather(*under_way(), return_exceptions=True)
        await source.aclose()
    if ending and not isinstance(ending, StopAsyncIteration):
        raise ending
