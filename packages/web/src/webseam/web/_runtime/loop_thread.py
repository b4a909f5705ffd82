"""An event loop on a thread of its own, through which code that is not async calls code that is.

- The thread starts with the first call, and does not keep the process from ending.
- A call runs in a copy of its caller's context, and is cancelled if the caller is interrupted.
- Threads do not survive a fork, so a child starts its own. It never touches the loop that it
  inherited, whose selector and sockets are still the parent's.
"""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future
from typing import Self, TypeVar

from .._errors import WebError
from .locks import fork_safe_lock

T = TypeVar("T")

_lock = fork_safe_lock()
_inherited: list["_Runner"] = []  # Collected, their calls would clean up the parent's sockets.


class Blocking:
    """The base of an object that calls an async one on a `LoopThread`, and that `with` closes."""

    def __init__(self, aclose: Callable[[], Awaitable[object]]) -> None:
        self._thread = LoopThread(aclose)

    def close(self) -> None:
        """Close the async object and end the thread."""
        self._thread.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._thread.close(cancel=error_type is not None)


class LoopThread:
    """Runs async calls for any number of threads, even those that have a running loop.

    `aclose` is awaited on the loop when it is closed.
    """

    def __init__(self, aclose: Callable[[], Awaitable[object]]) -> None:
        self._aclose = aclose
        self._runner: _Runner | None = None
        self._closed = False

    def run(self, call: Callable[[], Awaitable[T]]) -> T:
        """Await `call()` on the loop, and give its result or raise its error."""
        with _lock:
            if self._closed:
                raise RuntimeError("This object is closed. Make another.")
            outcome = self._own_runner().submit(call)
        try:
            return outcome.result()
        finally:
            outcome.cancel()  # Of a call that has not ended, because its caller was interrupted.

    def iterate(self, items: AsyncIterator[T]) -> Iterator[T]:
        """Take each of `items` on the loop as it is asked for. Leaving early closes them."""
        while True:
            try:
                item = self.run(items.__anext__)
            except StopAsyncIteration:
                return
            try:
                yield item
            except GeneratorExit:
                if hasattr(items, "aclose"):
                    self._run_from_finalizer(items.aclose)
                raise

    def close(self, *, cancel: bool = False) -> None:
        """Wait for the running calls, or `cancel` them. Then await `aclose` and end the thread."""
        with _lock:
            if self._closed:
                return
            runner = self._own_runner()
            self._closed = True
        runner.finish(self._aclose, cancel)

    def _run_from_finalizer(self, call: Callable[[], Awaitable[object]]) -> None:
        """Run a call without the lock, since the collector may come on any thread at any moment."""
        runner = self._runner
        if self._closed or sys.is_finalizing() or not runner or runner.pid != os.getpid():
            return
        outcome = runner.submit(call)
        if threading.current_thread() is not runner.thread:
            outcome.result()

    def _own_runner(self) -> "_Runner":
        if self._runner and self._runner.pid != os.getpid():
            _inherited.append(self._runner)
            self._runner = None
        if self._runner is None:
            self._runner = _Runner()
        if threading.current_thread() is self._runner.thread:
            raise WebError(
                "A blocking call was made from inside another on the same object, and would wait "
                "for itself. Await the async object there.",
                "WEB_INVALID_ARGUMENTS",
            )
        return self._runner


class _Runner:
    """The thread and the loop of one process."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._calls: set[asyncio.Task[object]] = set()
        self.thread = threading.Thread(target=self._serve, name="webseam-loop", daemon=True)
        self.thread.start()

    def submit(self, call: Callable[[], Awaitable[T]]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._tracked(call), self._loop)

    def finish(self, aclose: Callable[[], Awaitable[object]], cancel: bool) -> None:
        try:
            asyncio.run_coroutine_threadsafe(self._drain(cancel), self._loop).result()
            self.submit(aclose).result()
        finally:
            self._loop.call_soon_threadsafe(self._stop.set)
            self.thread.join()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stop.wait())

    async def _tracked(self, call: Callable[[], Awaitable[T]]) -> T:
        if task := asyncio.current_task():
            self._calls.add(task)
            task.add_done_callback(self._calls.discard)
        return await call()

    async def _drain(self, cancel: bool) -> None:
        if cancel:
            for task in self._calls:
                task.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
