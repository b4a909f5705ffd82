"""Connections leased one at a time.

httpcore's shared pool loses a slot now and then when a request is cancelled, until it has none,
and it rescans every connection for each waiting request. So each connection here lives in a pool
of its own: it is kept if its reply was read to the end, and is otherwise dropped with its pool.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager

import httpcore

from ._network import Backend, Guard
from ._proxy import Proxy

_MAX_IDLE = 100
_IDLE_SECONDS = 30


class Connection:
    def __init__(self, guard: Guard | None, proxy: Proxy | None, tls: ssl.SSLContext | None):
        # The user chose the proxy, so its own address is not for the guard to judge.
        self.backend = Backend(None if proxy else guard)
        via = None
        if proxy:
            secure = proxy.origin.startswith("https:")
            via = httpcore.Proxy(proxy.origin, auth=proxy.auth, ssl_context=tls if secure else None)
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=tls, proxy=via, max_connections=1, network_backend=self.backend
        )
        self.reused = False
        self.finished = False

    async def send(self, request: httpcore.Request) -> httpcore.Response:
        try:
            return await self._exchange(request)
        except (httpcore.NetworkError, httpcore.RemoteProtocolError):
            # A kept connection may have gone bad just now, which says nothing of this request.
            if not self.reused or request.method != b"GET":
                raise
        return await self._exchange(request)

    async def _exchange(self, request: httpcore.Request) -> httpcore.Response:
        reply = await self._pool.handle_async_request(request)
        if self.backend.unanswered:
            # The parser had it in hand already: it is the surplus of another caller's reply.
            await reply.aclose()
            raise httpcore.RemoteProtocolError("a reply came before its request")
        return reply

    @property
    def reusable(self) -> bool:
        return self.finished and any(each.is_idle() for each in self._pool.connections)


class Pool:
    """The connections of one client on one event loop."""

    def __init__(self, max_connections: int) -> None:
        self.loop = asyncio.get_running_loop()
        self._slots = asyncio.Semaphore(max_connections)
        self._idle: dict[Connection, tuple[Hashable, asyncio.TimerHandle]] = {}
        self._closed = False

    @asynccontextmanager
    async def lease(
        self, origin: Hashable, create: Callable[[], Connection]
    ) -> AsyncIterator[Connection]:
        async with self._slots:
            connection = self._take(origin) or create()
            connection.finished = False
            try:
                yield connection
            finally:
                if connection.reusable and not self._closed:
                    self._keep(origin, connection)
                else:
                    connection.backend.abort()

    def close(self) -> None:
        self._closed = True
        for connection in list(self._idle):
            self._drop(connection)

    def _take(self, origin: Hashable) -> Connection | None:
        for connection, (its_origin, expiry) in reversed(self._idle.items()):
            if its_origin == origin:
                expiry.cancel()
                del self._idle[connection]
                return connection
        return None

    def _keep(self, origin: Hashable, connection: Connection) -> None:
        connection.reused = True
        self._idle[connection] = origin, self.loop.call_later(_IDLE_SECONDS, self._drop, connection)
        if len(self._idle) > _MAX_IDLE:
            self._drop(next(iter(self._idle)))

    def _drop(self, connection: Connection) -> None:
        _, expiry = self._idle.pop(connection)
        expiry.cancel()
        connection.backend.abort()
