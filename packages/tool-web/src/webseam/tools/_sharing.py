"""Doing work once: while it is in flight, and for a time afterwards."""

import asyncio
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Flights(Generic[T]):
    """Lets identical calls share one task, which is cancelled when its last caller leaves."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[T]] = {}
        self._callers: Counter[asyncio.Task[T]] = Counter()

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        task = self._tasks.get(key)
        if task is None or task.done():
            task = self._tasks[key] = asyncio.create_task(work())
            task.add_done_callback(_mark_seen)
        self._callers[task] += 1
        try:
            return await asyncio.shield(task)
        finally:
            self._callers[task] -= 1
            if not self._callers[task]:
                del self._callers[task]
                task.cancel()
                if self._tasks.get(key) is task:
                    del self._tasks[key]


def _mark_seen(task: asyncio.Task[Any]) -> None:
    """Keep asyncio from logging the failure of a task that everyone has left."""
    if not task.cancelled():
        task.exception()


class _Entry(NamedTuple):
    value: Any
    size: int
    expires: float


class Cache(Generic[T]):
    """Bounded in bytes and in age. The entry unused for longest goes first."""

    def __init__(self, max_bytes: int, max_seconds: float) -> None:
        self._max_bytes = max_bytes
        self._max_seconds = max_seconds
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._bytes = 0

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry is None or entry.expires <= time.monotonic():
            self.discard(key)
            return None
        self._entries.move_to_end(key)
        value: T = entry.value
        return value

    def put(self, key: Hashable, value: T, size: int, made_at: float) -> None:
        self.discard(key)
        if size > self._max_bytes or not self._max_seconds:
            return
        self._entries[key] = _Entry(value, size, made_at + self._max_seconds)
        self._bytes += size
        while self._bytes > self._max_bytes:
            self.discard(next(iter(self._entries)))

    def discard(self, key: Hashable) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= entry.size
