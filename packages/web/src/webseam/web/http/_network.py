"""Sockets for httpcore, on plain asyncio.

Two things make this worth owning. A name is resolved once and the connection goes to an address
that the guard has seen. And closing never awaits, so no cancellation can leave a socket open.
"""

import asyncio
import ipaddress
import itertools
import socket
import ssl
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, cast

import httpcore

Guard = Callable[[str, str], None]
"""Called with a host and each address that it resolves to; raises to forbid the connection."""

_BUFFER_BYTES = 256 * 1024
_SECONDS_PER_ADDRESS = 3


def _look_up(host: str) -> Future[list[Any]]:
    """A lookup cannot be cancelled, so it gets a thread that neither others nor exit wait for."""
    found: Future[list[Any]] = Future()

    def run() -> None:
        try:
            found.set_result(socket.getaddrinfo(host, None, socket.AF_UNSPEC, socket.SOCK_STREAM))
        except Exception as error:
            found.set_exception(error)

    found.set_running_or_notify_cancel()
    threading.Thread(target=run, name="webseam-resolver", daemon=True).start()
    return found


async def resolve(host: str) -> list[str]:
    """The addresses of a host, with IPv4 and IPv6 taking turns in case one of them is down."""
    try:
        return [str(ipaddress.ip_address(host))]
    except ValueError:
        pass
    found = await asyncio.wrap_future(_look_up(host))
    families: dict[int, list[str]] = {}
    for family, _, _, _, address in found:
        families.setdefault(family, []).append(str(address[0]))
    turns = itertools.zip_longest(*families.values())
    return list(dict.fromkeys(address for turn in turns for address in turn if address))


class Socket(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """One connection. Deadlines belong to the caller, so httpcore's timeouts are ignored."""

    def __init__(self) -> None:
        self._transport: asyncio.Transport | None = None
        self._buffer = bytearray()
        self._changed = asyncio.Event()
        self._ended = False
        self._error: Exception | None = None
        self.unanswered = False
        """Nothing has been read since the last write."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        self._changed.set()
        if self._transport and len(self._buffer) > _BUFFER_BYTES:
            self._transport.pause_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._transport, self._ended, self._error = None, True, error
        self._changed.set()

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while not self._buffer and not self._ended:
            self._changed.clear()
            if self._transport:
                self._transport.resume_reading()
            await self._changed.wait()
        if self._error and not self._buffer:
            raise httpcore.ReadError(self._error)
        self.unanswered = False
        data = bytes(self._buffer[:max_bytes])
        del self._buffer[:max_bytes]
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self.unanswered = True
        # Request bodies are in memory already, so there is nothing to gain by waiting to drain.
        if self._transport and not self._transport.is_closing():
            self._transport.write(buffer)

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.AsyncNetworkStream:
        if not self._transport or self._transport.is_closing() or self._buffer:
            raise httpcore.ConnectError("the server did not wait for the TLS handshake")
        secured = await asyncio.get_running_loop().start_tls(
            self._transport, self, ssl_context, server_hostname=(server_hostname or "").rstrip(".")
        )
        if not self._ended:
            self._transport = secured
        return self

    def abort(self) -> None:
        if self._transport:
            self._transport.abort()

    async def aclose(self) -> None:
        self.abort()

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":  # httpcore asks this of an idle connection before reusing it.
            return self._ended or bool(self._buffer)
        return self._transport.get_extra_info(info) if self._transport else None


async def open_socket(address: str, port: int) -> Socket:
    _, opened = await asyncio.get_running_loop().create_connection(Socket, address, port)
    return opened


class Backend(httpcore.AsyncNetworkBackend):
    """Opens the socket of a pool of one, and keeps hold of it to close it at any moment."""

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self._socket: Socket | None = None

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> Socket:
        addresses = await resolve(host)
        if self._guard:
            for address in addresses:
                self._guard(host, address)
        self.abort()
        for address in addresses[:-1]:
            try:
                async with asyncio.timeout(_SECONDS_PER_ADDRESS):
                    self._socket = await open_socket(address, port)
                    return self._socket
            except OSError:
                continue
        self._socket = await open_socket(addresses[-1], port)
        return self._socket

    @property
    def unanswered(self) -> bool:
        return bool(self._socket and self._socket.unanswered)

    def abort(self) -> None:
        if self._socket:
            self._socket.abort()
