"""The connections of one transport on one event loop, leased one at a time.

httpx's own pool loses a slot now and then when a request is cancelled, until it has none, and it
rescans every connection for each waiting request. Here giving a connection back never awaits, so
no cancellation can come between. A request waits for its site's share before it takes one of the
common slots, so a site that never answers holds up only its own requests.
"""

import asyncio
import functools
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Hashable
from contextlib import suppress
from weakref import WeakValueDictionary

import httpx

from .._urls import Origin
from .connection import Connection, Route
from .failures import raise_as_httpx
from .network import Guard

_MAX_IDLE = 100
_IDLE_SECONDS = 30
_PORTS_OF_A_HOST = 6  # All of a host's ports together get this many shares.


class Lease(httpx.AsyncByteStream):
    """One request's hold on a connection, which is also the stream of its reply's raw body."""

    def __init__(self, connection: Connection, give_back: Callable[[], None]) -> None:
        self.connection = connection
        self._give_back: Callable[[], None] | None = give_back
        self._loop = asyncio.get_running_loop()

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        if self._give_back is None:  # The connection may be serving another request by now.
            raise httpx.StreamClosed
        if (data := await self.connection.read_body()) is None:
            raise StopAsyncIteration
        return data

    async def aclose(self) -> None:
        give_back, self._give_back = self._give_back, None
        if give_back:
            give_back()

    def __del__(self) -> None:
        """Free the slot of a reply that a wrapper dropped unclosed, as a cancelled one may."""
        if self._give_back:
            with suppress(RuntimeError):  # The loop has ended.
                self._loop.call_soon_threadsafe(self._give_back)


class Pool:
    """Bounds the open requests, and keeps idle connections for a while."""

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

    async def lease(self, route: Route, timeout: float | None) -> Lease:
        """A connection for one request, after a wait for a slot of at most `timeout`."""
        held: list[asyncio.Semaphore] = []
        try:
            async with asyncio.timeout(timeout):
                for limit in self._limits_on(route.origin):
                    await limit.acquire()
                    held.append(limit)
        except BaseException as error:
            for limit in held:
                limit.release()
            if isinstance(error, TimeoutError):
                raise_as_httpx(error, route.peer, httpx.PoolTimeout)
            raise
        connection = self._take(route) or Connection(route, self._guard)
        return Lease(connection, functools.partial(self._give_back, connection, held))

    def close(self) -> None:
        self._closed = True
        for connection in list(self._idle):
            self._drop(connection)

    async def _close_when_finalized(self) -> AsyncGenerator[None, None]:
        try:
            yield
        finally:
            self.close()

    def _limits_on(self, origin: Origin) -> list[asyncio.Semaphore]:
        """The origin's share, its host's, and the common slots, in the order to wait for them."""
        if self._max_per_origin is None:
            return [self._slots]
        sizes = {origin: self._max_per_origin, origin.host: _PORTS_OF_A_HOST * self._max_per_origin}
        shares = [self._shares.setdefault(key, asyncio.Semaphore(n)) for key, n in sizes.items()]
        return [*shares, self._slots]

    def _give_back(self, connection: Connection, held: list[asyncio.Semaphore]) -> None:
        if connection.is_reusable and not self._closed:
            self._keep(connection)
        else:
            connection.close()
        for limit in reversed(held):
            limit.release()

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
