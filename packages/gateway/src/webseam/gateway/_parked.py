"""Keep what a Chat Completions client cannot carry while it runs its own tools.

Such a client returns only its own calls. Our searches of that turn, and the model's signed
reasoning, wait here and are put back. Its history is valid without them, so a miss costs only what
the model had found.
"""

import functools
import hashlib
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence

import attrs

from ._conversation.values import Call, Message, Reasoning, Result, all_parts, each, text_of

MAX_TURNS = 2_000
MAX_CHARACTERS = 16_000_000
MAX_SECONDS = 3_600


@attrs.frozen
class _Entry:
    messages: Sequence[Message]
    size: int
    expires: float


class ParkedTurns:
    """`owner` is whatever tells callers apart; it is kept only as a digest."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._size = 0

    def park(self, owner: object, history: Sequence[Message], turn: Sequence[Message]) -> None:
        parts = list(all_parts(turn))
        theirs = [call for call in each(Call, parts) if not call.ours]
        if not theirs:
            return
        key = _key(functools.reduce(_advanced, history, _digest(ascii(owner))), theirs)
        self._drop(key)
        if len(turn) > 1 or each(Reasoning, parts) or any(call.native for call in theirs):
            self._add(key, _Entry(turn, len(repr(turn)), time.monotonic() + MAX_SECONDS))

    def restore(self, owner: object, history: Sequence[Message]) -> Iterator[Message]:
        place = _digest(ascii(owner))
        for message in history:
            place = _advanced(place, message)
            calls = each(Call, message.parts)
            parked = self._use(_key(place, calls)) if calls else None
            yield from (_as_returned(m, calls) for m in parked) if parked else (message,)

    def _add(self, key: str, entry: _Entry) -> None:
        self._entries[key] = entry
        self._size += entry.size
        while self._size > MAX_CHARACTERS or len(self._entries) > MAX_TURNS:
            self._drop(next(iter(self._entries)))

    def _use(self, key: str) -> Sequence[Message] | None:
        entry = self._entries.get(key)
        if entry is None or entry.expires < time.monotonic():
            self._drop(key)
            return None
        self._entries.move_to_end(key)
        return entry.messages

    def _drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry.size


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _advanced(place: str, message: Message) -> str:
    """A place is told by all the text that the client has supplied, so that it is one caller's."""
    if message.role == "assistant":
        return place
    results = (part for result in each(Result, message.parts) for part in result.content)
    return _digest(place + text_of([*message.parts, *results]))


def _key(place: str, calls: Sequence[Call]) -> str:
    """Some upstreams number their calls from 0, so ids alone would mix up conversations."""
    return _digest(place + ascii([(call.id, call.name) for call in calls]))


def _as_returned(message: Message, returned: Sequence[Call]) -> Message:
    """Keep any edit that the client made to its own calls before it ran them."""
    arguments = {call.id: call.arguments for call in returned}
    parts = (
        attrs.evolve(p, arguments=arguments[p.id])
        if isinstance(p, Call) and p.id in arguments
        else p
        for p in message.parts
    )
    return attrs.evolve(message, parts=tuple(parts))
