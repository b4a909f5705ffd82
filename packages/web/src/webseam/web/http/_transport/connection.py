"""One HTTP/1.1 connection, with h11 to speak the protocol.

It is reusable only when a reply was read to its end and nothing followed it. So no caller is ever
given the rest, or the surplus, of another's reply.
"""

import asyncio
from contextlib import suppress

import attrs
import h11
import httpx

from .._urls import Origin, Target
from .failures import NETWORK_FAILURES, ConnectionLost, TunnelRefused, raise_as_httpx
from .mending import MAX_HEAD_BYTES, Header, HeadMender
from .network import Guard, Socket, connect
from .tls import tls_context


@attrs.frozen
class Route:
    """All that two requests must have in common to share a connection."""

    origin: Origin
    proxy: Target | None
    lenient: bool

    @property
    def peer(self) -> str:
        through = f" (through the proxy {self.proxy.origin})" if self.proxy else ""
        return self.origin.name + through


class Connection:
    """Opens its socket at the first request, and again if the one that it kept has gone bad."""

    def __init__(self, route: Route, guard: Guard | None) -> None:
        self.route = route
        self._guard = guard
        self._socket = Socket()  # One that leads nowhere, until the first request.
        self._http = _new_parser()

    @property
    def is_reusable(self) -> bool:
        is_done = self._http.our_state is self._http.their_state is h11.DONE
        return is_done and self._http.trailing_data == (b"", False) and self._socket.is_quiet

    def close(self) -> None:
        self._socket.abort()

    async def send(self, request: httpx.Request, is_repeatable: bool) -> h11.Response:
        """Send the request, whose body has been read, and give the head of its reply."""
        timeouts = request.extensions.get("timeout", {})
        # A kept connection may have gone bad just now, which says nothing of this request.
        stale = (ConnectionLost, h11.RemoteProtocolError) if is_repeatable else ()
        try:
            head = self._head_of(request)
            if self.is_reusable:
                with suppress(*stale):
                    return await self._exchange(head, request.content, timeouts.get("read"))
            await self._open_within(timeouts.get("connect"))
            return await self._exchange(head, request.content, timeouts.get("read"))
        except NETWORK_FAILURES as failure:
            raise_as_httpx(failure, self.route.peer, httpx.ReadTimeout)

    async def read_body(self) -> bytes | None:
        """The next piece of the reply's body, or `None` at its end."""
        if self._http.their_state in (h11.DONE, h11.MUST_CLOSE):
            return None
        try:
            event = await self._next_event()
        except NETWORK_FAILURES as failure:
            raise_as_httpx(failure, self.route.peer, httpx.ReadTimeout)
        return bytes(event.data) if isinstance(event, h11.Data) else None

    def _head_of(self, request: httpx.Request) -> h11.Request:
        target, headers = request.url.raw_path, request.headers.raw
        origin, proxy = self.route.origin, self.route.proxy
        if proxy and proxy.origin.scheme != "socks5" and origin.scheme == "http":
            target, headers = str(origin).encode() + target, headers + self._proxy_headers()
        return h11.Request(method=request.method, target=target, headers=headers)

    def _proxy_headers(self) -> list[Header]:
        login = self.route.proxy.authorization if self.route.proxy else None
        return [(b"proxy-authorization", login.encode())] if login else []

    async def _open_within(self, seconds: float | None) -> None:
        try:
            async with asyncio.timeout(seconds):
                await self._open()
        except TimeoutError as failure:
            raise_as_httpx(failure, self.route.peer, httpx.ConnectTimeout)

    async def _open(self) -> None:
        origin = self.route.origin
        secure = tls_context(lenient=self.route.lenient) if origin.scheme == "https" else None
        self.close()
        if self.route.proxy:
            await self._open_through(self.route.proxy)
        else:
            self._socket = await connect(origin.host, origin.port, self._guard)
        if secure:
            await self._socket.start_tls(secure, origin.host)

    async def _open_through(self, proxy: Target) -> None:
        # The user chose the proxy, so its own address is not for the guard to judge.
        self._socket = await connect(proxy.origin.host, proxy.origin.port, None)
        if proxy.origin.scheme == "https":
            await self._socket.start_tls(tls_context(), proxy.origin.host)
        if proxy.origin.scheme == "socks5":
            from .socks import open_tunnel

            await open_tunnel(self._socket, self.route.origin, proxy.login)
        elif self.route.origin.scheme == "https":
            await self._tunnel(self.route.origin.authority)

    async def _tunnel(self, authority: str) -> None:
        headers = [(b"host", authority.encode()), *self._proxy_headers()]
        reply = await self._exchange(
            h11.Request(method="CONNECT", target=authority, headers=headers)
        )
        if not 200 <= reply.status_code < 300:
            raise TunnelRefused(f"with HTTP {reply.status_code}")

    async def _exchange(
        self, head: h11.Request, body: bytes = b"", read_timeout: float | None = None
    ) -> h11.Response:
        self._http, self._socket.read_timeout = _new_parser(), read_timeout
        events = (
            (head, h11.Data(data=body), h11.EndOfMessage()) if body else (head, h11.EndOfMessage())
        )
        self._socket.write(b"".join(self._http.send(event) or b"" for event in events))
        if self.route.lenient:
            self._http.receive_data(await self._mended_head())
        while isinstance(event := await self._next_event(), h11.InformationalResponse):
            pass
        if not isinstance(event, h11.Response):
            raise ConnectionLost
        return event

    async def _mended_head(self) -> bytes:
        mender = HeadMender()
        while data := await self._socket.read():
            if mended := mender.feed(data):
                return mended
        raise ConnectionLost

    async def _next_event(self) -> object:
        data = None
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                data = await self._socket.read()
                self._http.receive_data(data)
        except h11.RemoteProtocolError:
            if data == b"":
                raise ConnectionLost from None
            raise
        return event


def _new_parser() -> h11.Connection:
    return h11.Connection(h11.CLIENT, max_incomplete_event_size=MAX_HEAD_BYTES)
