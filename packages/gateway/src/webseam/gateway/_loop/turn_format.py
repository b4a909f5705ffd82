"""A waiting turn as JSON. Replicas of several releases share a store, so it carries a version."""

from collections.abc import Sequence

from .._conversation.values import Call, Message, Opaque, Part, Reasoning, Result, Text
from .._json import Json, Malformed, child, children, need
from .._protocols import state

_VERSION = 1


def turn_json(turn: Sequence[Message]) -> Json:
    messages = [{"parts": [_part_json(part) for part in message.parts]} for message in turn]
    return {"version": _VERSION, "messages": messages}


def read_turn(entry: object) -> list[Message]:
    """Raise `Malformed` for whatever is not a turn of this version."""
    if not isinstance(entry, dict) or entry.get("version") != _VERSION or not entry.get("messages"):
        raise Malformed("it is not a waiting turn")
    return [_read_message(message) for message in children(entry, "messages")]


def _part_json(part: Part) -> Json:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Reasoning():
            return {"type": "reasoning", **state.reasoning_state(part, with_text=True)}
        case Call():
            owner = {"native": part.native, "ours": part.ours}
            return {"type": "call", **state.call_state(part), **owner}
        case Result():
            return {"type": "result", "id": part.call_id, **state.result_state(part)}
        case _:
            return {"type": "opaque", "kind": part.kind, "native": part.native}


def _read_message(message: Json) -> Message:
    parts = tuple(map(_read_part, children(message, "parts")))
    results = sum(isinstance(part, Result) for part in parts)
    if results not in (0, len(parts)):
        raise Malformed("a message mixes results with other parts")
    return Message("tool" if results else "assistant", parts)


def _read_part(part: Json) -> Part:
    native = state.read_native(child(part, "native"))
    match part.get("type"):
        case "text":
            return Text(need(part, "text", str))
        case "reasoning":
            return state.read_reasoning(part)
        case "call":
            call_id, name, arguments = (need(part, key, str) for key in ("id", "name", "arguments"))
            return Call(call_id, name, arguments, native, need(part, "ours", bool))
        case "result":
            return state.read_result(part, need(part, "id", str))
    return Opaque(need(part, "kind", str), native)
