"""Read an Anthropic Messages request."""

from contextlib import suppress

import attrs

from ..._conversation.values import (
    FETCH,
    SEARCH,
    Call,
    Content,
    Conversation,
    Media,
    Opaque,
    Reasoning,
    Result,
    Text,
    Tool,
    ToolChoice,
    resolve,
    text_of,
)
from ..._json import (
    Json,
    Malformed,
    child,
    children,
    get,
    need,
    only,
    present,
    readable,
    string,
    without,
)
from .. import state
from ..history import History, content_blocks
from ..tools import NO_PARAMETERS, simple_choice
from .hosted_tools import hosted_limits, our_name, with_ordered_search
from .upstream_request import BUDGETS
from .web_results import as_made, read_server_id, read_web_result

_READ = ("model", "messages", "system", "tools", "tool_choice", "stream")


def decode(body: Json) -> Conversation:
    history = History()
    history.say("system", *_content(body, "system"))
    for message in children(body, "messages"):
        _message(message, history)
    tools = children(body, "tools")
    hosted = {name: hosted_limits(tool, tools) for tool in tools if (name := our_name(tool))}
    conversation = Conversation(
        model=need(body, "model", str),
        messages=history.messages(),
        tools=tuple(_tool(tool) for tool in tools if not our_name(tool)),
        choice=_choice(child(body, "tool_choice")),
        native={"messages": without(body, *_READ), "chat": _as_chat_options(body)},
        hosted=hosted,
    )
    return with_ordered_search(conversation)


def _as_chat_options(body: Json) -> Json:
    options = only(body, "max_tokens", "temperature", "top_p")
    if child(body, "tool_choice").get("disable_parallel_tool_use"):
        options["parallel_tool_calls"] = False
    form = child(child(body, "output_config"), "format") or child(body, "output_format")
    if schema := form.get("schema"):
        named = {"name": "response", "schema": schema}
        options["response_format"] = {"type": "json_schema", "json_schema": named}
    stop = body.get("stop_sequences") or None
    return options | present(stop=stop, reasoning_effort=_effort(body))


def _effort(body: Json) -> str | None:
    thinking = child(body, "thinking")
    if thinking.get("type") == "disabled":
        return "none"
    if effort := string(child(body, "output_config"), "effort"):
        return effort
    if budget := get(thinking, "budget_tokens", int):
        return next((effort for effort, most in BUDGETS.items() if budget <= most), "high")
    return "high" if thinking else None  # What adaptive thinking spends when no effort is named.


def _tool(tool: Json) -> Tool:
    built_in = string(tool, "type") not in ("", "custom")
    parameters = None if built_in else child(tool, "input_schema") or NO_PARAMETERS
    name = string(tool, "name") if built_in else need(tool, "name", str)
    return Tool(name, get(tool, "description", str), parameters, {"messages": tool})


def _choice(choice: Json) -> ToolChoice | None:
    match choice.get("type"):
        case None:
            return None
        case "any":
            return ToolChoice("required")
        case "tool":
            return ToolChoice("required", need(choice, "name", str))
    return simple_choice(choice["type"])


def _message(message: Json, history: History) -> None:
    match need(message, "role", str):
        case "system":
            history.say("system", *_content(message))
        case "user":
            blocks = content_blocks(message)
            for block in blocks:
                if block.get("type") == "tool_result":
                    history.theirs(_result(block))
            history.say("user", *(_part(b) for b in blocks if b.get("type") != "tool_result"))
        case "assistant":
            _assistant(content_blocks(message), history)
        case _:
            raise Malformed("`role` must be user, assistant or system")


def _assistant(blocks: list[Json], history: History) -> None:
    results = {string(block, "tool_use_id"): block for block in blocks if "tool_use_id" in block}
    for block in blocks:
        match block.get("type"):
            case "text":
                history.assistant(_part(block))
            case "tool_use":
                history.assistant(_call(block, need(block, "name", str), ours=False))
            case "thinking" | "redacted_thinking":
                with suppress(Malformed):
                    _thinking(block, history)
            case "server_tool_use":
                with suppress(Malformed):
                    _server_call(block, results.pop(string(block, "id"), None), history)


def _server_call(block: Json, answer: Json | None, history: History) -> None:
    """Replay one of our calls. One with no result, or to another tool, is left out."""
    name = resolve(string(block, "name"), (SEARCH, FETCH))
    if name and answer:
        call = as_made(_call(block, name, ours=True))
        call_id, ends_round = read_server_id(call.id)
        result = attrs.evolve(read_web_result(answer, history.opener), call_id=call_id)
        history.ours(attrs.evolve(call, id=call_id), result, ends_round=ends_round)


def _call(block: Json, name: str, *, ours: bool) -> Call:
    native = {"messages": only(block, "cache_control")}
    return Call(need(block, "id", str), name, readable(block.get("input") or {}), native, ours)


def _thinking(block: Json, history: History) -> None:
    text, proof = string(block, "thinking"), only(block, "signature", "data")
    token = string(block, "signature") or string(block, "data")
    if not token.startswith(state.PREFIX):
        history.assistant(Reasoning(text, {"messages": proof} if token else {}))
        return
    held = history.opener.open(token)
    if "next_call" in held:
        history.next_call = state.read_native(child(held, "next_call"))
    elif "server_id" in held:
        call_id, _ = read_server_id(string(held, "server_id"))
        history.replace_ours(state.read_result(child(held, "result"), call_id))
    elif text or held:
        history.assistant(state.read_reasoning(child(held, "reasoning"), text))


def _result(block: Json) -> Result:
    return Result(
        need(block, "tool_use_id", str),
        _content(block),
        is_error=bool(block.get("is_error")),
        native={"messages": only(block, "cache_control")},
    )


def _content(holder: Json, key: str = "content") -> tuple[Content, ...]:
    return tuple(_part(block) for block in content_blocks(holder, key))


def _part(block: Json) -> Content:
    kind, native = string(block, "type"), {"messages": block}
    if kind == "text":  # Without its citations, which no upstream could verify.
        return Text(need(block, "text", str), {"messages": only(block, "cache_control")})
    if kind == "tool_reference":  # Claude Code loads most tools on demand, WebSearch among them.
        return Opaque(kind, native, f"The tool {string(block, 'tool_name')} can now be called.")
    if kind == "search_result":
        heading = f"{string(block, 'title')} ({string(block, 'source')})"
        return Text(f"{heading}\n{text_of(_content(block))}", is_attachment=True)
    source = child(block, "source") if kind in ("image", "document") else {}
    match source.get("type"):
        case "text":
            return Text(string(source, "data"), is_attachment=True)
        case "content":
            return Text(text_of(_content(source)), is_attachment=True)
        case "base64":
            url = f"data:{need(source, 'media_type', str)};base64,{need(source, 'data', str)}"
        case "url":
            url = need(source, "url", str)
        case _:
            return Opaque(kind, native)
    return Media("image" if kind == "image" else "file", url, native=native)
