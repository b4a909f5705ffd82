"""Read a Chat Completions reply, with the liberties that compatible servers take."""

import attrs

from ..._conversation.events import Aside, Emit, Stop, Turn, Usage
from ..._conversation.values import Call, Reasoning, each
from ..._errors import GatewayError
from ..._json import Json, child, children, get, present, readable, string, try_object, without
from ..upstream_errors import broke_off, upstream_error
from ..wire import Decoder, count, usage_in
from .deltas import REASONING_FIELDS, accumulate

_STOPS: dict[str, Stop] = {
    "length": "length",
    "max_tokens": "length",
    "content_filter": "filter",
    "sensitive": "filter",
}
_FAILURES = ("error", "abort", "network_error", "insufficient_system_resource")
_ERROR_FIELDS = ("message", "msg", "detail", "code")
_ENVELOPE = ("id", "object", "created", "model", "choices", "usage", "obfuscation")
_READ = frozenset(("role", "content", "tool_calls", *REASONING_FIELDS))
_BESIDE_A_DELTA = ("finish_reason", "usage", "error", "logprobs")
_NOT_REPLAYED = ("annotations", "refusal", "channel", "index")


@attrs.define
class _Draft:
    """A call whose fragments are still arriving."""

    id: str
    name: str = ""
    arguments: list[str] = attrs.Factory(list)
    rest: Json = attrs.Factory(dict)


class ChatDecoder(Decoder):
    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._drafts: list[_Draft] = []
        self._by_id: dict[str, _Draft] = {}
        self._by_index: dict[int | None, _Draft] = {}
        self._rest: Json = {}
        self._envelope: Json = {}
        self._usage: Json = {}
        self._finish = ""
        self._blank_thought = ""

    def event(self, payload: Json) -> None:
        is_bare_error = "choices" not in payload and any(map(payload.get, _ERROR_FIELDS))
        if payload.get("error") or is_bare_error:
            raise upstream_error(payload)
        self._usage = usage_in(payload) or self._usage
        self._envelope |= payload
        for choice in children(payload, "choices")[:1]:
            if (text := _only_text(choice)) is None:
                self._choice(choice)
            else:
                self._say(text)

    def whole(self, payload: Json) -> None:
        choices = children(payload, "choices")
        if not choices:
            raise upstream_error(payload)
        message = child(choices[0], "message")
        calls = [call | {"index": i} for i, call in enumerate(children(message, "tool_calls"))]
        choice = without(choices[0], "message") | {"delta": message | {"tool_calls": calls}}
        self.event(payload | {"choices": [choice]})
        self.done = True

    def turn(self) -> Turn:
        if not self._finish and not self._ended_without_reason():
            raise broke_off()
        self._end_part()
        if self._blank_thought and self._drafts and not each(Reasoning, self._parts):
            self._parts.append(Reasoning("", field=self._blank_thought))  # It must go back, too.
        rest = without(self._rest, *_NOT_REPLAYED)
        if rest and self._drafts:
            self._keep(Reasoning("", {"chat": rest}))
        calls = (
            Call(d.id, d.name, "".join(d.arguments), {"chat": d.rest} if d.rest else {})
            for d in self._drafts
        )
        native = {"chat": without(self._envelope, *_ENVELOPE)}
        stop = _STOPS.get(self._finish, "end")
        return Turn((*self._parts, *calls), stop, _usage(self._usage), native)

    def _ended_without_reason(self) -> bool:
        """Accept a bare `[DONE]` as the end, unless a call stops in the middle."""
        arguments = ("".join(draft.arguments) or "{}" for draft in self._drafts)
        said = bool(self._pieces or self._parts or self._drafts)
        return self.done and said and all(try_object(text) is not None for text in arguments)

    def _choice(self, choice: Json) -> None:
        if choice.get("error"):
            raise upstream_error(choice)
        self._usage = usage_in(choice) or self._usage
        self._finish = string(choice, "finish_reason") or self._finish
        if self._finish in _FAILURES:
            message = f"The upstream stopped early, for the reason {self._finish}. Try again."
            raise GatewayError(502, message, code="upstream_incomplete")
        delta = child(choice, "delta")
        self._thought(delta)
        self._content(delta)
        for fragment in children(delta, "tool_calls"):
            self._fragment(fragment)
        rest = {key: delta[key] for key in delta if key not in _READ and delta[key] is not None}
        if rest or choice.get("logprobs"):
            accumulate(self._rest, rest)
            self._emit(Aside({"chat": {"delta": rest, "logprobs": get(choice, "logprobs", dict)}}))

    def _thought(self, delta: Json) -> None:
        """Take a delta's reasoning once, though some servers send it under both names."""
        if field := next((name for name in REASONING_FIELDS if delta.get(name)), None):
            self._think(string(delta, field), field)
        elif field := next((name for name in REASONING_FIELDS if delta.get(name) == ""), None):
            self._blank_thought = field

    def _content(self, delta: Json) -> None:
        if not isinstance(delta.get("content"), list):
            self._say(string(delta, "content"))
            return
        for part in children(delta, "content"):
            self._say(string(part, "text"))

    def _fragment(self, fragment: Json) -> None:
        function = child(fragment, "function")
        name = string(function, "name")
        draft = self._draft_for(string(fragment, "id"), get(fragment, "index", int), name)
        if name != draft.name:
            draft.name += name
        arguments = function.get("arguments")
        if arguments is not None:
            draft.arguments.append(arguments if isinstance(arguments, str) else readable(arguments))
        draft.rest |= present(**without(fragment, "id", "index", "type", "function"))

    def _draft_for(self, call_id: str, index: int | None, name: str) -> _Draft:
        """Find a fragment's call. Indexes mislead: a new id opens one, else the likeliest does."""
        indexed = self._by_index.get(index)
        if call_id:
            draft = indexed if indexed and indexed.id == call_id else self._by_id.get(call_id)
        else:
            draft = indexed or (self._drafts[-1] if self._drafts else None)
        if draft is None or (name and _is_another(draft, call_id, moved=draft is not indexed)):
            draft = self._by_id[call_id] = _Draft(call_id)
            self._drafts.append(draft)
        self._by_index[index] = draft
        return draft


def _is_another(draft: _Draft, call_id: str, *, moved: bool) -> bool:
    """Whether a fragment that has a name, but no id of its own, opens a call after `draft`."""
    if not draft.name:
        return False
    if call_id:  # The server repeats one id, so both other signs are needed.
        return moved and _looks_whole(draft)
    return moved or (_looks_whole(draft) and not draft.id)


def _only_text(choice: Json) -> str | None:
    """Recognise the commonest choice by far, which needs none of the other checks."""
    delta = choice.get("delta")
    if type(delta) is not dict or len(delta) != 1 or any(map(choice.get, _BESIDE_A_DELTA)):
        return None
    text = delta.get("content")
    return text if type(text) is str else None


def _looks_whole(draft: _Draft) -> bool:
    return bool(draft.arguments) and draft.arguments[-1].rstrip().endswith("}")


def _usage(usage: Json) -> Usage:
    cached = count(usage, "prompt_tokens_details", "cached_tokens")
    return Usage(
        input=count(usage, "prompt_tokens"),
        output=count(usage, "completion_tokens"),
        cache_read=cached or count(usage, "prompt_cache_hit_tokens"),
        reasoning=count(usage, "completion_tokens_details", "reasoning_tokens"),
        native={"chat": usage},
    )
