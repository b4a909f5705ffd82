"""The tool loop: ask the model, answer its calls to our tools, and ask again.

Invariants:

- It knows no protocol and no tool mode, only a `Model` and events.
- It takes at most `max_rounds + 1` turns from the model, whatever the model does.
- The client gets only calls to tools that it declared, and the model gets a result for every other.
- A forced choice binds the first round only, unless it is for the client's tools alone.
"""

from collections.abc import Iterator

import attrs

from .._conversation.events import Emit, Event, Model, TextDelta, Turn, Usage
from .._conversation.values import (
    SEARCH,
    Call,
    Conversation,
    Message,
    Part,
    Text,
    all_parts,
    each,
    new_id,
    resolve,
    text_of,
)
from .._errors import GatewayError
from .._json import try_object
from .web_calls import WebCalls

_ANSWER_NOW = Message(
    "user", (Text("No more searching is possible. Answer now from what you have found."),)
)
_NO_ANSWER = (
    "The model reached the limit of searches for one request before it finished its answer."
)


@attrs.define
class Loop:
    """Serves one request. `transcript` gains the model's turns and our results as they come."""

    model: Model
    web: WebCalls
    max_rounds: int
    emit: Emit
    rounds: int = 0
    transcript: list[Message] = attrs.Factory(list)

    async def run(self, conversation: Conversation) -> Turn:
        """Return the last turn, with the usage of them all."""
        usage = Usage()
        while True:
            is_last = self.rounds == self.max_rounds
            self.rounds += 1
            turn = await self._ask(_without_our_tools(conversation) if is_last else conversation)
            usage += turn.usage
            parts = tuple(_sorted_out(turn, conversation, keep_ours=not is_last))
            calls = each(Call, parts)
            ours, theirs = [c for c in calls if c.ours], [c for c in calls if not c.ours]
            said = [Message("assistant", parts)]
            if ours:
                results = await self.web.answer(ours, conversation, self.emit)
                said.append(Message("tool", tuple(results)))
            self.transcript += said
            if theirs or not ours:
                return self._end(attrs.evolve(turn, usage=usage), theirs, is_last=is_last)
            choice = (
                conversation.choice if conversation.choice and conversation.choice.lasting else None
            )
            conversation = attrs.evolve(conversation.extended(*said), choice=choice)

    def _end(self, turn: Turn, theirs: list[Call], *, is_last: bool) -> Turn:
        for call in theirs:
            self.emit(call)
        said = text_of(turn.parts).strip()
        if is_last and not theirs and turn.stop == "end" and (each(Call, turn.parts) or not said):
            self.emit(TextDelta(f"\n\n{_NO_ANSWER}" if said else _NO_ANSWER))
        return attrs.evolve(turn, stop="calls") if theirs and turn.stop == "end" else turn

    async def _ask(self, conversation: Conversation) -> Turn:
        forced = conversation.choice and conversation.choice.name
        if not forced or forced not in conversation.hosted:
            return await self.model(conversation, self.emit)
        if forced != SEARCH:
            return await self._ask_forced(conversation, self.emit)
        return await self._ensure_search(conversation)

    async def _ask_forced(self, conversation: Conversation, emit: Emit) -> Turn:
        begun = False

        def watch(event: Event) -> None:
            nonlocal begun
            begun = True
            emit(event)

        try:
            return await self.model(conversation, watch)
        except GatewayError as error:
            if begun or error.status not in (400, 422):
                raise
        # Thinking models refuse to be forced.
        return await self.model(attrs.evolve(conversation, choice=None), emit)

    async def _ensure_search(self, conversation: Conversation) -> Turn:
        """Search for a model that will not. What it said without the results is not shown."""
        held: list[Event] = []

        def hold_text(event: Event) -> None:
            (held.append if isinstance(event, TextDelta) else self.emit)(event)

        turn = await self._ask_forced(conversation, hold_text)
        whole = (c for c in each(Call, turn.parts) if try_object(c.arguments))
        searched = any(resolve(call.name, [SEARCH]) for call in whole)
        call = None if searched else self.web.search_for_question(conversation)
        if call is None:
            for event in held:
                self.emit(event)
            return turn
        thoughts = (part for part in turn.parts if not isinstance(part, Text | Call))
        return attrs.evolve(turn, parts=(*thoughts, call), stop="end")


def _without_our_tools(conversation: Conversation) -> Conversation:
    tools = tuple(tool for tool in conversation.tools if tool.name not in conversation.hosted)
    return attrs.evolve(conversation.extended(_ANSWER_NOW), tools=tools)


def _sorted_out(turn: Turn, conversation: Conversation, *, keep_ours: bool) -> Iterator[Part]:
    """Give each call its declared name, an owner and an id of its own, and drop any cut short."""
    names = [tool.name for tool in conversation.tools]
    ids = {call.id for call in each(Call, all_parts(conversation.messages))} | {""}
    for part in turn.parts:
        if not isinstance(part, Call):
            yield part
            continue
        if turn.stop != "end" and try_object(part.arguments) is None:
            continue
        name = resolve(part.name, names)
        ours = name is None or name in conversation.hosted
        call_id = new_id("call_") if part.id in ids else part.id
        ids.add(call_id)
        if keep_ours or not ours:
            arguments = part.arguments if part.arguments.strip() else "{}"
            yield Call(call_id, name or part.name, arguments, part.native, ours)
