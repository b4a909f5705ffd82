"""Read an Anthropic Messages reply.

Imitators may open several content blocks and mix their deltas, so a call's input is gathered under
its index. Text and thinking are passed on in the order in which they come.
"""

import attrs

from ..._conversation.events import Aside, Emit, Stop, Turn, Usage
from ..._conversation.values import Call, Opaque, Reasoning
from ..._json import (
    Json,
    child,
    children,
    get,
    only,
    present,
    readable,
    string,
    try_object,
    without,
)
from ..upstream_errors import broke_off, upstream_error
from ..wire import Decoder, count, usage_in

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "filter",
}


@attrs.define
class _Draft:
    """A content block that has not ended yet."""

    block: Json
    input: list[str] = attrs.Factory(list)
    signature: list[str] = attrs.Factory(list)


class MessagesDecoder(Decoder):
    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._open: dict[int | None, _Draft] = {}
        self._calls: list[_Draft] = []
        self._usage: Json = {}
        self._stop: Json = {}

    def event(self, payload: Json) -> None:
        index = get(payload, "index", int)
        match payload.get("type"):
            case "message_start":
                self._usage = usage_in(child(payload, "message"))
            case "content_block_start":
                self._start(index, child(payload, "content_block"))
            case "content_block_delta":
                self._delta(self._draft_at(index), child(payload, "delta"))
            case "content_block_stop":
                self._end_block(index)
            case "message_delta":
                self._stop |= only(child(payload, "delta"), "stop_reason", "stop_sequence")
                self._usage |= {k: v for k, v in usage_in(payload).items() if v}
            case "message_stop":
                self.done = True
            case kind if kind == "error" or payload.get("error"):
                raise upstream_error(payload)

    def whole(self, payload: Json) -> None:
        if "content" not in payload:
            raise upstream_error(payload)
        for block in children(payload, "content"):
            self._start(None, block)
        self._stop = only(payload, "stop_reason", "stop_sequence")
        self._usage = usage_in(payload)
        self.done = True

    def turn(self) -> Turn:
        reason = string(self._stop, "stop_reason")
        if not self.done and not reason:
            raise broke_off()
        for index in list(self._open):
            self._end_block(index)
        self._end_part()
        parts = (*self._parts, *map(_call, self._calls))
        return Turn(parts, _STOPS.get(reason, "end"), _usage(self._usage), {"messages": self._stop})

    def _start(self, index: int | None, block: Json) -> None:
        self._end_block(index)
        for other, draft in list(self._open.items()):
            if draft.block.get("type") != "tool_use":  # Its server sent no stop for it.
                self._end_block(other)
        draft = self._open[index] = _Draft(block)
        if block.get("type") == "tool_use":
            self._calls.append(draft)
        elif block.get("type") in ("text", "thinking"):
            self._delta(draft, block)

    def _draft_at(self, index: int | None) -> _Draft:
        """Return a delta's block, or the latest if it has no open one of its own."""
        return self._open.get(index) or next(reversed(self._open.values()), _Draft({}))

    def _delta(self, draft: _Draft, delta: Json) -> None:
        if "thinking" in delta or delta.get("type") == "thinking":
            self._think(string(delta, "thinking"))
        self._say(string(delta, "text"))
        if signature := string(delta, "signature"):
            draft.signature.append(signature)
        if piece := string(delta, "partial_json"):
            draft.input.append(piece)
        for citation in filter(None, [child(delta, "citation"), *children(delta, "citations")]):
            self._emit(Aside({"messages": {"citation": citation}}))

    def _end_block(self, index: int | None) -> None:
        draft = self._open.pop(index, None)
        if draft is None:
            return
        self._end_part({"messages": {"signature": "".join(draft.signature)}})
        kind = string(draft.block, "type")
        if kind == "redacted_thinking":
            self._keep(Reasoning("", {"messages": {"data": string(draft.block, "data")}}))
        elif kind not in ("", "text", "thinking", "tool_use"):
            # One of the upstream's own server tools, on a direct route.
            block = draft.block | present(input=try_object("".join(draft.input)))
            self._parts.append(Opaque(kind, {"messages": block}))
            self._emit(Aside({"messages": {"block": block}}))


def _call(draft: _Draft) -> Call:
    block = draft.block
    arguments = "".join(draft.input) or readable(child(block, "input"))
    rest = without(block, "type", "id", "name", "input", "caller")
    native = {"messages": rest} if rest else {}
    return Call(string(block, "id"), string(block, "name"), arguments, native)


def _usage(usage: Json) -> Usage:
    read = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    return Usage(
        input=count(usage, "input_tokens") + read + written,
        output=count(usage, "output_tokens"),
        cache_read=read,
        cache_write=written,
        reasoning=count(usage, "output_tokens_details", "thinking_tokens"),
    )
