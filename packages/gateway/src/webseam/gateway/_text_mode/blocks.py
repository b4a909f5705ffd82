"""Read the calls in a harvested block, forgiving only slips that cannot change their meaning."""

import re
from collections.abc import Collection
from typing import Any

from .._conversation.values import Call, new_id, resolve
from .._json import Json, Malformed, load_object, loads, readable, without

_FENCE = re.compile(r"\A```\w*|```\Z")
_TOKEN = re.compile(
    r"""(?P<double>"(?:[^"\\]++|\\.)*+"?)
      | '(?P<single>(?:[^'\\]++|\\.)*+)(?P<closed>')?
      | (?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))
      | (?P<word>[A-Za-z_][\w-]*+)(?P<colon>\s*+:)?
      | [^\s"'/,\[\]{}A-Za-z_][\w.+-]*+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_IN_SINGLE_QUOTES = re.compile(r'\\.|"', re.DOTALL)
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_INPUT_KEYS = ("input", "arguments", "parameters", "args")


def read_block(body: str, declared: Collection[str]) -> list[Call]:
    """Return every call in the block, or raise `Malformed` with a reason fit for the model."""
    text = _FENCE.sub("", body.strip())
    try:
        values = [loads(text)]
    except Malformed:
        values = loads(_repaired(text))
    entries = [entry for value in values for entry in _entries(value)]
    if not entries:
        raise Malformed("it holds no call")
    return [_call(entry, declared) for entry in entries]


def _repaired(text: str) -> str:
    """Rewrite loose JSON values as one strict list. Nothing that is missing is ever supplied."""
    tokens: list[str] = []
    depth = 0
    for match in _TOKEN.finditer(text):
        token = _strict(match)
        if not token or (depth == 0 and token in (",", "]", "}")):
            continue
        if token in ("]", "}") and tokens[-1] == ",":
            tokens.pop()
        if depth == 0 and tokens:
            tokens.append(",")
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        tokens.append(token)
    if depth:
        raise Malformed("its JSON is not complete")
    return f"[{' '.join(tokens)}]"


def _strict(token: re.Match[str]) -> str:
    if token["closed"]:
        swaps = {'"': '\\"', "\\'": "'"}
        return '"' + _IN_SINGLE_QUOTES.sub(lambda m: swaps.get(m[0], m[0]), token["single"]) + '"'
    if token["colon"]:
        return f'"{token["word"]}":'
    return "" if token["comment"] else _CONSTANTS.get(token[0], token[0])


def _entries(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = value.get("tool_calls", value)
    return value if isinstance(value, list) else [value]


def _call(entry: Any, declared: Collection[str]) -> Call:
    if isinstance(entry, dict) and isinstance(entry.get("function"), dict):
        entry = entry["function"]
    if not isinstance(entry, dict):
        raise Malformed("each call must be an object")
    arguments = _arguments(entry)
    name = entry["name"] if "name" in entry else arguments.pop("name", None)
    if not isinstance(name, str):
        raise Malformed("a call has no name")
    known = resolve(name, declared)
    if known is None:
        raise Malformed(f"there is no tool named {readable(name[:80])}")
    return Call(new_id("call_"), known, readable(arguments))


def _arguments(entry: Json) -> Json:
    key = next((key for key in _INPUT_KEYS if key in entry), None)
    if key is None:
        return without(entry, "name", "type", "id")
    value = entry[key] or {}
    if isinstance(value, str):
        return load_object(value)
    if not isinstance(value, dict):
        raise Malformed("a call's input must be an object")
    return value
