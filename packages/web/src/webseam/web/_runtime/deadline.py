"""Ending a call on time or on its `abort` event, without touching task cancellation."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from .._errors import WebError

SEARCH_SECONDS = 30.0
FETCH_SECONDS = 120.0

_ends_at: ContextVar[float | None] = ContextVar("webseam_deadline", default=None)


def time_left() -> float:
    """Seconds until the running call must end. Outside the service, a search's usual time."""
    ends_at = _ends_at.get()
    return SEARCH_SECONDS if ends_at is None else ends_at - asyncio.get_running_loop().time()


@asynccontextmanager
async def deadline(seconds: float, late: WebError) -> AsyncIterator[None]:
    """Raise `late` if the block takes longer than `seconds`."""
    scope = asyncio.timeout(seconds)
    token = _ends_at.set(scope.when())
    try:
        async with scope:
            yield
    except TimeoutError:
        if scope.expired():
            raise late from None
        raise
    finally:
        _ends_at.reset(token)


@asynccontextmanager
async def abortable(abort: asyncio.Event | None) -> AsyncIterator[None]:
    """Raise `WEB_ABORTED` as soon as `abort` is set."""
    if abort is None:
        yield
        return
    aborted = WebError("The caller aborted the request.", "WEB_ABORTED")
    if abort.is_set():
        raise aborted

    async def expire_on_abort(scope: asyncio.Timeout) -> None:
        await abort.wait()
        scope.reschedule(0)

    try:
        async with asyncio.timeout(None) as scope:
            watcher = asyncio.create_task(expire_on_abort(scope))
            try:
                yield
            finally:
                watcher.cancel()
    except (TimeoutError, WebError):
        if abort.is_set():
            raise aborted from None
        raise
