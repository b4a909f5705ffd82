"""The store that replicas share: Valkey or Redis, with memory standing in when it fails.

- Memory holds a value only if the server did not take it. That value is the newer, so memory is
  asked first, and a turn that began during an outage outlives the outage.
- Every count is also made in memory, so an outage does not hand out a fresh allowance.
- A full server evicts keys that expire. So the counters are in two keys that do not: their totals,
  and their ends by the server's clock. Each count removes those that have ended.
- After a failure the server is left alone for a while, and then one request tries it again.
- The blocking client runs in threads of our own. Its connections belong to no event loop, and a
  busy loop cannot be mistaken for a slow server.
"""

import asyncio
import logging
import math
import os
import socket
import ssl
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import valkey

from .._errors import SettingsError, describe
from .._runtime import metrics
from ..http._transport.tls import new_tls_context
from ._memory import MemoryStore
from ._protocol import MAX_ENTRY_BYTES, decode, encode

T = TypeVar("T")

_VALUES = "webseam:value:"
_COUNTERS = ("webseam:counters:ends", "webseam:counters:totals")
_EXPIRING_COUNTERS = "webseam:count:"  # The first stored form. A new window takes its count over.
_THREADS = 8
_SILENCE_SECONDS = 1.0  # To connect, and between bytes.
_COMMAND_SECONDS = 3.0  # In all: a name's lookup and a dripped reply have no other bound.
_RETRY_SECONDS = 2.0

_ADD_ONE = """
local ends, totals, expiring, name, lasts = KEYS[1], KEYS[2], KEYS[3], ARGV[1], ARGV[2]
local now = redis.call("TIME")
now = now[1] * 1000 + math.floor(now[2] / 1000)
for _, ended in ipairs(redis.call("ZRANGEBYSCORE", ends, 0, now)) do
    redis.call("ZREM", ends, ended)
    redis.call("HDEL", totals, ended)
end
if not redis.call("ZSCORE", ends, name) then
    local left = redis.call("PTTL", expiring)
    redis.call("HSET", totals, name, left > 0 and tonumber(redis.call("GET", expiring)) or 0)
    redis.call("ZADD", ends, now + (left > 0 and left or lasts), name)
end
return redis.call("HINCRBY", totals, name, 1)
"""

logger = logging.getLogger("webseam.store")


class _Unanswered(Exception):
    """The server did not do what was asked, and the operator has been told."""


class ValkeyStore:
    """A `Store` on a server, which falls back on this process's memory."""

    def __init__(self, url: str) -> None:
        self._server = _Server(url)
        self._memory = MemoryStore()

    @property
    def shared(self) -> bool:
        return self._server.is_up

    async def get(self, key: str) -> Any:
        return (await self.get_many([key]))[0]

    async def get_many(self, keys: Iterable[str]) -> list[Any]:
        keys = list(keys)
        values = {key: await self._memory.get(key) for key in keys}
        missing = [key for key, value in values.items() if value is None]

        def read(client: valkey.Valkey) -> dict[str, Any]:
            with client.pipeline(transaction=False) as steps:
                for key in missing:
                    steps.getrange(_VALUES + key, 0, MAX_ENTRY_BYTES)
                entries = steps.execute(raise_on_error=False)  # type: ignore[no-untyped-call]
            return dict(zip(missing, map(self._value_of, entries), strict=True))

        if missing:
            with suppress(_Unanswered):
                values |= await self._server.run(read)
        return [values[key] for key in keys]

    async def put(self, key: str, value: object, seconds: float) -> None:
        entry = encode(value, seconds)
        if entry is None:
            await self.delete(key)
            return
        try:
            await self._server.run(
                lambda client: client.set(_VALUES + key, entry, px=_milliseconds(seconds))
            )
        except _Unanswered:
            self._memory.keep(key, entry, seconds)
        else:
            await self._memory.delete(key)

    async def delete(self, key: str) -> None:
        await self._memory.delete(key)
        with suppress(_Unanswered):
            await self._server.run(lambda client: client.delete(_VALUES + key))

    async def count(self, key: str, seconds: float) -> int:
        own_total = await self._memory.count(key, seconds)

        def add_one(client: valkey.Valkey) -> int:
            names, lasts = (*_COUNTERS, _EXPIRING_COUNTERS + key), str(_milliseconds(seconds))
            return cast(int, client.eval(_ADD_ONE, len(names), *names, key, lasts))

        try:
            return await self._server.run(add_one)
        except _Unanswered:
            return own_total

    async def aclose(self) -> None:
        self._server.close()

    def _value_of(self, entry: bytes | valkey.ResponseError) -> Any:
        try:
            if isinstance(entry, valkey.ResponseError):
                raise entry
            return decode(entry) if entry else None
        except (valkey.ResponseError, ValueError) as error:
            self._server.note_refusal(describe(error))
            return None


