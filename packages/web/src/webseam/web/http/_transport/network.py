"""Names and sockets, on plain asyncio.

Two things make this worth owning. A name is resolved once and the connection goes to an address
that the guard has seen. And closing never awaits, so no cancellation can leave a socket open.
"""

import asyncio
import ipaddress
import itertools
import os
import re
import socket
import ssl
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from typing import Any, cast

from ..._policy.addresses import fake_ip_range
from .failures import ConnectionLost

Guard = Callable[[str, str], None]
"""Called with a host and each address that it resolves to; raises to forbid the connection."""

_BUFFER_BYTES = 256 * 1024
_SECONDS_PER_ADDRESS = 3
_SECONDS_FOR_A_LOCAL_ANSWER = 2
_PRIVATE_SUFFIXES = r"corp|home|home\.arpa|internal|intranet|lan|local|localdomain|localhost"
_NEVER_PUBLIC = re.compile(rf"([^.]+|.+\.({_PRIVATE_SUFFIXES}))\.*")


def _look_up(host: str) -> Future[list[Any]]:
    """Start a lookup in a thread that nothing waits for, since it cannot be cancelled."""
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


async def check_local_resolution(host: str, guard: Guard) -> None:
    """Show the guard what this machine can learn of a name that a proxy or vendor will resolve."""
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_LOCAL_ANSWER):
            answers = await resolve(host)
    except (OSError, UnicodeError):
        answers = []  # Often only they can resolve outside names.
    addresses = [address for address in answers if not fake_ip_range(host, address)]
    if not addresses and is_never_public(host):
        addresses = ["0.0.0.0"]
    for address in addresses:
        guard(host, address)


def is_never_public(host: str) -> bool:
    return ":" not in host and bool(_NEVER_PUBLIC.fullmatch(host))


class Socket(asyncio.Protocol):
    """One TCP connection, with or without TLS."""

    def __init__(self) -> None:
        self.read_timeout: float | None = None
        self._pid = os.getpid()
        self._transport: asyncio.Transport | None = None
        self._received: deque[bytes] = deque()
        self._unread_bytes = 0
        self._changed = asyncio.Event()
        self._ended = False
        self._error: Exception | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received.append(data)
        self._unread_bytes += len(data)
        self._changed.set()
        if self._transport and self._unread_bytes > _BUFFER_BYTES:
            self._transport.pause_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._transport, self._ended, self._error = None, True, error
        self._changed.set()

    @property
    def is_quiet(self) -> bool:
        """Whether the socket is open, and the peer has sent nothing that is still unread."""
        return not self._ended and not self._received

    async def read(self) -> bytes:
        """The next bytes to arrive, or none at the end."""
        while self.is_quiet:
            self._changed.clear()
            if self._transport:
                self._transport.resume_reading()
            async with asyncio.timeout(self.read_timeout) if self.read_timeout else nullcontext():
                await self._changed.wait()
        if self._received:
            self._unread_bytes -= len(self._received[0])
            return self._received.popleft()
        if self._error:
            raise ConnectionLost
        return b""

    def write(self, data: bytes) -> None:
        # Request bodies are in memory already, so there is nothing to gain by waiting to drain.
        if self._transport and not self._transport.is_closing():
            self._transport.write(data)

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        if not self._transport or self._transport.is_closing() or self._received:
            raise ConnectionLost
        secured = await asyncio.get_running_loop().start_tls(
            self._transport, self, context, server_hostname=host.rstrip(".")
        )
        if not self._ended:
            self._transport = secured

    def abort(self) -> None:
        # A forked child shares its parent's selector, and would take the socket off it.
        if self._transport and self._pid == os.getpid():
            self._transport.abort()


async def open_socket(address: str, port: int) -> Socket:
    _, opened = await asyncio.get_running_loop().create_connection(Socket, address, port)
    return opened


async def connect(host: str, port: int, guard: Guard | None) -> Socket:
    """Connect to the first of the host's addresses that answers, once the guard has seen all."""
    addresses = await resolve(host)
    if guard:
        for address in addresses:
            guard(host, address)
    for address in addresses[:-1]:
        with suppress(OSError):
            async with asyncio.timeout(_SECONDS_PER_ADDRESS):
                return await open_socket(address, port)
    return await open_socket(addresses[-1], port)
