"""Running jobs in processes that can be killed.

A small page can take gigabytes in the parser, and a PDF can abort its process. A thread can be
neither limited nor stopped.

Invariants:
- A worker is idle, or serves exactly one job. It goes back to being idle only after a whole reply,
  so a job that fails, overruns or is cancelled takes its worker with it.
- Nothing here belongs to an event loop, so any thread and any number of loops may share the pool.
"""

import asyncio
import threading
from concurrent.futures import Future
from typing import Any

from webseam.web import WebError
from webseam.web._runtime import metrics
from webseam.web._runtime.install import install_hint

from .._settings import ReadLimits
from .process import Worker, new_worker
from .semaphore import FairSemaphore

_START_SECONDS = 60
_HEAVY_SIZE = 2_000_000


class Workers:
    """Up to `limits.workers` processes, started on demand and kept while they do well."""

    def __init__(self, limits: ReadLimits) -> None:
        self.limits = limits
        self._semaphore = FairSemaphore(limits.workers)
        self._lock = threading.Lock()
        self._all: set[Worker] = set()
        self._idle: list[Worker] = []
        self._closed = False

    def warm(self) -> None:
        """Have a process starting up while its first page downloads."""
        with self._lock:
            if not self._all:
                self._idle.append(self._start())

    async def run(self, job: str, arguments: dict[str, Any], *, queue: str, size: int = 0) -> Any:
        """The JSON value that a job of `_worker.py` gives. Jobs of one `queue` wait in line.

        A process keeps the memory that it took, so a job whose input has a great `size` is the
        last of its worker.
        """
        async with self._semaphore.turn(queue):
            worker = self._take()
            reply: dict[str, Any] = {}
            try:
                reply = await self._exchange(worker, job, arguments)
            finally:
                is_sound = "value" in reply or "unsupported" in reply
                self._release(worker, keep=is_sound and size < _HEAVY_SIZE)
        if "value" in reply:
            return reply["value"]
        self._require_open()
        raise self._error(reply)

    async def aclose(self) -> None:
        with self._lock:
            self._closed = True
            self._idle.clear()
            endings = [self._end(worker) for worker in list(self._all)]
        await asyncio.gather(*map(asyncio.wrap_future, endings))

    def disown(self) -> None:
        """In a forked child: leave the workers to the parent."""
        for worker in self._all:
            worker.disown()

    async def _exchange(
        self, worker: Worker, job: str, arguments: dict[str, Any]
    ) -> dict[str, Any]:
        try:
            # Starting is no fault of the page, and on a busy machine may take longer than it.
            async with asyncio.timeout(_START_SECONDS):
                await asyncio.wrap_future(worker.started)
        except TimeoutError:
            raise _not_started(f"it took over {_START_SECONDS} s") from None
        try:
            async with asyncio.timeout(self.limits.convert_timeout):
                reply = worker.ask(job, arguments, self.limits.convert_memory)
                return await asyncio.wrap_future(reply)
        except TimeoutError:
            return {"failure": "time"}

    def _take(self) -> Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.is_alive:
                    return worker
                self._end(worker)
            return self._start()

    def _release(self, worker: Worker, keep: bool) -> None:
        with self._lock:
            if worker not in self._all:
                return  # Closing has ended it.
            if keep:
                self._idle.append(worker)
            else:
                self._end(worker)

    def _start(self) -> Worker:
        self._require_open()
        try:
            worker = new_worker()
        except OSError as error:
            raise _not_started(error.strerror) from None
        self._all.add(worker)
        return worker

    def _end(self, worker: Worker) -> Future[None]:
        if not self._closed:
            metrics.WORKER_RESTARTS.add("extract")
        self._all.discard(worker)
        return worker.kill()

    def _require_open(self) -> None:
        if self._closed:
            raise WebError("The reader or tools have been closed. Load new ones.", "WEB_ABORTED")

    def _error(self, reply: dict[str, Any]) -> WebError:
        if "unsupported" in reply:
            hint = f" {install_hint('documents')}" if "lacks_extra" in reply else ""
            return WebError(reply["unsupported"] + hint, "WEB_UNSUPPORTED_CONTENT_TYPE")
        if "refusal" in reply:
            return WebError(reply["refusal"], "WEB_UNREADABLE")
        memory = f"{self.limits.convert_memory} MiB of memory ([tools] convert_memory)"
        reasons = {
            "time": f"it took over {self.limits.convert_timeout:g} s ([tools] convert_timeout)",
            "memory": f"it needs over {memory}",
            "died": f"the converter stopped, probably for needing over {memory}",
        }
        reason = reasons.get(reply["failure"], f"the converter failed with {reply['failure']}")
        message = f"The page could not be converted: {reason}. Use another source."
        return WebError(message, "WEB_UNREADABLE")


def _not_started(reason: str | None) -> WebError:
    message = f"No process could be started to convert the page: {reason}. Try again."
    return WebError(message, "WEB_UNREADABLE")
