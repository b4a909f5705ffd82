"""The four forms that the body of a call takes, between the markup of its syntax.

Each has a `start`, the pattern that tells it from a marker that is only named. Each can `read` up
to the call's tail, or raises `Malformed` with a reason that is fit for the model.
"""

from typing import Any

import attrs

from .._json import Json, Malformed, load_object, loads, without
from .calls import Untyped, WrittenCall
from .cursor import Cursor, cut_off, markup
from .loose_json import read_value

_FENCE = r"```\w{0,12}"
_SPARE_PUNCTUATION = r"[\]},;]"
_KEYWORD = r"(?:, )?(?P<key>[\w-]+) ="
_ARGUMENT_KEYS = ("input", "arguments", "parameters", "args")


@attrs.frozen
class JsonCalls:
    """A body of calls such as `{"name": "read", "arguments": {…}}`, in a list or in a row."""

    start: str = r"\{|\[ \{|```"

    def read(self, cursor: Cursor, name: str, tail: str) -> list[WrittenCall]:
        is_fenced = cursor.take(_FENCE)
        entries = []
        while True:
            entries += _entries(read_value(cursor, tail))
            while cursor.take(_SPARE_PUNCTUATION):
                pass
            if not cursor.sees(r"\{"):
                break
        if is_fenced:
            cursor.take("```")
        if not entries:
            raise Malformed("it holds no call")
        return [_call_in(entry) for entry in entries]


@attrs.frozen
class JsonArguments:
    """A body such as `{"path": "a.py"}`, after markup that has named the tool."""

    start: str = r"\{|```"

    def read(self, cursor: Cursor, name: str, tail: str) -> list[WrittenCall]:
        if cursor.sees(tail):
            return [WrittenCall(name, {})]
        is_fenced = cursor.take(_FENCE)
        arguments = _as_arguments(read_value(cursor, tail))
        if is_fenced:
            cursor.take("```")
        return [WrittenCall(name, arguments)]


@attrs.frozen
class Keywords:
    """A body such as `path="a.py", limit=20`, as in a Python call."""

    start: str = r"[\w-]{1,64} ="

    def read(self, cursor: Cursor, name: str, tail: str) -> list[WrittenCall]:
        arguments = {}
        while keyword := cursor.take(_KEYWORD):
            arguments[keyword["key"]] = read_value(cursor)
        if not cursor.sees(tail):
            raise cut_off()
        return [WrittenCall(name, arguments)]


@attrs.frozen
class Tags:
    """A body whose values stand between tags, the first with the group `key`. Nothing is escaped.

    A value may therefore hold its own closing tag, and ends only where the call goes on. Where the
    syntax says whether a value is a string, the group `string` is `true` or `false`.
    """

    start: str
    value_end: str

    def read(self, cursor: Cursor, name: str, tail: str) -> list[WrittenCall]:
        arguments = {}
        while tag := cursor.take(self.start):
            text = self._value(cursor, tail)
            arguments[tag["key"]] = _tagged_value(text, tag.groupdict().get("string"))
        if not cursor.sees(tail):
            raise cut_off()
        return [WrittenCall(name, arguments)]

    def _value(self, cursor: Cursor, tail: str) -> str:
        start = cursor.at
        for end in markup(self.value_end).finditer(cursor.text, start):
            cursor.at = end.end()
            if cursor.sees(self.start) or cursor.sees(tail):
                return cursor.text[start : end.start()]
        cursor.at = len(cursor.text)
        raise cut_off()


Body = JsonCalls | JsonArguments | Keywords | Tags


def _tagged_value(text: str, is_string: str | None) -> Any:
    if is_string is None:
        return Untyped(text)
    return text if is_string == "true" else loads(text)


def _entries(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = value.get("tool_calls", value)
    return value if isinstance(value, list) else [value]


def _call_in(entry: Any) -> WrittenCall:
    if not isinstance(entry, dict):
        raise Malformed("each call must be an object")
    if isinstance(entry.get("function"), dict):  # As in OpenAI's replies.
        entry = entry["function"]
    key = next((key for key in _ARGUMENT_KEYS if key in entry), None)
    arguments = _as_arguments(entry[key]) if key else _beside_name(entry)
    name = entry.get("name")
    if "name" not in entry and isinstance(arguments, dict):
        name = arguments.pop("name", None)
    if not isinstance(name, str):
        raise Malformed("a call has no name")
    return WrittenCall(name, arguments)


def _beside_name(entry: Json) -> Json:
    """Return the arguments of a call that does not nest them, less a vendor's own fields."""
    has_vendors_type = entry.get("type") in ("function", "tool_use")
    if has_vendors_type or str(entry.get("id")).startswith("call"):
        return without(entry, "name", "type", "id")
    return without(entry, "name")


def _as_arguments(value: Any) -> Json | str:
    if not value:
        return {}
    if isinstance(value, str):
        return load_object(value) if value.lstrip().startswith("{") else value
    if not isinstance(value, dict):
        raise Malformed("a call's arguments must be an object")
    return value
