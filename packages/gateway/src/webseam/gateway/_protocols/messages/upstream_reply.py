"""Read an Anthropic Messages reply."""

from ..._conversation.events import Aside, Emit, Stop, Turn, Usage
from ..._conversation.values import Call, Opaque, Reasoning
from ..._json import Json, child, children, only, present, readable, string, try_object, without
from ..wire import Reader, broke_off, count, upstream_error

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "filter",
}


class MessagesReader(Reader):
    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._block: Json = {}
        self._input: list[str] = []
        self._signature: list[str] = []
        self._usage: Json = {}
        self._stop: Json = {}

    def event(self, payload: Json) -> None:
        match payload.get("type"):
            case "message_start":
                self._usage = child(child(payload, "message"), "usage")
            case "content_block_start":
                self._start(child(payload, "content_block"))
            case "content_block_delta":
                self._delta(child(payload, "delta"))
            case "content_block_stop":
                self._end_block()
            case "message_delta":
                self._stop |= only(child(payload, "delta"), "stop_reason", "stop_sequence")
                self._usage |= {k: v for k, v in child(payload, "usage").items() if v}
            case "message_stop":
                self.done = True
            case kind if kind == "error" or payload.get("error"):
                raise upstream_error(payload)

    def whole(self, payload: Json) -> None:
        if "content" not in payload:
            raise upstream_error(payload)
        for block in children(payload, "content"):
            self._start(block)
        self._stop = only(payload, "stop_reason", "stop_sequence")
        self._usage = child(payload, "usage")
        self.done = True

    def turn(self) -> Turn:
        reason = string(self._stop, "stop_reason")
        if not self.done and not reason:
            raise broke_off()
        self._end_block()
        native = {"messages": self._stop}
        return Turn(tuple(self._parts), _STOPS.get(reason, "end"), _usage(self._usage), native)

    def _start(self, block: Json) -> None:
        self._end_block()
        self._block = block
        if block.get("type") in ("text", "thinking"):
            self._delta(block)

    def _delta(self, delta: Json) -> None:
        if "thinking" in delta or delta.get("type") == "thinking":
            self._think(string(delta, "thinking"))
        self._say(string(delta, "text"))
        self._signature.append(string(delta, "signature"))
        self._input.append(string(delta, "partial_json"))
        for citation in filter(None, [child(delta, "citation"), *children(delta, "citations")]):
            self._emit(Aside({"messages": {"citation": citation}}))

    def _end_block(self) -> None:
        block, arguments = self._block, "".join(self._input)
        self._end_part({"messages": {"signature": "".join(self._signature)}})
        self._block, self._input, self._signature = {}, [], []
        match kind := string(block, "type"):
            case "" | "text" | "thinking":
                pass
            case "redacted_thinking":
                self._keep(Reasoning("", {"messages": {"data": string(block, "data")}}))
            case "tool_use":
                arguments = arguments or readable(child(block, "input"))
                rest = without(block, "type", "id", "name", "input", "caller")
                native = {"messages": rest} if rest else {}
                self._parts.append(
                    Call(string(block, "id"), string(block, "name"), arguments, native)
                )
            case _:  # The upstream's own server tools, on a direct route.
                block = block | present(input=try_object(arguments))
                self._parts.append(Opaque(kind, {"messages": block}))
                self._emit(Aside({"messages": {"block": block}}))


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
