"""Change the tools of a request: their names, their schemas, and the choice among them."""

import re
from collections.abc import Callable, Collection
from typing import Any

import attrs

from ..._conversation.events import Turn
from ..._conversation.values import MAX_TOOL_NAME, Call, Conversation, Part, resolve, with_digest
from ..._json import Json, without
from .content import with_each_part

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")

# The keys under the first are names that the tool's author chose, and under the second lies data.
_NAMED_SCHEMAS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_VALUES = ("const", "default", "enum", "example", "examples", "dependentRequired")


def without_tool_calling(conversation: Conversation) -> Conversation:
    """Remove all tool calling. This only marks text mode, which has done so before it runs."""
    messages = tuple(message for message in conversation.messages if message.role != "tool")
    return attrs.evolve(conversation, messages=messages, tools=(), choice=None)


def without_unasked_tools(conversation: Conversation) -> Conversation:
    """Drop the tools if all are the gateway's own idea. Otherwise the refusal stands."""
    unasked = (name for name, limits in conversation.hosted.items() if limits and limits.is_unasked)
    is_forced = conversation.choice and conversation.choice.mode == "required"
    if not is_forced and {tool.name for tool in conversation.tools} <= set(unasked):
        return attrs.evolve(conversation, tools=(), choice=None)
    return conversation


def without_our_choice(conversation: Conversation) -> Conversation:
    """Drop a choice about our tools, which the loop can do without. A client's own binds."""
    choice = conversation.choice
    if choice and (choice.mode == "answer" or choice.name in conversation.hosted):
        return attrs.evolve(conversation, choice=None)
    return conversation


def plain_names(conversation: Conversation) -> Conversation:
    """Rename alike in the tools, the history and the choice. `with_own_names` undoes it."""

    def change(part: Part) -> Part:
        return attrs.evolve(part, name=_plain(part.name)) if isinstance(part, Call) else part

    tools = tuple(
        tool if tool.parameters is None else attrs.evolve(tool, name=_plain(tool.name))
        for tool in conversation.tools
    )
    choice = conversation.choice
    if choice and choice.name:
        choice = attrs.evolve(choice, name=_plain(choice.name))
    return attrs.evolve(with_each_part(conversation, change), tools=tools, choice=choice)


def with_own_names(turn: Turn, conversation: Conversation) -> Turn:
    own = {_plain(tool.name): tool.name for tool in conversation.tools}

    def restored(part: Part) -> Part:
        if isinstance(part, Call) and (plain := resolve(part.name, own)):
            return attrs.evolve(part, name=own[plain])
        return part

    return attrs.evolve(turn, parts=tuple(map(restored, turn.parts)))


def _plain(name: str) -> str:
    plain = _NOT_IN_A_NAME.sub("_", name)
    return name if plain == name and 0 < len(name) <= MAX_TOOL_NAME else with_digest(plain, name)


def without_keywords(keywords: Collection[str], conversation: Conversation) -> Conversation:
    def change(schema: Json) -> Json:
        if "const" in keywords and isinstance(schema.get("const"), str):
            schema = {"type": "string", "enum": [schema["const"]]} | schema  # It says the same.
        return without(schema, *keywords)

    return _with_each_schema(conversation, change)


def single_types(conversation: Conversation) -> Conversation:
    def change(schema: Json) -> Json:
        if not isinstance(schema.get("type"), list):
            return schema
        return schema | {"type": next((t for t in schema["type"] if t != "null"), "string")}

    return _with_each_schema(conversation, change)


def arrays_with_items(conversation: Conversation) -> Conversation:
    def change(schema: Json) -> Json:
        lacks_items = schema.get("type") == "array" and not schema.get("items")
        return schema | {"items": {"type": "string"}} if lacks_items else schema

    return _with_each_schema(conversation, change)


def _with_each_schema(conversation: Conversation, change: Callable[[Json], Json]) -> Conversation:
    tools = (attrs.evolve(t, parameters=_changed(t.parameters, change)) for t in conversation.tools)
    return attrs.evolve(conversation, tools=tuple(tools))


def _changed(schema: Any, change: Callable[[Json], Json]) -> Any:
    """Apply `change` to a schema and all those inside it. The JSON's depth is bounded already."""
    if isinstance(schema, list):
        return [_changed(inner, change) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    changed = {}
    for keyword, value in change(schema).items():
        if keyword in _NAMED_SCHEMAS and isinstance(value, dict):
            changed[keyword] = {name: _changed(inner, change) for name, inner in value.items()}
        else:
            changed[keyword] = value if keyword in _VALUES else _changed(value, change)
    return changed
