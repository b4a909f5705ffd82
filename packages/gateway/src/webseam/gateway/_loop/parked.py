"""Keep what a Chat Completions client cannot carry while it runs its own tools.

Such a client returns only its own calls. Our searches of that turn, and the model's signed
reasoning, wait in the store and are put back. Its history is valid without them, so a miss costs
only what the model had found.

An entry's key is a digest of the caller and of all that it has said, so no other conversation can
name it, and the store sees no API key.
"""

import functools
import hashlib
from collections.abc import Sequence

import attrs

from webseam.web._store import Store

from .._conversation.values import Call, Message, Reasoning, Result, all_parts, each, text_of
from .._json import Malformed
from .turn_format import read_turn, turn_json

MAX_SECONDS = 3_600
MAX_TURNS_A_REQUEST = 1_000


@attrs.frozen
class ParkedTurns:
    """One caller's turns that wait in the store."""

    store: Store
    owner: object = attrs.field(repr=False)
    """The values that tell one caller from another."""

    async def park(self, history: Sequence[Message], turn: Sequence[Message]) -> None:
        parts = list(all_parts(turn))
        theirs = [call for call in each(Call, parts) if not call.ours]
        if not theirs:
            return
        key = _key(functools.reduce(_advanced, history, _digest(ascii(self.owner))), theirs)
        if len(turn) > 1 or each(Reasoning, parts) or any(call.native for call in theirs):
            await self.store.put(key, turn_json(turn), MAX_SECONDS)
        else:
            await self.store.delete(key)  # An earlier answer to the same request may be there.

    async def restored(self, history: Sequence[Message]) -> tuple[Message, ...]:
        if not each(Call, all_parts(history)):
            return tuple(history)
        keys = self._keys(history)
        entries = await self.store.get_many(list(keys.values()))
        parked = dict(zip(keys, entries, strict=True))
        turns = (_whole_turn(message, parked.get(i)) for i, message in enumerate(history))
        return tuple(message for turn in turns for message in turn)

    def _keys(self, history: Sequence[Message]) -> dict[int, str]:
        """Return the key of each message with calls, by its index."""
        keys, said = {}, _digest(ascii(self.owner))
        for index, message in enumerate(history):
            said = _advanced(said, message)
            if calls := each(Call, message.parts):
                keys[index] = _key(said, calls)
        return dict(list(keys.items())[-MAX_TURNS_A_REQUEST:])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _advanced(said: str, message: Message) -> str:
    """Extend the digest of all the text that the client has supplied by one message."""
    if message.role == "assistant":
        return said
    results = (part for result in each(Result, message.parts) for part in result.content)
    return _digest(said + text_of([*message.parts, *results]))


def _key(said: str, calls: Sequence[Call]) -> str:
    """Name a turn's entry. Ids alone would not do, as some upstreams number calls from 0."""
    return "turn:" + _digest(said + ascii([(call.id, call.name) for call in calls]))


def _whole_turn(returned: Message, entry: object) -> Sequence[Message]:
    if entry is None:
        return [returned]
    try:
        turn = read_turn(entry)
    except Malformed:
        return [returned]
    return [_as_returned(message, each(Call, returned.parts)) for message in turn]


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
