"""Write a conversation as a Chat Completions request."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..._conversation.values import (
    Call,
    Content,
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
    each,
    late_system_as_user,
    opening_length,
)
from ..._json import Json, present, without
from ..wire import LIMIT_FIELDS, note_for

# Claude Code's. It differs between conversations, so it would keep them from sharing a cache.
_BILLING_LINE = re.compile(r"^x-anthropic-billing-header:.*\n*", re.MULTILINE)
_DROPS_LATE_SYSTEM_TEXT = "gpt-oss"  # Its template does so without a word.


def encode(conversation: Conversation) -> Json:
    body = {
        **_options(conversation),
        "model": conversation.model,
        "messages": list(_messages(_arranged(conversation))),
        "stream": conversation.streamed,
    }
    if conversation.streamed:
        body["stream_options"] = {"include_usage": True}
    tools = [declared for tool in conversation.tools if (declared := _tool(tool))]
    if not tools:
        return without(body, "parallel_tool_calls")
    return body | present(tools=tools, tool_choice=_choice(conversation.choice))


def _options(conversation: Conversation) -> Json:
    options, cap = conversation.native.get("chat", {}), conversation.output_cap
    if cap is None:
        return options
    limits = (name for name in LIMIT_FIELDS if isinstance(options.get(name), int))
    return options | {name: min(options[name], cap) for name in limits}


def _tool(tool: Tool) -> Json | None:
    native = tool.native.get("chat")
    if tool.parameters is None:
        return native
    if native is None:
        function = present(name=tool.name, description=tool.description, parameters=tool.parameters)
        return {"type": "function", "function": function}
    function = native["function"] | {"name": tool.name}
    if function.get("parameters"):
        function["parameters"] = tool.parameters
    return native | {"function": function}


def _choice(choice: ToolChoice | None) -> Json | str | None:
    if choice is None:
        return None
    if choice.name:
        return {"type": "function", "function": {"name": choice.name}}
    return "none" if choice.mode == "answer" else choice.mode


def _arranged(conversation: Conversation) -> Sequence[Message]:
    """Write one system message, as most templates want. A Chat client is left as it spoke."""
    messages = conversation.messages
    if any(message.role == "system" and "chat" in message.native for message in messages):
        is_dropped = _DROPS_LATE_SYSTEM_TEXT in conversation.model.lower()
        return late_system_as_user(messages) if is_dropped else messages
    opening = opening_length(messages)
    parts = tuple(_without_billing(all_parts(messages[:opening])))
    system = [Message("system", parts)] if parts else []
    return [*system, *late_system_as_user(messages)[opening:]]


def _without_billing(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        if not isinstance(part, Text) or not _BILLING_LINE.match(part.text):
            yield part
        elif rest := _BILLING_LINE.sub("", part.text, count=1):
            yield Text(rest)


def _messages(messages: Sequence[Message]) -> Iterator[Json]:
    thought_field = None  # Known from the first thought on, so that earlier messages never change.
    for message in messages:
        if message.role == "tool":
            yield from _results(each(Result, message.parts))
        elif message.role == "assistant":
            if thoughts := each(Reasoning, message.parts):
                thought_field = thoughts[0].field
            yield _assistant(message, thought_field)
        else:
            content = _content(message.parts)
            yield {**message.native.get("chat", {}), "role": message.role, "content": content}


def _assistant(message: Message, thought_field: str | None) -> Json:
    calls, thoughts = each(Call, message.parts), each(Reasoning, message.parts)
    fields: Json = {}
    for thought in thoughts:
        fields |= without(thought.native.get("chat", {}), "tool_calls")
    thinking = "".join(thought.text for thought in thoughts)
    if thought_field and (thinking or calls):  # Thinking models refuse a call that lacks the field.
        fields[thought_field] = thinking
    said = [p for p in message.parts if not isinstance(p, Opaque) or "chat" in p.native]
    content = _content(said, between="")
    fields |= present(**message.native.get("chat", {}))
    fields |= {"role": "assistant", "content": content or (None if calls else "")}
    return fields | present(tool_calls=[_call(call) for call in calls] or None)


def _call(call: Call) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {**call.native.get("chat", {}), "id": call.id, "type": "function", "function": function}


def _results(results: list[Result]) -> Iterator[Json]:
    """Write a tool message for each result. Those hold only text, so images follow apart."""
    media: list[Part] = []
    for result in results:
        moved = [p for p in result.content if isinstance(p, Media) and "chat" not in p.native]
        kept = [p for p in result.content if not isinstance(p, Media) or "chat" in p.native]
        content = _content(kept) or ("See the next message." if moved else "")
        media += moved
        fields = {"role": "tool", "tool_call_id": result.call_id, "content": content}
        yield result.native.get("chat", {}) | fields
    if media:
        yield {"role": "user", "content": _content([Text("From the tool results:"), *media])}


def _content(parts: Sequence[Part], between: str = "\n\n") -> str | list[Json]:
    content = [part for part in parts if isinstance(part, Content)]
    written = [_part(part) for part in content]
    if any(isinstance(part, Media) or "chat" in part.native for part in content):
        return written
    return between.join(part["text"] for part in written if part["text"])


def _part(part: Content) -> Json:
    if "chat" in part.native:
        return part.native["chat"]
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Media(kind="image"):
            return {"type": "image_url", "image_url": present(url=part.url, detail=part.detail)}
        case Media():
            file = {"filename": part.name or "document.pdf", "file_data": part.url}
            return {"type": "file", "file": file}
        case Opaque():
            return {"type": "text", "text": note_for(part)}
