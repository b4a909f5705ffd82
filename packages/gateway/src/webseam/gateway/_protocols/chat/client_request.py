"""Read a Chat Completions request."""

from collections.abc import Iterator

from ..._conversation.values import (
    SEARCH,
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
    ToolLimits,
)
from ..._json import Json, Malformed, child, children, get, need, string, without
from ..tools import NO_PARAMETERS, arguments_text, freeform_tool, location_in, with_openai_choice
from .deltas import REASONING_FIELDS

_READ = ("model", "messages", "tools", "tool_choice", "stream", "stream_options")


def decode(body: Json) -> Conversation:
    if (get(body, "n", int) or 1) != 1:
        raise Malformed("`n` must be 1; send one request for each answer")
    if body.get("functions"):
        raise Malformed("`functions` is obsolete; declare them in `tools`")
    search = get(body, "web_search_options", dict)
    conversation = Conversation(
        model=need(body, "model", str),
        messages=tuple(_message(message) for message in children(body, "messages")),
        tools=tuple(_tool(tool) for tool in children(body, "tools")),
        native={"chat": without(body, *_READ, "web_search_options")},
        hosted={} if search is None else {SEARCH: ToolLimits(location=location_in(search))},
    )
    return with_openai_choice(conversation, body.get("tool_choice"), _name)


def _name(tool: Json) -> str:
    return need(child(tool, "function") or child(tool, "custom"), "name", str)


def _tool(tool: Json) -> Tool:
    function = child(tool, "function")
    match tool.get("type", "function"):
        case "function":
            parameters = child(function, "parameters") or NO_PARAMETERS
            return Tool(_name(tool), get(function, "description", str), parameters, {"chat": tool})
        case "custom":
            return freeform_tool(_name(tool), child(tool, "custom"))
    return Tool(string(function, "name"), native={"chat": tool})


def _message(message: Json) -> Message:
    rest = without(message, "role", "content")
    match need(message, "role", str):
        case "system" | "developer":
            return Message("system", _content(message), {"chat": rest})
        case "user":
            return Message("user", _content(message), {"chat": rest})
        case "assistant":
            rest = without(rest, "tool_calls", "annotations", "parsed")
            return Message("assistant", tuple(_assistant(message)), {"chat": rest})
        case "tool":
            native = {"chat": without(rest, "tool_call_id")}
            result = Result(string(message, "tool_call_id"), _content(message), native=native)
            return Message("tool", (result,))
    raise Malformed("`role` must be system, developer, user, assistant or tool")


def _assistant(message: Json) -> Iterator[Part]:
    for field in REASONING_FIELDS:
        if isinstance(thought := message.get(field), str) and thought:
            yield Reasoning(thought, field=field)
            break
    yield from _content(message)
    for call in children(message, "tool_calls"):
        arguments = arguments_text(child(call, "custom") or child(call, "function"))
        rest = without(call, "id", "type", "function", "custom", "index")
        yield Call(need(call, "id", str), _name(call), arguments, {"chat": rest})


def _content(message: Json) -> tuple[Content, ...]:
    if isinstance(text := message.get("content"), str):
        return (Text(text),)
    return tuple(_part(part) for part in children(message, "content"))


def _part(part: Json) -> Content:
    native = {"chat": part}
    match kind := string(part, "type"):
        case "text":
            return Text(need(part, "text", str), native)
        case "image_url":
            bare = part.get("image_url")
            url = bare if isinstance(bare, str) else need(child(part, "image_url"), "url", str)
            return Media("image", url, native=native)
        case "file" if data := string(child(part, "file"), "file_data"):
            return Media("file", data, get(part["file"], "filename", str), native)
    return Opaque(kind, native)
