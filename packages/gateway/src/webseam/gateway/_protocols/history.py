"""Rebuild a model's turns from the flat list of items in which a client returns them."""

import attrs

from .._conversation.values import Call, Message, Native, Part, Result, Role
from .._json import Json, children
from .state import Opener


def content_blocks(holder: Json, key: str = "content") -> list[Json]:
    """Return a field's blocks. A string stands for one block of text."""
    if isinstance(text := holder.get(key), str):
        return [{"type": "text", "text": text}] if text else []
    return children(holder, key)


@attrs.define
class _Turn:
    """The model's turn that is being gathered, with the results of its calls."""

    parts: list[Part] = attrs.Factory(list)
    results: list[Result] = attrs.Factory(list)
    closed: bool = False
    """Whether a further call would belong to the next turn."""


class History:
    """Gathers messages. Calls stay with their turn, and our results join the client's after it."""

    def __init__(self) -> None:
        self.opener = Opener()
        self.next_call: Native = {}
        """Fields that an upstream attached to the call that comes next."""
        self._messages: list[Message] = []
        self._turn = _Turn()

    def say(self, role: Role, *parts: Part) -> None:
        if parts:
            self._end_turn()
            self._messages.append(Message(role, parts))

    def assistant(self, part: Part) -> None:
        if self._turn.closed or (self._turn.results and not isinstance(part, Call)):
            self._end_turn()
        if isinstance(part, Call):
            part = attrs.evolve(part, native={**self.next_call, **part.native})
            self.next_call = {}
        self._turn.parts.append(part)

    def ours(self, call: Call, result: Result, *, ends_round: bool) -> None:
        self.assistant(call)
        self._turn.results.append(result)
        self._turn.closed = ends_round

    def replace_ours(self, result: Result) -> None:
        """Put a fuller result in the place of the one that has just come."""
        results = self._turn.results
        if results and results[-1].call_id == result.call_id:
            results[-1] = result

    def theirs(self, result: Result) -> None:
        self._turn.results.append(result)
        self._turn.closed = True

    def messages(self) -> tuple[Message, ...]:
        self._end_turn()
        return tuple(self._messages)

    def _end_turn(self) -> None:
        turn, self._turn = self._turn, _Turn()
        if turn.parts:
            self._messages.append(Message("assistant", tuple(turn.parts)))
        if turn.results:
            self._messages.append(Message("tool", tuple(turn.results)))
