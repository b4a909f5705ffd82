"""What happens during a reply, in no protocol's terms.

Text and reasoning are emitted as they are made, and a `Reasoning` part closes its deltas. A call
is emitted only when it is whole and the client's to answer.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal

import attrs

from .._json import Json
from .values import Call, Conversation, Media, Native, Part, Reasoning, Result, Source, Text

Stop = Literal["end", "calls", "length", "filter"]


@attrs.frozen
class TextDelta:
    text: str


@attrs.frozen
class ReasoningDelta:
    text: str
    field: str = "reasoning_content"


@attrs.frozen
class Aside:
    """Output that the loop does not read, for a client of the upstream's own protocol."""

    native: Native


@attrs.frozen(kw_only=True)
class Outcome:
    """How one of our calls ended. `text` is what the model is told."""

    text: str
    sources: tuple[Source, ...] = ()
    content: str = ""
    """A fetched page, or a search provider's own answer."""
    error: str | None = None
    images: tuple[Media, ...] = ()
    queries: tuple[str, ...] = ()
    """Those of a search that ran and did not fail."""

    def as_result(self, call_id: str = "") -> Result:
        return Result(
            call_id, (Text(self.text), *self.images), self.error is not None, self.sources
        )


@attrs.frozen
class WebStarted:
    """The start of a call to one of our tools."""

    call: Call
    ends_round: bool = False
    """Whether the model is asked again after this call, which a flat history would not show."""


@attrs.frozen
class WebFinished:
    """The end of one of our calls. No event comes between its `WebStarted` and this."""

    call: Call
    outcome: Outcome


Event = TextDelta | ReasoningDelta | Reasoning | Aside | WebStarted | WebFinished | Call
Emit = Callable[[Event], None]


@attrs.define
class Watched:
    """An `Emit` that knows whether anything has passed, after which a request cannot be redone."""

    emit: Emit
    begun: bool = False

    def __call__(self, event: Event) -> None:
        self.begun = True
        self.emit(event)


@attrs.frozen(kw_only=True)
class Usage:
    """Token counts. `input` includes both cache figures, and `output` includes `reasoning`."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0
    native: Native = attrs.Factory(dict)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input=self.input + other.input,
            output=self.output + other.output,
            cache_read=self.cache_read + other.cache_read,
            cache_write=self.cache_write + other.cache_write,
            reasoning=self.reasoning + other.reasoning,
            native=_summed(self.native, other.native),
        )


def _summed(first: Mapping[str, Any], second: Mapping[str, Any]) -> Json:
    total = dict(first)
    for key, value in second.items():
        earlier = total.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict):
            total[key] = _summed(earlier, value)
        elif _is_count(earlier) and _is_count(value):
            total[key] = earlier + value
        elif value is not None:
            total[key] = value
    return total


def _is_count(value: object) -> bool:
    return type(value) in (int, float) and abs(value) < 2**63  # type: ignore[arg-type]


@attrs.frozen
class Turn:
    """All that a model said in answer to one request."""

    parts: tuple[Part, ...]
    stop: Stop = "end"
    usage: Usage = Usage()
    native: Native = attrs.Factory(dict)
    """Fields of the reply as a whole, for a client of the upstream's own protocol."""
    last_usage: Usage | None = None
    """The usage of the last request alone, where `usage` is the sum of several."""

    @property
    def context_usage(self) -> Usage:
        """The last request's input and all the output: clients size their context by this."""
        last = self.last_usage or self.usage
        return attrs.evolve(last, output=self.usage.output, reasoning=self.usage.reasoning)


Model = Callable[[Conversation, Emit], Awaitable[Turn]]
