"""`HttpClient`: one request and one reply, with nothing followed, retried or remembered."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from http.cookiejar import CookieJar
from typing import Self

import httpx

from .._runtime.wrapping import WrapTransport, wrapper_in_force
from ._call import HttpCall, as_request
from ._cookies import add_cookies, keep_cookies
from ._failures import as_web_errors
from ._log import log_request
from ._response import HttpResponse
from ._transport.network import Guard
from ._transport.transport import Transport


class HttpClient:
    """Sends `HttpCall`s through a `Transport`, and decompresses the replies within bounds.

    The first three arguments are the transport's. `wrap_transport` is given that transport and
    returns the one to send through; without it, that of the service which is calling applies. The
    client has no timeout: put the whole exchange in `asyncio.timeout`.
    """

    def __init__(
        self,
        *,
        max_connections: int = 100,
        max_per_origin: int | None = None,
        guard: Guard | None = None,
        wrap_transport: WrapTransport | None = None,
    ) -> None:
        self._ours = Transport(
            max_connections=max_connections, max_per_origin=max_per_origin, guard=guard
        )
        self._wrap = wrap_transport
        self._wrapped: dict[int, tuple[WrapTransport, httpx.AsyncBaseTransport]] = {}
        """What each wrapper made, by its identity. Several services may share a plugin's client."""

    @asynccontextmanager
    async def open(
        self, call: HttpCall, *, cookies: CookieJar | None = None, lenient: bool = False
    ) -> AsyncIterator[HttpResponse]:
        """Send the call and yield the reply once its headers are in. Failures are `WebError`s.

        `lenient` forgives a server what browsers forgive it: malformed headers, a bad gzip trailer,
        compression that was not offered and older ciphers. It is not for a call that holds a key.
        """
        request = as_request(call, lenient)
        peer = request.url.netloc.decode()
        if cookies is not None:
            add_cookies(request, cookies)
        async with aclosing(await self._send(request, peer)) as reply:
            if cookies is not None:
                keep_cookies(request, reply, cookies)
            response = HttpResponse(reply, peer, lenient)
            # Left open, this generator would hold megabytes until the next collection.
            async with aclosing(response._chunks):
                yield response

    async def aclose(self) -> None:
        """Close the transports. A later use opens new connections."""
        wrapped, self._wrapped = self._wrapped, {}
        await self._ours.aclose()
        for _, transport in wrapped.values():
            await transport.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _send(self, request: httpx.Request, peer: str) -> httpx.Response:
        started_at = time.monotonic()
        try:
            with as_web_errors(peer):
                reply = await self._transport().handle_async_request(request)
        except BaseException as error:
            log_request(request, getattr(error, "code", type(error).__name__), started_at)
            raise
        log_request(request, reply.status_code, started_at)
        return reply

    def _transport(self) -> httpx.AsyncBaseTransport:
        if (wrap := self._wrap or wrapper_in_force.get()) is None:
            return self._ours
        if id(wrap) not in self._wrapped:
            self._wrapped[id(wrap)] = wrap, wrap(self._ours)
        return self._wrapped[id(wrap)][1]
