"""`HttpClient`: one request and one reply, with nothing followed, retried or remembered."""

import asyncio
import functools
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from http.cookiejar import CookieJar
from typing import Self

import httpx

from .._runtime.wrapping import WrapTransport
from ._call import HttpCall, prepare
from ._cookies import keep_cookies, with_cookies
from ._failures import translated
from ._response import HttpResponse
from ._transport.connection import Route
from ._transport.network import Guard, judge_from_afar
from ._transport.pool import Pool
from ._transport.proxy import proxy_for, read_proxies


class HttpClient:
    """Sends `HttpCall`s over kept connections, and survives any number of cancellations.

    It obeys the proxy variables and `SSL_CERT_FILE`. It has no timeout: wrap the whole exchange in
    `asyncio.timeout`. `guard(host, address)` sees every address that a host resolves to, before
    any is used, and raises to forbid the request. Any thread, loop or forked child may use it, and
    the limits on connections hold for each loop.
    """

    def __init__(
        self,
        *,
        max_connections: int = 100,
        max_per_origin: int | None = None,
        guard: Guard | None = None,
        wrap_transport: WrapTransport | None = None,
    ) -> None:
        self._wrap = wrap_transport
        self._guard = guard
        self._new_pool = functools.partial(Pool, max_connections, max_per_origin, guard)
        self._pools: dict[asyncio.AbstractEventLoop, Pool] = {}

    @asynccontextmanager
    async def open(
        self, call: HttpCall, *, cookies: CookieJar | None = None, lenient: bool = False
    ) -> AsyncIterator[HttpResponse]:
        """Send the call and yield the reply once its headers are in. Failures are `WebError`s.

        `lenient` forgives a server what browsers forgive it: malformed headers, a bad gzip trailer,
        compression that was not offered and older ciphers. It is not for a call that holds a key.
        """
        request = prepare(call)
        if cookies is not None:
            request = with_cookies(request, cookies)
        origin = request.target.origin
        route = Route(origin, proxy_for(self._proxies, origin), lenient)
        peer = route.peer
        pool = await self._pool()
        async with pool.lease(route) as connection:
            if route.proxy and self._guard:
                await judge_from_afar(origin.host, self._guard)
            with translated(peer):
                head = await connection.send(request)
            lines = list(head.headers)
            if cookies is not None:
                keep_cookies(request, lines, cookies)
            body = connection.body()
            response = HttpResponse(head.status_code, httpx.Headers(lines), body, peer, lenient)
            # Left open, these generators would hold megabytes until the next collection.
            async with aclosing(body), aclosing(response._chunks):
                yield response

    async def aclose(self) -> None:
        """Close the idle connections, and the busy ones as they finish."""
        pools, self._pools = self._pools, {}
        for loop, pool in pools.copy().items():
            if loop is asyncio.get_running_loop():
                pool.close()
                await asyncio.sleep(0)  # asyncio closes a socket on its next turn.
            else:
                with suppress(RuntimeError):  # That loop has ended, and closed its pool.
                    loop.call_soon_threadsafe(pool.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @functools.cached_property
    def _proxies(self) -> Mapping[str, str]:
        return read_proxies()

    async def _pool(self) -> Pool:
        """The pool of the running loop, since a connection belongs to the loop that opened it."""
        loop = asyncio.get_running_loop()
        if pool := self._pools.get(loop):
            return pool
        for ended in [each for each in self._pools.copy() if each.is_closed()]:
            self._pools.pop(ended, None)
        pool = self._pools[loop] = self._new_pool()
        await pool.close_with_loop()
        return pool
