"""Write a conversation as an Anthropic Messages request."""

import re
from collections.abc import Iterable

from ..._conversation.values import (
    Call,
    Conversation,
    Media,
    Message,
    Opaque,
    Part,
    Reasoning,
    Result,
    Text,
    Tool,
    ToolChoice,
    all_parts,
    merged,
    opening_length,
)
from ..._json import Json, child, get, only, present, string, try_object, without
from ..wire import note_for

DEFAULT_MAX_TOKENS = 8_192
LEAST_BUDGET = 1_024
BUDGETS = {"low": 2_048, "medium": 8_192, "high": 16_384, "xhigh": 16_384, "max": 16_384}
"""Anthropic's budget of thinking tokens for each of OpenAI's levels of effort."""

_REFUSED_WITH_THINKING = ("temperature", "top_p", "top_k")
_DATA_URL = re.compile(r"data:([^;,]*)[^,]*;base64,")


def encode(conversation: Conversation) -> Json:
    chat = conversation.native.get("chat", {})
    options = conversation.native.get("messages")
    opening = opening_length(conversation.messages)
    system = _blocks(all_parts(conversation.messages[:opening]))
    messages = _messages(conversation.messages[opening:])
    if options is None:
        options = _options(chat, may_think=_may_think(conversation, messages))
    body = {
        **_with_limit(options, conversation.output_cap),
        "model": conversation.model,
        **present(system=system or None),
        "messages": messages,
        "stream": True,
    }
    tools = [declared for tool in conversation.tools if (declared := _tool(tool))]
    if not tools:
        return body
    choice = _choice(conversation.choice, serial=chat.get("parallel_tool_calls") is False)
    return body | present(tools=tools, tool_choice=choice)


def _with_limit(options: Json, cap: int | None) -> Json:
    """Set `max_tokens`, which the protocol demands even if a repair dropped the client's."""
    if "max_tokens" not in options:
        return _limited_to(min(DEFAULT_MAX_TOKENS, cap or DEFAULT_MAX_TOKENS), options)
    if cap is not None and (get(options, "max_tokens", int) or 0) > cap:
        return _limited_to(cap, options)
    return options


def _limited_to(limit: int, options: Json) -> Json:
    options = options | {"max_tokens": limit}
    thinking = child(options, "thinking")
    if (get(thinking, "budget_tokens", int) or 0) < limit:  # The budget must lie within the limit.
        return options
    if limit // 2 < LEAST_BUDGET:
        return without(options, "thinking")
    return options | {"thinking": thinking | {"budget_tokens": limit // 2}}


def _may_think(conversation: Conversation, messages: list[Json]) -> bool:
    """Say whether thinking is taken: not with a forced call, nor in a turn begun without it."""
    choice = conversation.choice  # One of our own tools can do without, if it is refused.
    is_forced = choice and choice.mode == "required" and choice.name not in conversation.hosted
    is_prefilled = bool(messages) and messages[-1]["role"] == "assistant"
    if is_forced or is_prefilled:
        return False
    kinds: set[str] = set()  # Of the content blocks since the user last spoke.
    for message in messages:
        its_kinds = {str(block.get("type")) for block in message["content"]}
        opens_a_turn = message["role"] == "user" and "tool_result" not in its_kinds
        kinds = set() if opens_a_turn else kinds | its_kinds
    return "tool_use" not in kinds or bool(kinds & {"thinking", "redacted_thinking"})


def _options(chat: Json, *, may_think: bool) -> Json:
    options = only(chat, "temperature", "top_p", "top_k", "thinking")
    if stop := chat.get("stop"):
        options["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    if schema := child(child(chat, "response_format"), "json_schema").get("schema"):
        options["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    budget = BUDGETS.get(string(chat, "reasoning_effort"), 0)
    limit = get(chat, "max_completion_tokens", int) or get(chat, "max_tokens", int)
    options["max_tokens"] = limit or DEFAULT_MAX_TOKENS + budget
    if limit:
        budget = min(budget, limit // 2)
    if budget >= LEAST_BUDGET and may_think and "thinking" not in options:
        thinking = {"type": "enabled", "budget_tokens": budget}
        return without(options, *_REFUSED_WITH_THINKING) | {"thinking": thinking}
    return options


def _tool(tool: Tool) -> Json | None:
    native = tool.native.get("messages")
    if tool.parameters is None:
        return native
    declared = present(name=tool.name, description=tool.description, input_schema=tool.parameters)
    return (native or {}) | declared


def _choice(choice: ToolChoice | None, *, serial: bool) -> Json | None:
    if choice and choice.mode in ("none", "answer"):
        return {"type": "none"}
    limit = {"disable_parallel_tool_use": True} if serial else {}
    if choice and choice.mode == "required":
        return ({"type": "tool", "name": choice.name} if choice.name else {"type": "any"}) | limit
    return {"type": "auto"} | limit if choice or serial else None


def _messages(messages: Iterable[Message]) -> list[Json]:
    """Write alternating turns. Results and late system text are the user's, in their places."""
    turns = [
        message if message.role == "assistant" else Message("user", message.parts)
        for message in messages
        if any(map(_block, message.parts))
    ]
    return [{"role": turn.role, "content": _blocks(turn.parts)} for turn in merged(turns)]


def _blocks(parts: Iterable[Part]) -> list[Json]:
    return [block for part in parts if (block := _block(part))]


def _block(part: Part) -> Json | None:
    native = part.native.get("messages")
    match part:
        case Text():
            is_blank = not part.text.strip()
            return None if is_blank else {**(native or {}), "type": "text", "text": part.text}
        case Media():
            return native or _media(part)
        case Opaque():
            return native or {"type": "text", "text": note_for(part)}
        case Reasoning():
            return _thinking(part.text, native)
        case Call():
            call = {
                "id": _id(part.id),
                "name": part.name,
                "input": try_object(part.arguments) or {},
            }
            return {**(native or {}), "type": "tool_use", **call}
        case Result():
            result = {"tool_use_id": _id(part.call_id), "content": _result_content(part)}
            failed = {"is_error": True} if part.is_error else {}
            return {**(native or {}), "type": "tool_result", **result, **failed}


def _thinking(text: str, native: Json | None) -> Json | None:
    if native is None:
        return None  # Another kind of server wrote it, so this one would refuse it as unsigned.
    if "data" in native:
        return {"type": "redacted_thinking", "data": native["data"]}
    return {"type": "thinking", "thinking": text, "signature": native.get("signature", "")}


def _result_content(result: Result) -> str | list[Json]:
    match result.content:
        case ():
            return ""
        case (Text(text=text, native=native),) if not native.get("messages"):
            return text
        case _:
            return _blocks(result.content)


def _media(media: Media) -> Json:
    source = {"type": "url", "url": media.url}
    if inline := _DATA_URL.match(media.url):
        source = {"type": "base64", "media_type": inline[1], "data": media.url[inline.end() :]}
    return {"type": "image" if media.kind == "image" else "document", "source": source}


def _id(call_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)
