"""Doing work once while it is in flight."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

import attrs

T = TypeVar("T")


@attrs.define
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    callers: int = 0


class SingleFlight(Generic[T]):
    """Lets identical calls share one task, which is cancelled when its last caller leaves.

    Only calls on one event loop share, since a task ends with its loop.
    """

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        key = (asyncio.get_running_loop(), key)
        flight = self._flights.get(key)
        if flight is None or flight.task.done():
            flight = self._flights[key] = _Flight(asyncio.create_task(work()))
            flight.task.add_done_callback(_mark_seen)
        flight.callers += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.callers -= 1
            if not flight.callers:
                flight.task.cancel()
                if self._flights.get(key) is flight:
                    del self._flights[key]


def _mark_seen(task: asyncio.Task[Any]) -> None:
    """Keep asyncio from logging the failure of a task that everyone has left."""
    if not task.cancelled():
        task.exception()
