"""`Transport`: the pool of connections, behind httpx's interface."""

import asyncio
import functools
from contextlib import suppress

import httpx

from .._urls import Origin, parse_target
from .connection import Route
from .network import Guard, check_local_resolution
from .patched import send_through_patches
from .pool import Pool
from .proxy import Proxies

LENIENT = "webseam.lenient"
"""The extension of a request whose server is forgiven malformed headers and older ciphers."""
REPEATABLE = "webseam.repeatable"
"""The extension of a request that, like any GET, is sent again if a kept connection fails it."""


class Transport(httpx.AsyncBaseTransport):
    """Sends HTTP/1.1 over kept connections, and survives any number of cancellations.

    It obeys the proxy settings, trusts the system's authorities and the public ones, and keeps a
    request's httpx timeouts. `guard(host, address)` sees every address that a host resolves to,
    before any is used, and raises to forbid the request. Any thread, asyncio loop or forked child
    may use it, and the limits on connections hold for each loop.
    """

    def __init__(
        self,
        *,
        max_connections: int = 100,
        max_per_origin: int | None = None,
        guard: Guard | None = None,
    ) -> None:
        self._guard = guard
        self._new_pool = functools.partial(Pool, max_connections, max_per_origin, guard)
        self._pools: dict[asyncio.AbstractEventLoop, Pool] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await request.aread()
        return await send_through_patches(request, self._send)

    async def aclose(self) -> None:
        """Close the idle connections, and the busy ones as they finish. A later use opens more."""
        pools, self._pools = self._pools, {}
        for loop, pool in pools.copy().items():
            if loop is asyncio.get_running_loop():
                pool.close()
                await asyncio.sleep(0)  # asyncio closes a socket on its next turn.
            else:
                with suppress(RuntimeError):  # That loop has ended, and closed its pool.
                    loop.call_soon_threadsafe(pool.close)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        origin, options = _origin_of(request.url), request.extensions
        route = Route(origin, await self._proxies.choose(origin), options.get(LENIENT, False))
        is_repeatable = request.method == "GET" or options.get(REPEATABLE, False)
        pool = await self._pool()
        lease = await pool.lease(route, options.get("timeout", {}).get("pool"))
        try:
            if route.proxy and self._guard:
                await check_local_resolution(origin.host, self._guard)
            head = await lease.connection.send(request, is_repeatable)
        except BaseException:
            await lease.aclose()
            raise
        details = {"http_version": b"HTTP/" + head.http_version, "reason_phrase": head.reason}
        return httpx.Response(
            head.status_code, headers=head.headers.raw_items(), stream=lease, extensions=details
        )

    @functools.cached_property
    def _proxies(self) -> Proxies:
        return Proxies.read()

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


def _origin_of(url: httpx.URL) -> Origin:
    """The origin as a browser reads it, so that `0x7f.1` is an address and not a name."""
    try:
        return parse_target(f"{url.scheme}://{url.netloc.decode()}").origin
    except ValueError as error:
        raise httpx.UnsupportedProtocol(f"The request cannot be sent: {error}.") from None
