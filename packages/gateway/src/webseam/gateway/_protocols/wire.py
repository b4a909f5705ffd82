"""What the upstream protocols share: their contract, a turn under construction, and errors."""

import abc
from collections.abc import Callable

import attrs

from .._conversation.events import Emit, ReasoningDelta, TextDelta, Turn
from .._conversation.values import Conversation, Native, Opaque, Part, Reasoning, Text
from .._errors import ERROR_TYPES, GatewayError
from .._json import Json, readable

LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")

_MESSAGE_FIELDS = ("message", "msg", "detail")
_PASSING_STATUSES = (429, 502, 503, 529)
_MAX_ERROR_CHARACTERS = 64_000
_STATUS_OF_TYPE = {kind: status for status, kind in ERROR_TYPES.items()}


class Decoder(abc.ABC):
    """Builds one turn from an upstream's payloads, and emits its text on the way."""

    def __init__(self, emit: Emit) -> None:
        self.done = False
        """Whether the upstream has said that nothing more will come."""
        self._emit = emit
        self._parts: list[Part] = []
        self._pieces: list[str] = []
        self._thinking: str | None = None
        self._half_character = ""

    @abc.abstractmethod
    def event(self, payload: Json) -> None:
        """Take one event of a stream."""

    @abc.abstractmethod
    def whole(self, payload: Json) -> None:
        """Take a reply that came as one body."""

    @abc.abstractmethod
    def turn(self) -> Turn:
        """Return the turn, or raise if the reply broke off."""

    def _say(self, text: str) -> None:
        if text and self._thinking:
            self._end_part()
        if text := self._whole_characters(text):
            self._pieces.append(text)
            self._emit(TextDelta(text))

    def _think(self, text: str, field: str = "reasoning_content") -> None:
        if not self._thinking:
            self._end_part()
            self._thinking = field
        if text := self._whole_characters(text):
            self._pieces.append(text)
            self._emit(ReasoningDelta(text, field))

    def _end_part(self, native: Native | None = None) -> None:
        text = "".join(self._pieces)
        if self._thinking:
            self._keep(Reasoning(text, native or {}, self._thinking))
        elif text:
            self._parts.append(Text(text))
        self._pieces, self._thinking = [], None

    def _keep(self, reasoning: Reasoning) -> None:
        self._parts.append(reasoning)
        self._emit(reasoning)

    def _whole_characters(self, text: str) -> str:
        """Rejoin an emoji that a server counting in UTF-16 cut between two events."""
        if text and self._half_character:
            pairs = (self._half_character + text).encode("utf-16-le", "surrogatepass")
            text, self._half_character = pairs.decode("utf-16-le", "surrogatepass"), ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half_character = text[:-1], text[-1]
        return text


@attrs.frozen(kw_only=True)
class Wire:
    """One upstream protocol. None of these does any I/O."""

    api_root: Callable[[str], str]
    path: str
    headers: Callable[[str | None], dict[str, str]]
    client_headers: tuple[str, ...] = ()
    """Those that belong with the body, and so are always passed on."""
    encode: Callable[[Conversation], Json]
    decoder: Callable[[Emit], Decoder]


def note_for(part: Opaque) -> str:
    missing = f"[Content of type {readable(part.kind)} was left out: you cannot receive it.]"
    return part.gist or missing


def count(source: Json, *path: str) -> int:
    """Return a token count, or 0. A reply is never failed over its usage."""
    value: object = source
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if type(value) is int and 0 <= value < 2**53 else 0


def broke_off() -> GatewayError:
    message = "The upstream's reply broke off before its end. Try again."
    return GatewayError(502, message, code="upstream_incomplete", passing=True)


def upstream_error(payload: object, status: int | None = None) -> GatewayError:
    """Read an error in any of the shapes that vendors use, keeping its message."""
    fields = _error_fields(payload)
    unknown_shape = fields if set(fields) != {"message"} else ""
    said = next(filter(None, map(fields.get, _MESSAGE_FIELDS)), unknown_shape)
    message = said if isinstance(said, str) else readable(said)
    code, kind = fields.get("code"), fields.get("type")
    kind = kind if isinstance(kind, str) else None
    if status is None:
        named = _STATUS_OF_TYPE.get(kind or "")
        status = code if isinstance(code, int) and 400 <= code < 600 else named
    message = message[:_MAX_ERROR_CHARACTERS].strip()
    return GatewayError(
        status or 502,
        message or f"The upstream answered with status {status} and no message.",
        code=str(code) if isinstance(code, str | int) else None,
        kind=kind,
        details=_relayed(fields),
        passing=status in _PASSING_STATUSES and code != "insufficient_quota",
    )


def _error_fields(payload: object) -> Json:
    if isinstance(payload, list) and payload:
        payload = payload[0]
    if isinstance(payload, dict):
        payload = payload.get("error") or payload
    return payload if isinstance(payload, dict) else {"message": payload}


def _relayed(fields: Json) -> str:
    """OpenRouter says only that its provider failed, and keeps the provider's words here."""
    metadata = fields.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    return raw[:_MAX_ERROR_CHARACTERS] if isinstance(raw, str) else ""
