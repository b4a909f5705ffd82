"""Taking URLs from a caller's iterable, which may wait for as long as it likes.

A source that can wait is advanced on a thread of its own. The exception is one that reads sqlite3,
whose objects work only on the thread that made them.
"""

import asyncio
import contextvars
import gc
import queue
import sys
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Collection, Iterable, Iterator
from concurrent.futures import Future
from types import GeneratorType
from typing import Any

_END: Any = object()
# How far `is_bound_to_thread` looks through iterators that wrap each other.
_MAX_DEPTH, _MAX_WIDTH = 8, 200


async def without_blocking(urls: Iterable[str] | AsyncIterable[str]) -> AsyncGenerator[str, None]:
    """The items of any source, taken one at a time so that the event loop never waits."""
    if isinstance(urls, AsyncIterable):
        async for url in urls:
            yield url
    elif isinstance(urls, Collection) or is_bound_to_thread(urls):
        for url in urls:
            yield url
    else:
        # An executor's thread would keep the process from ending while the source waits.
        wanted: queue.SimpleQueue[Future[str] | None] = queue.SimpleQueue()
        work = (_hand_over, iter(urls), wanted)
        run = contextvars.copy_context().run
        threading.Thread(target=run, args=work, name="webseam-source", daemon=True).start()
        try:
            while True:
                wanted.put(item := Future[str]())
                if (url := await asyncio.wrap_future(item)) is _END:
                    return
                yield url
        finally:
            wanted.put(None)


def _hand_over(urls: Iterator[str], wanted: "queue.SimpleQueue[Future[str] | None]") -> None:
    while (item := wanted.get()) and item.set_running_or_notify_cancel():
        try:
            item.set_result(next(urls, _END))
        except BaseException as error:
            item.set_exception(error)


def is_bound_to_thread(source: object) -> bool:
    """Tell whether a source is a cursor of sqlite3, or draws on a cursor or connection."""
    if (sqlite3 := sys.modules.get("sqlite3")) is None:
        return False
    reached = [source]
    for _ in range(_MAX_DEPTH):
        if any(isinstance(each, sqlite3.Cursor | sqlite3.Connection) for each in reached):
            return True
        reached = [used for each in reached[:_MAX_WIDTH] for used in _used_by(each)]
    return False


def _used_by(value: object) -> list[object]:
    """The variables and attributes that a generator names, or what `map` and its like wrap."""
    if isinstance(value, GeneratorType) and (frame := value.gi_frame):
        names = value.gi_code.co_names
        variables = [*frame.f_locals.values(), *map(frame.f_globals.get, names)]
        attributes = (getattr(each, "__dict__", {}).get(n) for each in variables for n in names)
        return [each for each in (*variables, *attributes) if each is not None]
    return gc.get_referents(value) if isinstance(value, Iterator | tuple) else []
