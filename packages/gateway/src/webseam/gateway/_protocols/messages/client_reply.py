"""Write an Anthropic Messages reply: our calls appear as server tool blocks."""

from collections import Counter

from ..._conversation.events import (
    Aside,
    Event,
    ReasoningDelta,
    TextDelta,
    Turn,
    WebFinished,
    WebStarted,
)
from ..._conversation.values import TOOL_NAMES, Call, Conversation, Reasoning, new_id
from ..._errors import ERROR_TYPES, ContextOverflow, GatewayError
from ..._json import Json, readable, try_object
from .. import state
from ..citations import Link
from ..reply import Reply
from .web_results import as_shown, server_id, web_result

_STOP_REASONS = {
    "end": "end_turn",
    "calls": "tool_use",
    "length": "max_tokens",
    "filter": "refusal",
}
_MAX_CITED_CHARACTERS = 150


class MessagesReply(Reply):
    def __init__(self, request: Json, conversation: Conversation) -> None:
        super().__init__(request, conversation)
        self._blocks: list[Json] = []
        self._open: str | None = None
        self._pieces: list[str] = []
        self._citations: list[Json] = []
        self._server_id = ""
        self._further_queries = Counter[str]()  # Beyond the first of each call, by tool.
        self._message: Json = {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": conversation.model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        self._send({"type": "message_start", "message": self._message})

    @staticmethod
    def error_body(error: GatewayError) -> Json:
        usual = "invalid_request_error" if error.status < 500 else "api_error"
        kind = ERROR_TYPES.get(error.status, usual)
        message = _too_long(error) if isinstance(error, ContextOverflow) else error.message
        return {"type": "error", "error": {"type": kind, "message": message}}

    def _on(self, event: Event) -> None:
        match event:
            case TextDelta(text):
                self._write("text", text)
            case ReasoningDelta(text):
                self._write("thinking", text)
            case Reasoning():
                self._end_thinking(event)
            case WebStarted(call, ends_round):
                self._server_id = server_id(call.id, ends_round)
                name = TOOL_NAMES[call.name]
                self._call("server_tool_use", self._server_id, name, as_shown(call))
            case WebFinished(call, outcome):
                self._further_queries[TOOL_NAMES[call.name]] += len(outcome.queries[1:])
                self._whole(web_result(call.name, self._server_id, outcome))
                if outcome.content and not outcome.sources:  # An answer, with no hit to carry it.
                    held = state.seal(
                        server_id=self._server_id, result=state.result_state(outcome.as_result())
                    )
                    self._whole({"type": "redacted_thinking", "data": held})
            case Call():
                self._call("tool_use", event.id, event.name, event)
            case Aside({"messages": {"block": block}}):
                self._whole(block)
            case Aside({"messages": {"citation": citation}}):
                self._citations.append(citation)

    def finish(self, turn: Turn) -> Json:
        self._stop()
        ending = {"stop_reason": _STOP_REASONS[turn.stop], "stop_sequence": None}
        if (native := turn.native.get("messages", {})).get("stop_reason") == "stop_sequence":
            ending |= native
        tokens = turn.context_usage
        usage = {
            "input_tokens": tokens.input - tokens.cache_read - tokens.cache_write,
            "cache_read_input_tokens": tokens.cache_read,
            "cache_creation_input_tokens": tokens.cache_write,
            "output_tokens": tokens.output,
            "server_tool_use": {
                f"{tool}_requests": self._successes(tool) + self._further_queries[tool]
                for tool in TOOL_NAMES.values()
            },
        }
        self._send({"type": "message_delta", "delta": ending, "usage": usage})
        self._send({"type": "message_stop"})
        return {**self._message, **ending, "content": self._blocks, "usage": usage}

    def fail(self, error: GatewayError) -> None:
        self._send(self.error_body(error))

    def keep_alive(self) -> None:
        self._send({"type": "ping"})

    def _successes(self, tool: str) -> int:
        results = (b.get("content") for b in self._blocks if b["type"] == f"{tool}_tool_result")
        return sum(not (isinstance(result, dict) and "error_code" in result) for result in results)

    def _write(self, kind: str, text: str) -> None:
        if self._open != kind:
            unsigned = {"signature": ""} if kind == "thinking" else {}
            self._start({"type": kind, kind: "", **unsigned})
        self._pieces.append(text)
        self._delta({"type": f"{kind}_delta", kind: text})

    def _end_thinking(self, reasoning: Reasoning) -> None:
        """Close a thinking block with the upstream's own signature, or else with our state."""
        native = reasoning.native.get("messages", {})
        ours = state.seal(reasoning=state.reasoning_state(reasoning, with_text=False))
        if not reasoning.text and not native.get("signature"):
            self._whole({"type": "redacted_thinking", "data": native.get("data") or ours})
            return
        if self._open != "thinking":
            self._write("thinking", "")
        signature = self._blocks[-1]["signature"] = native.get("signature") or ours
        self._delta({"type": "signature_delta", "signature": signature})
        self._stop()

    def _call(self, kind: str, call_id: str, name: str, call: Call) -> None:
        if call.native:
            self._whole({"type": "redacted_thinking", "data": state.seal(next_call=call.native)})
        # The input has to be an object. This one fails the tool's schema, so the model hears of it.
        arguments = try_object(call.arguments)
        arguments = {"invalid_json": call.arguments} if arguments is None else arguments
        self._start({"type": kind, "id": call_id, "name": name, "input": {}})
        self._blocks[-1]["input"] = arguments
        self._delta({"type": "input_json_delta", "partial_json": readable(arguments)})
        self._stop()

    def _whole(self, block: Json) -> None:
        self._start(block)
        self._stop()

    def _start(self, block: Json) -> None:
        self._stop()
        self._send(
            {"type": "content_block_start", "index": len(self._blocks), "content_block": block}
        )
        self._blocks.append(block)
        self._open = block["type"]

    def _delta(self, delta: Json) -> None:
        self._send({"type": "content_block_delta", "index": len(self._blocks) - 1, "delta": delta})

    def _stop(self) -> None:
        if self._open is None:
            return
        if self._open in ("text", "thinking"):
            self._blocks[-1][self._open] = "".join(self._pieces)
        if self._open == "text":
            self._cite(self._blocks[-1])
        self._send({"type": "content_block_stop", "index": len(self._blocks) - 1})
        self._open, self._pieces = None, []

    def _cite(self, block: Json) -> None:
        links = {link.source.url: link for link in self._sources.cited_in(block["text"])}
        citations, self._citations = [*self._citations, *map(_citation, links.values())], []
        for citation in citations:
            self._delta({"type": "citations_delta", "citation": citation})
        if citations:
            block["citations"] = citations


def _too_long(overflow: ContextOverflow) -> str:
    """Use Anthropic's words, on which Claude Code compacts."""
    if overflow.message.startswith("prompt is too long"):
        return overflow.message
    tokens, window = overflow.prompt_tokens, overflow.window
    sizes = f": {tokens} tokens > {window} maximum" if tokens and window and tokens > window else ""
    return f"prompt is too long{sizes}. The upstream said: {overflow.message}"


def _citation(link: Link) -> Json:
    source = link.source
    return {
        "type": "web_search_result_location",
        "url": source.url,
        "title": source.title,
        "cited_text": (source.snippet or source.title or source.url)[:_MAX_CITED_CHARACTERS],
        "encrypted_index": state.seal(),
    }
