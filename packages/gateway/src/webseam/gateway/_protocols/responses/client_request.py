"""Read an OpenAI Responses request."""

from contextlib import suppress

from ..._conversation.values import (
    Call,
    Content,
    Conversation,
    Media,
    Opaque,
    Reasoning,
    Result,
    Text,
)
from ..._errors import GatewayError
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
from ..tools import arguments_text, with_openai_choice
from .toolbox import Toolbox

_NOT_STORED = (
    "is not supported, as the gateway stores nothing; send the whole conversation in `input`"
)


def decode(body: Json) -> Conversation:
    if body.get("previous_response_id"):  # On this code, clients send the whole conversation again.
        message = f"Previous response not found: `previous_response_id` {_NOT_STORED}."
        raise GatewayError(400, message, code="previous_response_not_found")
    for field in ("conversation", "background"):
        if body.get(field):
            raise Malformed(f"`{field}` {_NOT_STORED}")
    toolbox, history = Toolbox(), History()
    toolbox.declare(children(body, "tools"))
    history.say("system", *_content(body, "instructions"))
    if isinstance(body.get("input"), str):
        history.say("user", *_content(body, "input"))
    else:
        for item in children(body, "input"):
            _item(item, history, toolbox)
    conversation = Conversation(
        model=need(body, "model", str),
        messages=history.messages(),
        tools=tuple(toolbox.tools.values()),
        native={"chat": _as_chat_options(body)},
        hosted=toolbox.hosted,
        max_hosted_calls=get(body, "max_tool_calls", int),
    )
    return with_openai_choice(conversation, body.get("tool_choice"), toolbox.flat_name)


def _as_chat_options(body: Json) -> Json:
    form = child(child(body, "text"), "format")
    formats = {
        "json_object": form,
        "json_schema": {"type": "json_schema", "json_schema": without(form, "type")},
    }
    return only(body, "temperature", "top_p", "parallel_tool_calls", "user") | present(
        max_tokens=get(body, "max_output_tokens", int),
        reasoning_effort=get(child(body, "reasoning"), "effort", str),
        response_format=formats.get(string(form, "type")),
    )


def _item(item: Json, history: History, toolbox: Toolbox) -> None:
    """Read an input item. Others are skipped, as is a `web_search_call`: its state says all."""
    match string(item, "type") or "message":
        case "message":
            _message(item, history)
        case "reasoning":
            with suppress(Malformed):
                _reasoning(item, history)
        case "function_call" | "custom_tool_call" | "tool_search_call":
            call_id = need(item, "call_id", str)
            history.assistant(Call(call_id, toolbox.flat_name(item), arguments_text(item)))
        case "function_call_output" | "custom_tool_call_output":
            history.theirs(Result(string(item, "call_id"), _content(item, "output")))
        case "tool_search_output":
            known = set(toolbox.tools)
            toolbox.declare(children(item, "tools"))
            found = readable([name for name in toolbox.tools if name not in known])
            history.theirs(Result(need(item, "call_id", str), (Text(f"Tools added: {found}"),)))
        case "additional_tools":
            toolbox.declare(children(item, "tools"))
        case "item_reference":
            raise Malformed(f"an `item_reference` {_NOT_STORED}, and set `store` to false")


def _message(item: Json, history: History) -> None:
    match need(item, "role", str):
        case "system" | "developer":
            history.say("system", *_content(item))
        case "user":
            history.say("user", *_content(item))
        case "assistant":
            for part in _content(item):
                history.assistant(part)
        case _:
            raise Malformed("`role` must be system, developer, user or assistant")


def _reasoning(item: Json, history: History) -> None:
    held = history.opener.open(item.get("encrypted_content"))
    if "next_call" in held:
        history.next_call = state.read_native(child(held, "next_call"))
    if "call" in held:
        call = state.read_call(child(held, "call"))
        result = state.read_result(child(held, "result"), call.id)
        history.ours(call, result, ends_round=bool(held.get("ends_round")))
    elif "reasoning" in held:
        history.assistant(state.read_reasoning(child(held, "reasoning")))
    elif parts := children(item, "content") or children(item, "summary"):
        history.assistant(Reasoning("\n\n".join(string(part, "text") for part in parts)))


def _content(holder: Json, key: str = "content") -> tuple[Content, ...]:
    return tuple(map(_part, content_blocks(holder, key)))


def _part(part: Json) -> Content:
    match kind := string(part, "type"):
        case "input_text" | "output_text" | "text":
            return Text(need(part, "text", str))
        case "refusal":
            return Text(string(part, "refusal"))
        case "input_image" if url := string(part, "image_url"):
            detail = part["detail"] if part.get("detail") in ("low", "high") else None
            return Media("image", url, detail=detail)
        case "input_file" if url := string(part, "file_data") or string(part, "file_url"):
            return Media("file", url, get(part, "filename", str))
    return Opaque(kind)
