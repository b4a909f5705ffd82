"""One HTTP/1.1 connection, with h11 to speak the protocol.

It is reusable only when a reply was read to its end and nothing followed it. So no caller is ever
given the rest, or the surplus, of another's reply.
"""

from collections.abc import AsyncGenerator

import attrs
import h11

from .._call import Header, Origin, Request, Target
from .._failures import ConnectionLost, TunnelRefused
from .mending import MAX_HEAD_BYTES, HeadMender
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

    async def send(self, request: Request) -> h11.Response:
        """Send the request, and give the head of its reply."""
        head = self._head_of(request)
        if self.is_reusable:
            try:
                return await self._exchange(head, request.body)
            except (ConnectionLost, h11.RemoteProtocolError):
                # A kept connection may have gone bad just now, which says nothing of this request.
                if not request.repeatable:
                    raise
        await self._open()
        return await self._exchange(head, request.body)

    async def body(self) -> AsyncGenerator[bytes, None]:
        while isinstance(event := await self._next_event(), h11.Data):
            yield event.data

    def _head_of(self, request: Request) -> h11.Request:
        path, headers = request.target.path, request.headers
        if self.route.proxy and self.route.origin.scheme == "http":
            path, headers = f"{self.route.origin}{path}", headers + self._proxy_headers()
        return h11.Request(method=request.method, target=path, headers=headers)

    def _proxy_headers(self) -> list[Header]:
        authorization = self.route.proxy and self.route.proxy.authorization
        return [(b"proxy-authorization", authorization.encode())] if authorization else []

    async def _open(self) -> None:
        origin, proxy = self.route.origin, self.route.proxy
        secure = tls_context(lenient=self.route.lenient) if origin.scheme == "https" else None
        self.close()
        if proxy:
            # The user chose the proxy, so its own address is not for the guard to judge.
            self._socket = await connect(proxy.origin.host, proxy.origin.port, None)
            if proxy.origin.scheme == "https":
                await self._socket.start_tls(tls_context(), proxy.origin.host)
            if secure:
                await self._tunnel(origin.authority)
        else:
            self._socket = await connect(origin.host, origin.port, self._guard)
        if secure:
            await self._socket.start_tls(secure, origin.host)

    async def _tunnel(self, authority: str) -> None:
        headers = [(b"host", authority.encode()), *self._proxy_headers()]
        reply = await self._exchange(
            h11.Request(method="CONNECT", target=authority, headers=headers)
        )
        if not 200 <= reply.status_code < 300:
            raise TunnelRefused(reply.status_code)

    async def _exchange(self, head: h11.Request, body: bytes = b"") -> h11.Response:
        self._http = _new_parser()
        events = (head, h11.Data(data=body), h11.EndOfMessage())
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
