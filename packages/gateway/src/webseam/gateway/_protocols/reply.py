"""The contract of a reply encoder."""

import abc
import asyncio
from typing import ClassVar

from .._conversation.events import Event, Turn, WebFinished
from .._conversation.values import Conversation
from .._errors import ERROR_TYPES, GatewayError
from .._json import Json, get
from .citations import Sources
from .sse import frame

MAX_UNSENT_BYTES = 256 * 1024


class Reply(abc.ABC):
    """Turns events into a stream and into a whole body at once, so the two cannot disagree."""

    named_events: ClassVar[bool] = True
    carries_state: ClassVar[bool] = True
    """Whether the client will send our calls and their results back to us."""

    def __init__(self, request: Json, conversation: Conversation) -> None:
        self.streamed = bool(get(request, "stream", bool))
        self._sources = Sources()
        self._frames: list[bytes] = []
        self._unsent_bytes = 0
        self.client_keeps_up = asyncio.Event()
        """This event is clear while too much of the stream waits to be taken."""
        self.client_keeps_up.set()
        self.recall(conversation)

    def recall(self, conversation: Conversation) -> None:
        """Learn which sources the model was shown in earlier turns."""
        self._sources.add_history(conversation.messages)

    def feed(self, event: Event) -> None:
        if isinstance(event, WebFinished):
            self._sources.add(event.outcome.sources)
        self._on(event)

    def take(self) -> bytes:
        """Return the part of the stream that has been written since the last call."""
        frames, self._frames = self._frames, []
        self._unsent_bytes = 0
        self.client_keeps_up.set()
        return b"".join(frames)

    @abc.abstractmethod
    def finish(self, turn: Turn) -> Json:
        """End the stream, and return the body that a client that does not stream gets."""

    @abc.abstractmethod
    def fail(self, error: GatewayError) -> None:
        """End the stream with an error."""

    @abc.abstractmethod
    def keep_alive(self) -> None: ...

    @staticmethod
    @abc.abstractmethod
    def error_body(error: GatewayError) -> Json: ...

    @abc.abstractmethod
    def _on(self, event: Event) -> None: ...

    def _send(self, payload: Json) -> None:
        if self.streamed:
            self._frames.append(frame(payload, named=self.named_events))
            self._unsent_bytes += len(self._frames[-1])
            if self._unsent_bytes > MAX_UNSENT_BYTES:
                self.client_keeps_up.clear()


def openai_error(error: GatewayError) -> Json:
    usual = "invalid_request_error" if error.status < 500 else "server_error"
    kind = error.kind or ERROR_TYPES.get(error.status, usual)
    fields = {"message": error.message, "type": kind, "param": None}
    return {"error": fields | {"code": error.code}}
