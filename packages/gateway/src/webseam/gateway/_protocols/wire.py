"""What the upstream protocols share: a turn under construction, and their common fields."""

import abc

from .._conversation.events import Emit, ReasoningDelta, TextDelta, Turn
from .._conversation.values import Native, Opaque, Part, Reasoning, Text
from .._json import Json, nested, readable

LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")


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


def note_for(part: Opaque) -> str:
    missing = f"[Content of type {readable(part.kind)} was left out: you cannot receive it.]"
    return part.gist or missing


def usage_in(source: Json) -> Json:
    """Return the usage, or nothing if it has another shape."""
    usage = source.get("usage")
    return usage if isinstance(usage, dict) else {}


def count(source: Json, *path: str) -> int:
    """Return a token count, or 0. A reply is never failed over its usage."""
    value = nested(source, *path)
    return value if type(value) is int and 0 <= value < 2**53 else 0
