"""Write a Chat Completions reply: every round becomes part of one message."""

import time

from ..._conversation.events import (
    Aside,
    Event,
    ReasoningDelta,
    TextDelta,
    Turn,
    Usage,
    WebFinished,
)
from ..._conversation.values import Call, Conversation, new_id
from ..._errors import GatewayError
from ..._json import Json, child, present, without
from ..reply import Reply, openai_error
from ..tools import freeform_input
from .deltas import accumulate

_FINISH_REASONS = {
    "end": "stop",
    "calls": "tool_calls",
    "length": "length",
    "filter": "content_filter",
}


class ChatReply(Reply):
    named_events = False
    carries_state = False
    error_body = staticmethod(openai_error)

    def __init__(self, request: Json, conversation: Conversation) -> None:
        super().__init__(request, conversation)
        self._head = {
            "id": new_id("chatcmpl-"),
            "created": int(time.time()),
            "model": conversation.model,
        }
        self._wants_usage = bool(child(request, "stream_options").get("include_usage"))
        self._freeform = {tool.name for tool in conversation.tools if tool.freeform}
        self._text: list[str] = []
        self._reasoning: dict[str, list[str]] = {}
        self._calls: list[Json] = []
        self._rest: Json = {}
        self._logprobs: Json = {}
        self._new_round = False
        self._chunk({"role": "assistant"})

    def _on(self, event: Event) -> None:
        match event:
            case TextDelta(text):
                self._write(text)
            case ReasoningDelta(text, field):
                self._reasoning.setdefault(field, []).append(text)
                self._chunk({field: text})
            case WebFinished():
                self._new_round = True
            case Call():
                call = self._call(event)
                self._chunk({"tool_calls": [{"index": len(self._calls), **call}]})
                self._calls.append(call)
            case Aside({"chat": aside}):
                accumulate(self._rest, aside["delta"])
                accumulate(self._logprobs, aside["logprobs"] or {})
                self._chunk(without(aside["delta"], "annotations"), logprobs=aside["logprobs"])

    def finish(self, turn: Turn) -> Json:
        text = "".join(self._text)
        annotations = self._annotations(text)
        if annotations:  # In one chunk, since the openai SDK fails on a second.
            self._chunk({"annotations": annotations})
        reason, usage = _FINISH_REASONS[turn.stop], _usage(turn.usage)
        envelope = self._head = turn.native.get("chat", {}) | self._head
        self._chunk({}, finish_reason=reason)
        if self._wants_usage:
            self._send(
                {**envelope, "object": "chat.completion.chunk", "choices": [], "usage": usage}
            )
        self._frames.append(b"data: [DONE]\n\n")
        message = {
            **without(self._rest, "annotations"),
            "role": "assistant",
            "content": text or (None if self._calls or self._rest else ""),
            **{field: "".join(pieces) for field, pieces in self._reasoning.items()},
            **present(tool_calls=self._calls or None, annotations=annotations or None),
        }
        choice = {"message": message, "logprobs": self._logprobs or None, "finish_reason": reason}
        choices = [{"index": 0, **choice}]
        return {**envelope, "object": "chat.completion", "choices": choices, "usage": usage}

    def fail(self, error: GatewayError) -> None:
        self._send(openai_error(error))

    def keep_alive(self) -> None:
        self._frames.append(b": keep-alive\n\n")

    def _write(self, text: str) -> None:
        if self._new_round and self._text and not self._text[-1].endswith("\n"):
            text = "\n\n" + text
        self._new_round = False
        self._text.append(text)
        self._chunk({"content": text})

    def _call(self, call: Call) -> Json:
        kind, details = "function", {"arguments": call.arguments}
        if call.name in self._freeform:
            kind, details = "custom", {"input": freeform_input(call.arguments)}
        written = {"id": call.id, "type": kind, kind: {"name": call.name, **details}}
        return call.native.get("chat", {}) | written

    def _annotations(self, text: str) -> list[Json]:
        ours = [
            {"type": "url_citation", "url_citation": link.fields()}
            for link in self._sources.cited_in(text)
        ]
        upstreams = self._rest.get("annotations")
        return ours or (upstreams if isinstance(upstreams, list) else [])

    def _chunk(self, delta: Json, **more: object) -> None:
        if self.streamed:
            choice = {"index": 0, "delta": delta, "finish_reason": None, **more}
            self._send({**self._head, "object": "chat.completion.chunk", "choices": [choice]})


def _usage(usage: Usage) -> Json:
    """Write our counts over the upstream's, whose other fields stay."""
    theirs = usage.native.get("chat", {})

    def details(field: str, **ours: int) -> Json:
        return {field: theirs[field] | ours if isinstance(theirs.get(field), dict) else ours}

    return {
        **present(**theirs),
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        **details("prompt_tokens_details", cached_tokens=usage.cache_read),
        **details("completion_tokens_details", reasoning_tokens=usage.reasoning),
    }
