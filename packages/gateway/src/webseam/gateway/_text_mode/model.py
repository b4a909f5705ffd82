"""Wrap an upstream, so that what it writes as text arrives as calls, reasoning and an answer."""

from functools import cache, partial

import attrs

from .._conversation.events import Emit, Model, TextDelta, Turn
from .._conversation.values import (
    Call,
    Conversation,
    Message,
    Part,
    Result,
    Text,
    all_parts,
    each,
    text_of,
)
from .calls import Schemas, declared_name
from .guidance import as_text, correction
from .harvest import Harvester
from .markers import NATIVE, TAUGHT
from .turn import TurnReader

_GAVE_UP = "The model tried twice to call a tool, but wrote no valid call."


@attrs.frozen
class _Attempt:
    """One turn as the model wrote it, and as it is understood."""

    written: Turn
    understood: Turn
    problem: str | None
    """Why the turn has no call, if the model tried to make one."""


@attrs.frozen
class TextCallModel:
    """A model whose calls and thoughts are read out of its text."""

    model: Model
    is_taught: bool
    """Whether the model gets its tools as guidance in the prompt."""

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        prompt = as_text(conversation) if self.is_taught else conversation
        first = await self._attempt(prompt, conversation, emit)
        if first.problem is None or first.written.stop != "end":
            return first.understood
        has_tools = bool(conversation.tools) and not conversation.forbids_calls
        retry = prompt.extended(
            Message("assistant", first.written.parts),
            correction(first.problem, has_tools=has_tools, is_taught=self.is_taught),
        )
        second = await self._attempt(retry, conversation, emit)
        parts = (*first.understood.parts, *second.understood.parts)
        if second.problem:  # Or "I will look that up." would pass for the answer.
            notice = f"\n\n{_GAVE_UP}" if text_of(parts) else _GAVE_UP
            emit(TextDelta(notice))
            parts = (*parts, Text(notice))
        usage = first.written.usage + second.written.usage
        return attrs.evolve(
            second.understood, parts=parts, usage=usage, last_usage=second.written.usage
        )

    async def _attempt(
        self, prompt: Conversation, conversation: Conversation, emit: Emit
    ) -> _Attempt:
        schemas = _callable_tools(conversation)

        @cache
        def text_of_results() -> str:
            results = each(Result, all_parts(conversation.messages))
            return "\n".join(_comparable(text_of(result.content)) for result in results)

        def was_in_a_result(block: str) -> bool:
            return _comparable(block) in text_of_results()

        markers = TAUGHT if self.is_taught else NATIVE
        new_harvester = partial(Harvester, markers, schemas, was_in_a_result)
        reader = TurnReader(new_harvester, emit, is_streamed=conversation.streamed)
        written = await self.model(prompt, reader.feed)
        reader.close()
        if conversation.native.get("chat", {}).get("parallel_tool_calls") is False:
            del reader.harvester.calls[1:]
        parts, problem = _understood_parts(written, reader, schemas)
        return _Attempt(written, attrs.evolve(written, parts=tuple(parts)), problem)


def _understood_parts(
    written: Turn, reader: TurnReader, schemas: Schemas
) -> tuple[list[Part], str | None]:
    """Return the parts of the turn, and its problem if that leaves it with no call."""
    parts = [_with_declared_name(part, schemas) for part in written.parts]
    shown = "".join(reader.shown)
    if shown == text_of(parts, ""):
        return parts, None
    parsed_by_server = each(Call, parts)
    rest = [part for part in parts if not isinstance(part, Text | Call)]
    said: list[Part] = [*rest, *reader.thoughts, *([Text(shown)] if shown else [])]
    if parsed_by_server:  # It has had the last word on the calls.
        return [*said, *parsed_by_server], None
    calls, problem = reader.harvester.calls, reader.harvester.problem
    if calls and problem:  # The sound calls run, and the model sees this beside their results.
        return [*said, Text(f"\n\n[One block was not run: {problem}.]"), *calls], None
    return [*said, *calls], problem


def _with_declared_name(part: Part, schemas: Schemas) -> Part:
    """Free a call's name of the markup that a server with the wrong parser leaves on it."""
    if isinstance(part, Call) and (name := declared_name(part.name, schemas)):
        return attrs.evolve(part, name=name)
    return part


def _callable_tools(conversation: Conversation) -> Schemas:
    if conversation.forbids_calls:
        return {}
    return {tool.name: tool.parameters or {} for tool in conversation.tools}


def _comparable(text: str) -> str:
    """Drop white space and Markdown's escapes, in which a model's copy may differ."""
    return "".join(text.replace("\\", "").split())
