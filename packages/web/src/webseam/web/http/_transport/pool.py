"""The connections of one transport on one event loop, leased one at a time.

httpx's own pool loses a slot now and then when a request is cancelled, until it has none, and it
rescans every connection for each waiting request. Here giving a connection back never awaits, so
no cancellation can come between. A request waits for its site's share before it takes one of the
common slots, so a site that never answers holds up only its own requests.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Hashable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from weakref import WeakValueDictionary

import httpx

from .connection import Connection, Route
from .failures import as_httpx_errors
from .network import Guard

_MAX_IDLE = 100
_IDLE_SECONDS = 30
_PORTS_OF_A_HOST = 6  # All of a host's ports together get this many shares.


class Pool:
    def __init__(self, max_connections: int, max_per_origin: int | None, guard: Guard | None):
        self._slots = asyncio.Semaphore(max_connections)
        self._max_per_origin = max_per_origin
        self._shares = WeakValueDictionary[Hashable, asyncio.Semaphore]()
        self._guard = guard
        self._idle: dict[Connection, asyncio.TimerHandle] = {}
        self._closed = False
        self._closer = self._close_when_finalized()

    async def close_with_loop(self) -> None:
        """Have `asyncio.run` close the pool as it ends, when it finalizes unfinished generators."""
        await anext(self._closer)

    @asynccontextmanager
    async def lease(self, route: Route, timeout: float | None) -> AsyncIterator[Connection]:
        """A connection for one request, after a wait for a slot of at most `timeout`."""
        origin = route.origin
        async with AsyncExitStack() as held:
            with as_httpx_errors(route.peer, httpx.PoolTimeout):
                async with asyncio.timeout(timeout):
                    await held.enter_async_context(self._share(origin, 1))
                    await held.enter_async_context(self._share(origin.host, _PORTS_OF_A_HOST))
                    await held.enter_async_context(self._slots)
            connection = self._take(route) or Connection(route, self._guard)
            try:
                yield connection
            finally:
                if connection.is_reusable and not self._closed:
                    self._keep(connection)
                else:
                    connection.close()

    def close(self) -> None:
        self._closed = True
        for connection in list(self._idle):
            self._drop(connection)

    async def _close_when_finalized(self) -> AsyncGenerator[None, None]:
        try:
            yield
        finally:
            self.close()

    def _share(self, holder: Hashable, shares: int) -> AbstractAsyncContextManager[None]:
        if self._max_per_origin is None:
            return nullcontext()
        return self._shares.setdefault(holder, asyncio.Semaphore(shares * self._max_per_origin))

    def _take(self, route: Route) -> Connection | None:
        for connection in reversed(self._idle):
            if connection.route == route:
                self._idle.pop(connection).cancel()
                return connection
        return None

    def _keep(self, connection: Connection) -> None:
        loop = asyncio.get_running_loop()
        self._idle[connection] = loop.call_later(_IDLE_SECONDS, self._drop, connection)
        if len(self._idle) > _MAX_IDLE:
            self._drop(next(iter(self._idle)))

    def _drop(self, connection: Connection) -> None:
        self._idle.pop(connection).cancel()
        connection.close()
