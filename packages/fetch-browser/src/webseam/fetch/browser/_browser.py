"""One Chromium shared by a provider's pages: started on need, and ended when idle.

- A page's context is made and disposed of by a task that its caller cannot cancel, so none leaks
  and the caller does not wait for the disposal.
- A browser that has died, or cannot dispose of a context, is replaced for the next page.
"""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from contextvars import Context
from typing import Any

from webseam.web import WebError
from webseam.web._runtime import metrics

from ._chromium import Chromium
from ._devtools import Connection, Tab

_WINDOW = {"width": 1280, "height": 2000}  # Tall, so that little scrolling is left to do.
_START_SECONDS = 60
_CONTEXT_SECONDS = 30  # To make a context, or to dispose of it.


class Browser:
    """Lends tabs of one Chromium. Only the background loop of one process may use it."""

    def __init__(self, executable: str, max_pages: int, idle_seconds: float) -> None:
        self.turns = asyncio.Semaphore(max_pages)
        self._executable = executable
        self._idle_seconds = idle_seconds
        self._starting_or_stopping = asyncio.Lock()
        self._chromium: Chromium | None = None
        self._tabs = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        ready: asyncio.Future[Tab] = asyncio.get_running_loop().create_future()
        released = asyncio.Event()
        self._spawn(self._lend_tab(ready, released))
        try:
            yield await ready
        finally:
            released.set()

    async def stop(self, *, only_if_idle: bool = False) -> None:
        """End Chromium. The next tab starts another."""
        async with self._starting_or_stopping:
            if self._chromium and not (only_if_idle and self._tabs):
                chromium, self._chromium = self._chromium, None
                await chromium.stop()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        # What it starts outlives this page, and must not bind the next by this caller's lists.
        task = asyncio.create_task(work, context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _lend_tab(self, ready: asyncio.Future[Tab], released: asyncio.Event) -> None:
        self._tabs += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            async with _fresh_tab(await self._connection()) as tab:
                if not ready.done():
                    ready.set_result(tab)
                await released.wait()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)
        finally:
            self._tabs -= 1
            if not self._tabs:
                self._idle_timer = asyncio.get_running_loop().call_later(
                    self._idle_seconds, lambda: self._spawn(self.stop(only_if_idle=True))
                )

    async def _connection(self) -> Connection:
        async with self._starting_or_stopping:
            if self._chromium and not self._chromium.connection.is_open:
                metrics.WORKER_RESTARTS.add("browser")
                await self._chromium.stop()
                self._chromium = None
            if not self._chromium:
                async with asyncio.timeout(_START_SECONDS):
                    self._chromium = await Chromium.start(self._executable)
            return self._chromium.connection


@asynccontextmanager
async def _fresh_tab(connection: Connection) -> AsyncIterator[Tab]:
    """A tab that shares no cookies, storage or cache with another."""
    send = connection.browser.send
    try:
        async with asyncio.timeout(_CONTEXT_SECONDS):
            context = await send("Target.createBrowserContext")
            await send("Browser.setDownloadBehavior", behavior="deny", **context)
            target = await send("Target.createTarget", url="about:blank", **context, **_WINDOW)
            attached = await send("Target.attachToTarget", flatten=True, **target)
        session = connection.attach(attached["sessionId"])
        yield Tab(session, main_frame=target["targetId"])
        connection.detach(session)
        async with asyncio.timeout(_CONTEXT_SECONDS):
            await send("Target.disposeBrowserContext", **context)
    except (TimeoutError, WebError):
        connection.close()  # It would keep the context for ever, so it has to go.
        raise
