"""Give a text-only model tool calling: guidance goes in, and heredoc blocks come out as calls."""

from collections.abc import Collection

import attrs

from .._conversation.events import Emit, Event, Model, TextDelta, Turn
from .._conversation.values import Call, Conversation, Message, Text, all_parts, each, text_of
from .._json import Malformed
from .blocks import read_block
from .guidance import as_text, correction
from .harvest import Harvester

_GAVE_UP = "The model tried twice to call a tool, but wrote no valid call."


@attrs.frozen
class _Attempt:
    written: Turn
    harvested: Turn
    problem: str | None


@attrs.frozen
class TextMode:
    """Wraps a `Model`, and is one."""

    model: Model

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        # A tool of ours that has been withdrawn is still known, so that the loop decides its fate.
        used = (call.name for call in each(Call, all_parts(conversation.messages)) if call.ours)
        usable = [tool.name for tool in conversation.tools if not conversation.forbids_calls]
        names = dict.fromkeys([*usable, *used])
        prompt = as_text(conversation)
        first = await self._attempt(prompt, names, emit)
        if first.problem is None:
            return first.harvested
        retry = prompt.extended(
            Message("assistant", first.written.parts),
            correction(first.problem, has_tools=bool(usable)),
        )
        second = await self._attempt(retry, names, emit)
        parts = (*first.harvested.parts, *second.harvested.parts)
        if second.problem and not text_of(parts):
            emit(TextDelta(_GAVE_UP))
            parts = (*parts, Text(_GAVE_UP))
        usage = first.written.usage + second.written.usage
        return attrs.evolve(second.harvested, parts=parts, usage=usage)

    async def _attempt(self, prompt: Conversation, names: Collection[str], emit: Emit) -> _Attempt:
        harvester = Harvester()
        shown: list[str] = []

        def show(text: str) -> None:
            if text:
                shown.append(text)
                emit(TextDelta(text))

        def sift(event: Event) -> None:
            if isinstance(event, TextDelta):
                show(harvester.feed(event.text))
            else:
                emit(event)

        turn = await self.model(prompt, sift)
        show(harvester.close())
        # A server that parsed the calls itself has had the last word on them.
        calls, problem = _read([] if each(Call, turn.parts) else harvester.blocks, names)
        kept = [part for part in turn.parts if not isinstance(part, Text)]
        said = [Text("".join(shown))] if shown else []
        if calls and problem:  # The sound calls run, and the model sees this beside their results.
            said.append(Text(f"\n\n[One block was not run: {problem}.]"))
            problem = None
        return _Attempt(turn, attrs.evolve(turn, parts=(*kept, *said, *calls)), problem)


def _read(blocks: list[str], names: Collection[str]) -> tuple[list[Call], str | None]:
    """Return the calls of the sound blocks, and what was wrong with any other."""
    calls, problem = [], None
    for block in blocks:
        try:
            calls += read_block(block, names)
        except Malformed as error:
            problem = str(error)
    return calls, problem
