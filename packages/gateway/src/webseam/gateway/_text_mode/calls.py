"""Match a call as it was written to a declared tool, whose schema gives types to its values."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import attrs

from .._conversation.values import Call, new_id, resolve
from .._json import Json, Malformed, nested, readable
from .cursor import Cursor
from .loose_json import read_value

Schemas = Mapping[str, Json]
"""The parameters of each tool that may be called, by its name."""

_MARKUP = re.compile(r"<[^<>]*>|\[\w+\]")
_NAME = re.compile(r"[\w.-]+")
_NAME_WITHIN = 400  # Characters from the start of a call.
_SCHEMA_PARTS = 64  # How many alternatives and references are followed for one value.


@attrs.frozen
class Untyped:
    """A value in a syntax that writes the number 20 and the string "20" alike."""

    text: str


@attrs.frozen
class WrittenCall:
    """A call as the model wrote it. Bare text suits a tool whose one argument is `input`."""

    name: str
    arguments: Json | str


class UnknownTool(Malformed):
    """The call names a tool that the request does not declare."""


def to_call(written: WrittenCall, schemas: Schemas) -> Call:
    name = declared_name(written.name, schemas)
    if name is None:
        raise UnknownTool(f"there is no tool named {readable(written.name[:80])}")
    if isinstance(written.arguments, str):
        if "string" not in _types_of("input", schemas[name]):
            raise Malformed("a call's arguments must be an object")
        return Call(new_id("call_"), name, readable({"input": written.arguments}))
    arguments = {
        key: _typed(value.text, _types_of(key, schemas[name]))
        if isinstance(value, Untyped)
        else value
        for key, value in written.arguments.items()
    }
    return Call(new_id("call_"), name, readable(arguments))


def declared_name(written: str, names: Collection[str]) -> str | None:
    """Return the tool that a name means, even as `functions.read:0` or `read</arg_value>`."""
    if name := resolve(written, names):
        return name
    first_word = _NAME.search(_MARKUP.sub(" ", written[:_NAME_WITHIN]))
    return resolve(first_word[0].removeprefix("functions."), names) if first_word else None


def names_a_tool(markup: str, names: Collection[str]) -> bool:
    """Whether markup that could not be read was at least meant for one of the tools."""
    words = _NAME.findall(markup[:_NAME_WITHIN])
    return any(resolve(word.removeprefix("functions."), names) for word in words)


def _typed(text: str, types: set[str]) -> Any:
    if "null" in types and text in ("null", "None"):
        return None
    if "string" in types:
        return text
    cursor = Cursor(text.strip())
    try:
        value = read_value(cursor)
    except Malformed:
        return text
    return value if cursor.at == len(cursor.text) else text


def _types_of(key: str, parameters: Json) -> set[str]:
    """Return the types that a parameter admits. A schema is the client's, and may be anything."""
    types: set[str] = set()
    schemas = [nested(parameters, "properties", key)]
    for schema in schemas:  # The list grows as it is walked.
        if not isinstance(schema, dict):
            continue
        types.update(kind for kind in _listed(schema.get("type")) if isinstance(kind, str))
        choices = [*_listed(schema.get("enum")), schema.get("const")]
        if any(isinstance(choice, str) for choice in choices):
            types.add("string")
        if len(schemas) < _SCHEMA_PARTS:
            schemas += _parts_of(schema, parameters)
    return types


def _parts_of(schema: Json, root: Json) -> list[Any]:
    parts = [part for word in ("anyOf", "oneOf", "allOf") for part in _listed(schema.get(word))]
    if isinstance(reference := schema.get("$ref"), str):
        parts.append(nested(root, *reference.removeprefix("#/").split("/")))
    return parts


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
