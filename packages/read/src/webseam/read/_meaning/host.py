"""The one process that holds the models, for every reader and index of this program.

Invariants:
- It does one job at a time. A job whose caller has left by its turn is never sent.
- A late job is left to finish, or else models that load slowly would never be loaded. Only a
  process that has hung or died is replaced.
- It starts with the first job, and ends when its last user closes or this program does.
"""

import asyncio
import os
import threading
import weakref
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from .._workers.process import Worker, in_thread
from .._workers.semaphore import FairSemaphore

_PROGRAM = Path(__file__).with_name("_program.py")
_HUNG_SECONDS = 120


class Host:
    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._last: Future[dict[str, Any]] | None = None
        self._begin()

    async def run(self, user: object, job: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
        """The reply that `_program.py` describes."""
        self._users.add(user)
        async with self._semaphore.turn(job):
            if self._last:  # It may have outlived its caller.
                await asyncio.wrap_future(self._last)
            self._last = in_thread(lambda: self._exchange(job, arguments))
            return await asyncio.wrap_future(self._last)

    async def leave(self, user: object) -> None:
        self._users.discard(user)
        if not self._users and (ending := self._end()):
            await asyncio.wrap_future(ending)

    def after_fork(self) -> None:
        if self._worker:
            self._worker.disown()
        self._begin()

    def _begin(self) -> None:
        self._semaphore = FairSemaphore(1)
        self._lock = threading.Lock()
        self._users: weakref.WeakSet[object] = weakref.WeakSet()
        self._worker = self._last = None

    def _exchange(self, job: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
        try:
            worker = self._running()
            worker.started.result(_HUNG_SECONDS)
            reply = worker.ask(job, arguments).result(_HUNG_SECONDS)
        except OSError as error:  # `TimeoutError` is one.
            reply = {"failure": type(error).__name__}
        if "failure" in reply:
            self._end()
        return reply

    def _running(self) -> Worker:
        if self._worker and not self._worker.is_alive:
            self._end()
        with self._lock:
            if not self._users:
                raise ProcessLookupError
            self._worker = self._worker or Worker(_PROGRAM)
            return self._worker

    def _end(self) -> Future[None] | None:
        with self._lock:
            worker, self._worker = self._worker, None
        return worker.kill() if worker else None


host = Host()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=host.after_fork)
