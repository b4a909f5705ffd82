"""Get a reply to the client as it is made, and stop making it when the client leaves.

Invariants:

- An error that comes before any output keeps its HTTP status, even if a stream was asked for.
- A stream is written by a task of its own, so keep-alives flow while the model or a search works.
- Nothing outlives the request: not the work, and not a write to a client that has stopped reading.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TypeVar

import attrs
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from .._conversation.events import Emit, Event, Turn
from .._errors import GatewayError
from .._json import Json, dumps
from .._protocols.reply import Reply
from .log import Record

T = TypeVar("T")

MAX_REQUEST_SECONDS = 3_600
STATUS_WAIT_SECONDS = 15
"""How long a stream's headers wait for the upstream, so that a refusal can keep its status."""

_LAST_WRITE_SECONDS = 10  # For the error of a request that ran out of time.
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


def json_response(
    body: Json, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(dumps(body), status, headers, media_type="application/json")


async def while_connected(work: Awaitable[T], receive: Receive) -> T:
    """Await the work until the request's deadline, or raise `ClientDisconnect` when it leaves."""

    async def expire_on_disconnect(deadline: asyncio.Timeout) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        if not deadline.expired():
            deadline.reschedule(0)

    try:
        async with asyncio.timeout(MAX_REQUEST_SECONDS) as deadline:
            watcher = asyncio.create_task(expire_on_disconnect(deadline))
            try:
                return await work
            finally:
                has_left = watcher.done()
                watcher.cancel()
    except TimeoutError:
        if has_left:
            raise ClientDisconnect from None
        message = f"The request ran for {MAX_REQUEST_SECONDS} seconds, the most allowed."
        raise GatewayError(504, message, code="request_timeout") from None


@attrs.define
class Delivery:
    """An ASGI response that runs `work`, and sends what that makes of `reply`."""

    work: Callable[[Emit], Awaitable[Turn]]
    reply: Reply
    record: Record
    keep_alive: float
    _client_left: bool = attrs.field(default=False, init=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.reply.streamed:
            await self._send_stream(scope, receive, send)
            return
        ending = await self._run(self._feed, receive)
        if not self._client_left:
            await self._as_response(ending)(scope, receive, send)

    async def _send_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        stream = _Stream(self.reply, self.keep_alive, send)

        def emit(event: Event) -> None:
            self._feed(event)
            stream.wake()

        writer = asyncio.create_task(stream.write_until_ended())
        try:
            ending = await self._run(emit, receive)
            if self._client_left:
                return
            if isinstance(ending, GatewayError):
                if not stream.has_begun:
                    writer.cancel()
                    await self._as_response(ending)(scope, receive, send)
                    return
                self.reply.fail(ending)
            stream.end()
            seconds_left = MAX_REQUEST_SECONDS - self.record.seconds
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_left + _LAST_WRITE_SECONDS):
                    await writer
        finally:
            writer.cancel()

    async def _run(self, emit: Emit, receive: Receive) -> Json | GatewayError:
        """Do the work, until its deadline or until the client leaves."""
        try:
            return self.reply.finish(await while_connected(self.work(emit), receive))
        except Exception as failure:
            self._client_left = isinstance(failure, ClientDisconnect)
            return self.record.failed(failure)

    def _feed(self, event: Event) -> None:
        self.record.saw_output()
        self.reply.feed(event)

    def _as_response(self, ending: Json | GatewayError) -> Response:
        if isinstance(ending, GatewayError):
            return json_response(self.reply.error_body(ending), ending.status, ending.headers)
        return json_response(ending)


class _Stream:
    """Writes a reply's frames as they appear, and keep-alives between them."""

    def __init__(self, reply: Reply, keep_alive: float, send: Send) -> None:
        self.has_begun = False
        """Whether status 200 has been sent, or is about to be."""
        self._reply = reply
        self._keep_alive = keep_alive
        self._send = send
        self._woken = asyncio.Event()
        self._has_ended = False

    def wake(self) -> None:
        self.has_begun = True
        self._woken.set()

    def end(self) -> None:
        self._has_ended = True
        self.wake()

    async def write_until_ended(self) -> None:
        await self._woken_within(STATUS_WAIT_SECONDS)
        self.has_begun = True
        with suppress(OSError):  # How some servers say that the client has left.
            start = {"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS}
            await self._send(start)
            await self._write_frames()
            await self._send({"type": "http.response.body", "body": self._reply.take()})

    async def _write_frames(self) -> None:
        keep_alive_due = 0.0
        while not self._has_ended:
            if written := self._reply.take():
                await self._send({"type": "http.response.body", "body": written, "more_body": True})
                keep_alive_due = time.monotonic() + self._keep_alive
            if not await self._woken_within(keep_alive_due - time.monotonic()):
                self._reply.keep_alive()

    async def _woken_within(self, seconds: float) -> bool:
        if not self._woken.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._woken.wait()
        was_woken = self._woken.is_set()
        self._woken.clear()
        return was_woken
