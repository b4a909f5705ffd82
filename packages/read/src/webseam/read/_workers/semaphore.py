"""A semaphore that is fair between sites, and that any thread or event loop may wait on.

Invariants:
- At most `count` turns are held, and nobody waits while one is free.
- A freed turn goes to the waiting site that holds fewest, and among equals to the one that has
  waited longest since it last finished. So a newcomer waits for one job at most, however long
  another site's queue is.
"""

import asyncio
import threading
from collections import Counter, deque
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager


class FairSemaphore:
    """Hands out `count` turns, evenly among the sites that wait."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._lock = threading.Lock()
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[Future[None]]] = {}

    @asynccontextmanager
    async def turn(self, site: str) -> AsyncIterator[None]:
        ticket: Future[None] = Future()
        with self._lock:
            self._waiting.setdefault(site, deque()).append(ticket)
            self._hand_out()
        try:
            if not ticket.done():
                await asyncio.wrap_future(ticket)
            yield
        finally:
            with self._lock:
                was_granted = not ticket.cancel()
                if was_granted:
                    self._give_back(site)

    def _give_back(self, site: str) -> None:
        self._free += 1
        self._held -= Counter([site])
        if site in self._waiting:
            self._waiting[site] = self._waiting.pop(site)  # To the back of the line.
        self._hand_out()

    def _hand_out(self) -> None:
        while self._free and self._waiting:
            site = min(self._waiting, key=self._held.__getitem__)
            ticket = self._waiting[site].popleft()
            if not self._waiting[site]:
                del self._waiting[site]
            if ticket.set_running_or_notify_cancel():
                self._free -= 1
                self._held[site] += 1
                ticket.set_result(None)
