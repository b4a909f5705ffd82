"""Get a reply to the client as it is made, and stop making it when the client leaves."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from .._conversation.events import Emit, Event, Turn
from .._errors import GatewayError
from .._json import Json, dumps
from .._protocols.reply import Reply
from .log import CLIENT_LEFT, Record

MAX_REQUEST_SECONDS = 3_600
STATUS_WAIT_SECONDS = 15
"""How long a stream's headers wait for the upstream, so that a refusal can keep its status."""

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


def json_response(
    body: Json, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(dumps(body), status, headers, media_type="application/json")


class Delivery:
    """An ASGI response. `work` runs in a task of its own, and is never held up by the client."""

    def __init__(
        self,
        work: Callable[[Emit], Awaitable[Turn]],
        reply: Reply,
        record: Record,
        keep_alive: float,
    ) -> None:
        self._work = work
        self._reply = reply
        self._record = record
        self._keep_alive = keep_alive
        self._wake = asyncio.Event()
        self._has_output = False
        self._ending: Json | GatewayError | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        writer = asyncio.create_task(self._write(scope, receive, send))
        watcher = asyncio.create_task(_cancel_on_disconnect(receive, writer))
        tasks = [writer, watcher, asyncio.create_task(self._produce())]
        try:
            # The margin lets the error of a request that ran out of time be written.
            await asyncio.wait([writer], timeout=MAX_REQUEST_SECONDS + 10)
            if not writer.done() or writer.cancelled() or isinstance(writer.exception(), OSError):
                self._record.status = self._record.status if self._ending else CLIENT_LEFT
            else:
                writer.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _produce(self) -> None:
        try:
            async with asyncio.timeout(MAX_REQUEST_SECONDS):
                self._ending = self._reply.finish(await self._work(self._emit))
        except TimeoutError:
            message = f"The request ran for {MAX_REQUEST_SECONDS} seconds, the most allowed."
            self._ending = self._record.failed(GatewayError(504, message, code="request_timeout"))
        except Exception as failure:
            self._ending = self._record.failed(failure)
        self._wake.set()

    def _emit(self, event: Event) -> None:
        self._record.saw_output()
        self._reply.feed(event)
        if self._reply.streamed:
            self._has_output = True
            self._wake.set()

    async def _write(self, scope: Scope, receive: Receive, send: Send) -> None:
        streamed = self._reply.streamed
        await self._woken_within(STATUS_WAIT_SECONDS if streamed else None)
        ending = self._ending
        if isinstance(ending, GatewayError) and not self._has_output:
            body = self._reply.error_body(ending)
            await json_response(body, ending.status, ending.headers)(scope, receive, send)
        elif isinstance(ending, dict) and not streamed:
            await json_response(ending)(scope, receive, send)
        else:
            await self._stream(send)

    async def _stream(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        due = 0.0
        while self._ending is None:
            if written := self._reply.take():
                await send({"type": "http.response.body", "body": written, "more_body": True})
                due = time.monotonic() + self._keep_alive
            if not await self._woken_within(due - time.monotonic()) and self._ending is None:
                self._reply.keep_alive()
        if isinstance(self._ending, GatewayError):
            self._reply.fail(self._ending)
        await send({"type": "http.response.body", "body": self._reply.take()})

    async def _woken_within(self, seconds: float | None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._wake.wait()
        woken = self._wake.is_set()
        self._wake.clear()
        return woken


async def _cancel_on_disconnect(receive: Receive, task: asyncio.Task[None]) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    task.cancel()
