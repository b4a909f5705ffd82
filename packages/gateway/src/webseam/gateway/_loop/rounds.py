"""The tool loop: ask the model, answer its calls to our tools, and ask again.

Invariants:

- It knows no protocol and no tool mode, only a `Model` and events.
- It takes at most `max_rounds + 1` turns from the model, whatever the model does.
- Each round's conversation only appends to the one before, so the upstream's prompt cache holds.
- The client gets only calls to tools that it declared, and the model gets a result for every other.
- A forced choice binds the first round only, unless it is for the client's tools alone.
"""

from collections.abc import Iterator

import attrs

from .._conversation.events import Emit, Event, Model, TextDelta, Turn
from .._conversation.tally import Tally
from .._conversation.values import (
    SEARCH,
    Call,
    Conversation,
    Message,
    Part,
    Text,
    ToolChoice,
    all_parts,
    each,
    new_id,
    resolve,
    text_of,
)
from .._json import readable, try_object
from .web_calls import WebCalls

_ANSWER_NOW = "[No more searching is possible for this reply. Answer now from what you have found.]"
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
    tally: Tally
    transcript: list[Message] = attrs.Factory(list)

    async def run(self, conversation: Conversation) -> Turn:
        """Return the last turn, with the usage of them all."""
        while True:
            self.tally.rounds += 1
            searches_left = self.max_rounds - self.tally.rounds
            turn = await self._ask(conversation)
            self.tally.usage += turn.usage

            parts = tuple(_sorted_out(turn, conversation, keep_ours=searches_left >= 0))
            ours = [call for call in each(Call, parts) if call.ours]
            theirs = [call for call in each(Call, parts) if not call.ours]
            said = [Message("assistant", parts)]
            if ours:
                note = _ANSWER_NOW if searches_left == 0 and not theirs else None
                results = await self.web.answer(
                    ours, conversation, self.emit, ends_round=not theirs, closing_note=note
                )
                said.append(Message("tool", tuple(results)))
            self.transcript += said

            if theirs or not ours:
                return self._end(turn, theirs, at_limit=searches_left < 0)
            choice = _next_choice(conversation, must_answer=searches_left == 0)
            conversation = attrs.evolve(conversation.extended(*said), choice=choice)

    def _end(self, turn: Turn, theirs: list[Call], *, at_limit: bool) -> Turn:
        for call in theirs:
            self.emit(call)
        if at_limit and not theirs and turn.stop == "end":
            self._report_if_unfinished(turn)
        stop = "calls" if theirs and turn.stop == "end" else turn.stop
        return Turn(turn.parts, stop, self.tally.usage, turn.native, turn.last_usage or turn.usage)

    def _report_if_unfinished(self, turn: Turn) -> None:
        if not text_of(turn.parts).strip():
            self.emit(TextDelta(_NO_ANSWER))
        elif each(Call, turn.parts):
            self.emit(TextDelta(f"\n\n{_NO_ANSWER}"))

    async def _ask(self, conversation: Conversation) -> Turn:
        choice = conversation.choice
        if choice and choice.name == SEARCH and SEARCH in conversation.hosted:
            return await self._ask_for_search(conversation)
        if conversation.hosted and conversation.wants_json:
            return await self._ask_for_json(conversation)
        return await self.model(conversation, self.emit)

    async def _ask_for_search(self, conversation: Conversation) -> Turn:
        """Search for a model that will not. What it said without the results is not shown."""
        text = _HeldText(self.emit)
        turn = await self.model(conversation, text)
        whole_calls = (call for call in each(Call, turn.parts) if try_object(call.arguments))
        searched = any(resolve(call.name, [SEARCH]) for call in whole_calls)
        call = None if searched else self.web.search_for_question(conversation)
        if call is None:
            if not (searched and conversation.wants_json):
                text.release()
            return turn
        thoughts = (part for part in turn.parts if not isinstance(part, Text | Call))
        return attrs.evolve(turn, parts=(*thoughts, call), stop="end")

    async def _ask_for_json(self, conversation: Conversation) -> Turn:
        """Ask the model, and hide narration before a search, which would spoil the JSON."""
        text = _HeldText(self.emit, unless_it_opens_with=("{", "["))
        turn = await self.model(conversation, text)
        if not any(resolve(call.name, conversation.hosted) for call in each(Call, turn.parts)):
            text.release()
        return turn


class _HeldText:
    """An `Emit` that keeps text back until it is released, and lets all else pass."""

    def __init__(self, emit: Emit, unless_it_opens_with: tuple[str, ...] = ()) -> None:
        self._emit = emit
        self._openings = unless_it_opens_with
        self._held: list[TextDelta] | None = []

    def __call__(self, event: Event) -> None:
        if self._held is None or not isinstance(event, TextDelta):
            self._emit(event)
            return
        self._held.append(event)
        if opening := event.text.lstrip():
            if opening.startswith(self._openings):
                self.release()
            self._openings = ()

    def release(self) -> None:
        held, self._held = self._held, None
        for event in held or ():
            self._emit(event)


def _next_choice(conversation: Conversation, *, must_answer: bool) -> ToolChoice | None:
    """Return the next round's choice. Our tools stay, or the prompt's start would change."""
    if conversation.choice and conversation.choice.lasting:
        return conversation.choice
    only_ours = all(tool.name in conversation.hosted for tool in conversation.tools)
    return ToolChoice("answer") if must_answer and only_ours else None


def _sorted_out(turn: Turn, conversation: Conversation, *, keep_ours: bool) -> Iterator[Part]:
    """Give each call its declared name, an owner and an id of its own, and drop any cut short."""
    names = [tool.name for tool in conversation.tools]
    taken_ids = {call.id for call in each(Call, all_parts(conversation.messages))} | {""}
    for part in turn.parts:
        if not isinstance(part, Call):
            yield part
            continue
        parsed = try_object(part.arguments)
        if turn.stop != "end" and parsed is None:
            continue
        name = resolve(part.name, names)
        ours = name is None or name in conversation.hosted
        if ours and not keep_ours:
            continue
        call_id = new_id("call_") if part.id in taken_ids else part.id
        taken_ids.add(call_id)
        arguments = part.arguments if part.arguments.strip() else "{}"
        if ours and parsed is not None:
            arguments = readable(parsed)  # As it will come back from a client that parses it.
        yield Call(call_id, name or part.name, arguments, part.native, ours)
