"""Write a conversation as a Chat Completions request."""

from collections.abc import Iterator, Sequence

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
    merged,
)
from ..._json import Json, present, without
from ..wire import note_for


def encode(conversation: Conversation) -> Json:
    body = {
        **conversation.native.get("chat", {}),
        "model": conversation.model,
        "messages": list(_messages(conversation.messages)),
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    tools = [declared for tool in conversation.tools if (declared := _tool(tool))]
    if not tools:
        return without(body, "parallel_tool_calls")
    return body | present(tools=tools, tool_choice=_choice(conversation.choice))


def _tool(tool: Tool) -> Json | None:
    if "chat" in tool.native or tool.parameters is None:
        return tool.native.get("chat")
    function = present(name=tool.name, description=tool.description, parameters=tool.parameters)
    return {"type": "function", "function": function}


def _choice(choice: ToolChoice | None) -> Json | str | None:
    if choice and choice.name:
        return {"type": "function", "function": {"name": choice.name}}
    return choice.mode if choice else None


def _messages(messages: Sequence[Message]) -> Iterator[Json]:
    # Many chat templates take one system message. A client that speaks Chat is left as it spoke.
    opening = (i for i, m in enumerate(messages) if m.role != "system" or "chat" in m.native)
    lead = next(opening, len(messages))
    thought = next(iter(each(Reasoning, all_parts(messages))), None)
    for message in (*merged(messages[:lead]), *messages[lead:]):
        if message.role == "tool":
            yield from _results(each(Result, message.parts))
        elif message.role == "assistant":
            yield _assistant(message, thought)
        else:
            content = _content(message.parts)
            yield {**message.native.get("chat", {}), "role": message.role, "content": content}


def _assistant(message: Message, any_thought: Reasoning | None) -> Json:
    calls = each(Call, message.parts)
    fields: Json = {}
    if any_thought and calls:
        fields[any_thought.field] = ""  # Thinking models refuse a call that lacks the field.
    thoughts = each(Reasoning, message.parts)
    for thought in thoughts:
        fields |= without(thought.native.get("chat", {}), "tool_calls")
    if text := "".join(thought.text for thought in thoughts):
        fields[thoughts[0].field] = text
    said = [p for p in message.parts if not isinstance(p, Opaque) or "chat" in p.native]
    content = _content(said, between="")
    fields |= message.native.get("chat", {})
    fields |= {"role": "assistant", "content": content or (None if calls else "")}
    return fields | present(tool_calls=[_call(call) for call in calls] or None)


def _call(call: Call) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {**call.native.get("chat", {}), "id": call.id, "type": "function", "function": function}


def _results(results: list[Result]) -> Iterator[Json]:
    """A tool message holds only text, so the images of results follow in a user message."""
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
