"""The one event loop on which all browsers are driven.

A browser outlives a caller's `asyncio.run`, serves several threads, and must be cleaned up after
a caller has gone. So it lives on a loop of its own, where no other module needs a lock.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # By process: a fork inherits no thread.


async def in_background(work: Coroutine[Any, Any, T]) -> T:
    """Await `work` on that loop, in the caller's context. Cancelling this cancels it."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _loop()))


def _loop() -> asyncio.AbstractEventLoop:
    process = os.getpid()
    if process not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(process, loop) is loop:
            threading.Thread(target=loop.run_forever, name="webseam-browser", daemon=True).start()
        else:  # Another thread came first.
            loop.close()
    return _loops[process]
