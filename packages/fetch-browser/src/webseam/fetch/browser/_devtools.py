"""The DevTools protocol on a pipe: JSON messages, each ended by a NUL.

No command waits for ever on a browser or a tab that is gone: each ends in a `WebError`.
"""

import asyncio
import itertools
import json
from collections.abc import Callable
from typing import Any, NamedTuple, cast

from webseam.web import WebError

Message = dict[str, Any]

_MAX_MESSAGE_BYTES = 100_000_000  # A page chooses the size of some. Larger ones are passed over.


class Refused(WebError):
    """Chromium would not carry out a command, mostly because its subject has just gone."""

    def __init__(self, method: str, reason: str) -> None:
        super().__init__(
            f"The browser refused {method} ({reason[:200]}). Try again, or use another source.",
            "WEB_BROWSER_FAILED",
        )


def _browser_gone() -> WebError:
    return WebError(
        "The browser ended while it rendered the page. Try again: a new one will be started.",
        "WEB_BROWSER_FAILED",
    )


def _tab_crashed() -> WebError:
    return WebError(
        "The page crashed the browser's tab, probably by using too much memory. Use another "
        "source.",
        "WEB_BROWSER_FAILED",
    )


def _tab_closed() -> WebError:
    return WebError("The page closed its own window. Use another source.", "WEB_BROWSER_FAILED")


class Session:
    """The commands and events of one tab, or with no `id` those of the browser itself."""

    def __init__(self, connection: "Connection", id: str | None) -> None:
        self._connection = connection
        self.id = id
        self.handlers: dict[str, Callable[[Message], None]] = {}
        self.waiting: dict[int, asyncio.Future[Message]] = {}
        self.failure: Callable[[], WebError] | None = None

    async def send(self, method: str, **params: object) -> Message:
        """The command's result. Commands are carried out in the order in which they are sent."""
        if self.failure:
            raise self.failure()
        number = self._connection.write(self.id, method, params)
        self.waiting[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await self.waiting[number]
        finally:
            del self.waiting[number]
        if "error" in reply:
            raise Refused(method, reply["error"]["message"])
        return cast(Message, reply["result"])

    def tell(self, method: str, **params: object) -> None:
        """Send a command whose outcome does not matter."""
        if not self.failure:
            self._connection.write(self.id, method, params)

    def receive(self, message: Message) -> None:
        if "id" in message:
            future = self.waiting.get(message["id"])
            if future and not future.done():
                future.set_result(message)
        elif message["method"] == "Inspector.targetCrashed":
            self.fail(_tab_crashed)
        elif message["method"] == "Inspector.detached":
            self.fail(_tab_closed)
        elif handler := self.handlers.get(message["method"]):
            handler(message["params"])

    def fail(self, failure: Callable[[], WebError]) -> None:
        self.failure = self.failure or failure
        for future in self.waiting.values():
            if not future.done():
                future.set_exception(failure())


class Connection(asyncio.Protocol):
    """The pipe, which hands each message to its session."""

    def __init__(self) -> None:
        self.browser = Session(self, None)
        self._sessions: dict[str | None, Session] = {None: self.browser}
        self._numbers = itertools.count(1)
        self._unfinished: bytearray | None = bytearray()  # `None` within an oversized message.

    @property
    def is_open(self) -> bool:
        return self.browser.failure is None

    def attach(self, id: str) -> Session:
        session = self._sessions[id] = Session(self, id)
        session.failure = self.browser.failure
        return session

    def detach(self, session: Session) -> None:
        del self._sessions[session.id]

    def write(self, session: str | None, method: str, params: Message) -> int:
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": params}
        if session:
            message["sessionId"] = session
        self._transport.write(json.dumps(message).encode() + b"\0")
        return number

    def close(self) -> None:
        self._transport.abort()
        self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, _: Exception | None) -> None:
        for session in self._sessions.values():
            session.fail(_browser_gone)

    def data_received(self, data: bytes) -> None:
        *endings, beginning = data.split(b"\0")
        for ending in endings:
            if self._unfinished is not None:
                self._dispatch(json.loads((self._unfinished + ending).decode(errors="replace")))
            self._unfinished = bytearray()
        if self._unfinished is not None:
            self._unfinished += beginning
            if len(self._unfinished) > _MAX_MESSAGE_BYTES:
                self._unfinished = None

    def _dispatch(self, message: Message) -> None:
        if session := self._sessions.get(message.get("sessionId")):
            session.receive(message)


class Tab(NamedTuple):
    """A blank tab in a context of its own."""

    session: Session
    main_frame: str