class _Server:
    """Runs commands while the server answers, and says once when it does not."""

    def __init__(self, url: str) -> None:
        self._client = _client_for(url)
        parts = urlsplit(url)
        self._name = parts.netloc.rpartition("@")[2] or parts.path
        self._password = self._client.get_connection_kwargs().get("password")
        self._threads: dict[int, ThreadPoolExecutor] = {}  # By process: a fork inherits none.
        self._retry_at: float | None = None  # Set while the server is down.
        self._queue_moved_at = 0.0
        self._refusal_told = False

    @property
    def is_up(self) -> bool:
        return self._retry_at is None

    async def run(self, command: Callable[[valkey.Valkey], T]) -> T:
        """The command's result, or `_Unanswered`."""
        is_retry = self._retry_at is not None
        if self._retry_at is not None:
            if time.monotonic() < self._retry_at:
                raise _Unanswered
            self._retry_at = time.monotonic() + _COMMAND_SECONDS  # The others go on from memory.
        started_at: float | None = None

        def attempt() -> T:
            nonlocal started_at
            started_at = self._queue_moved_at = time.monotonic()
            return self._attempt(command, is_retry)

        queued_at = time.monotonic()
        job = self._own_threads().submit(attempt)
        answer = asyncio.wrap_future(job)
        try:
            while not job.done():
                # A queue that moves is no outage. One that stands still has every thread stuck.
                waiting_since = started_at or max(queued_at, self._queue_moved_at)
                patience = waiting_since + _COMMAND_SECONDS - time.monotonic()
                if patience <= 0:
                    self._went_down(f"no answer in {_COMMAND_SECONDS:g} s")
                    raise _Unanswered
                await asyncio.wait([answer], timeout=patience)
            return await answer
        finally:
            answer.cancel()

    def note_refusal(self, reason: str) -> None:
        """Report a full or read-only server, or garbage in one key. Other commands may work."""
        metrics.STORE_FAILURES.add()
        already_told, self._refusal_told = self._refusal_told, True
        if not already_told:
            self._warn("refused a command or holds garbage", reason, "Memory stands in for it.")

    def close(self) -> None:
        if threads := self._threads.pop(os.getpid(), None):
            threads.shutdown(wait=False)
        self._client.connection_pool.disconnect(inuse_connections=False)

    def _own_threads(self) -> ThreadPoolExecutor:
        process = os.getpid()
        return self._threads.get(process) or self._threads.setdefault(
            process, ThreadPoolExecutor(_THREADS, "webseam-store")
        )

    def _attempt(self, command: Callable[[valkey.Valkey], T], is_retry: bool) -> T:
        if self._retry_at is not None and not is_retry:  # It went down while this one queued.
            raise _Unanswered
        try:
            result = command(self._client)
        except valkey.ResponseError as error:
            self.note_refusal(describe(error))
            raise _Unanswered from None
        except Exception as error:  # What is not Valkey at all fails the client in many ways.
            self._went_down(describe(error))
            raise _Unanswered from None
        if is_retry:
            self._retry_at = None
            logger.info("The store at %s answers again.", self._name)
        return result

    def _went_down(self, reason: str) -> None:
        metrics.STORE_FAILURES.add()
        was_up = self.is_up
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        if was_up:
            self._warn("cannot be used", reason, "Requests go on from memory until it answers.")

    def _warn(self, problem: str, reason: str, consequence: str) -> None:
        if self._password:
            reason = reason.replace(self._password, "[password]")
        logger.warning("The store at %s %s (%s). %s", self._name, problem, reason, consequence)


class _TlsConnection(valkey.SSLConnection):
    """Trusts what our HTTP requests trust, and obeys the URL's `ssl_` options.

    The client's own context takes other authorities, and its checks vary with Python's version.
    """

    def _wrap_socket_with_ssl(self, sock: socket.socket) -> socket.socket:
        context = new_tls_context()
        context.check_hostname = self.check_hostname and self.cert_reqs != ssl.CERT_NONE
        context.verify_mode = self.cert_reqs
        if self.ca_certs or self.ca_path or self.ca_data:
            context.load_verify_locations(self.ca_certs, self.ca_path, self.ca_data)
        if self.certfile:
            context.load_cert_chain(self.certfile, self.keyfile, self.certificate_password)
        if self.ssl_min_version:
            context.minimum_version = ssl.TLSVersion(int(self.ssl_min_version))
        if self.ssl_ciphers:
            context.set_ciphers(self.ssl_ciphers)
        return context.wrap_socket(sock, server_hostname=self.host)


def _client_for(url: str) -> valkey.Valkey:
    try:
        parts = urlsplit(url)
        if "@" in parts.path + parts.query + parts.fragment:
            raise ValueError("a password was cut short, and would be taken for the host")
        client: valkey.Valkey = valkey.Valkey.from_url(url, socket_timeout=_SILENCE_SECONDS)
        pool = client.connection_pool
        if pool.connection_class is valkey.SSLConnection:
            # Left to itself, the client gives the password to any holder of a trusted certificate.
            pool.connection_kwargs.setdefault("ssl_check_hostname", True)
            if "ocsp" not in parts.query:  # Only the client's own handshake can check that.
                pool.connection_class = _TlsConnection
        pool.make_connection()  # Checks the options, and connects to nothing.
    except (ValueError, TypeError, valkey.ValkeyError):
        raise SettingsError(  # The client's own words may quote the password.
            "Bad value for store_url: expected one such as valkey://host:6379/0, or valkeys://, "
            "redis://, rediss:// or unix://. Percent-encode any /, ? or # in a password."
        ) from None
    return client


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))
