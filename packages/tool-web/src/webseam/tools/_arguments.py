"""Checking a model's arguments against a tool's schema, as leniently as is safe."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from webseam.web import WebError

from ._definitions import SEARCH, Tool

_MAX_ARGUMENT_TEXT = 100_000
_MAX_DIGITS = 12


def checked_arguments(tool: Tool, given: object) -> dict[str, Any]:
    """The values of a call, `given` as a mapping or as JSON. Null and "" count as left out."""
    if isinstance(given, str):
        given = _parsed(given)
    if not isinstance(given, Mapping):
        raise _refusal(tool, "The arguments are not a JSON object of at most 100 kB")
    values = {}
    for name, value in given.items():
        if name not in tool.properties:
            raise _refusal(tool, f"There is no argument {str(name)[:50]!r}")
        if value in (None, "") or (value == [] and name == tool.plural):
            continue
        schema = tool.properties[name]
        values[name] = _CONVERTERS[schema["type"]](value, schema)
        if values[name] is None:
            raise _refusal(tool, f"The argument {name} must be {_expected(schema)}")
    if tool.required not in values and tool.plural not in values:
        raise _refusal(tool, f"The argument {tool.required} is missing or empty")
    return _as_plural(tool, values) if tool.plural else values


def _as_plural(tool: Tool, values: dict[str, Any]) -> dict[str, Any]:
    """Put the required argument first in its plural, and drop repeats."""
    given = [values.pop(tool.required)] if tool.required in values else []
    texts = list(dict.fromkeys(text.strip() for text in [*given, *values.get(tool.plural, ())]))
    if len(texts) > (most := tool.properties[tool.plural]["maxItems"]):
        raise _refusal(tool, f"{tool.required} and {tool.plural} together may hold {most}")
    return values | {tool.plural: texts}


def distinct_queries(arguments: Mapping[str, Any]) -> list[str]:
    """What a call of `web_search` asks, by `query` and `queries`. It is empty if they are amiss."""
    given = {name: arguments.get(name) for name in ("query", "queries")}
    try:
        return list(checked_arguments(SEARCH, given)["queries"])
    except WebError:
        return []


def _parsed(text: str) -> object:
    try:
        return json.loads(text) if len(text) <= _MAX_ARGUMENT_TEXT else None
    except (ValueError, RecursionError):
        return None


def _string(value: object, schema: Mapping[str, Any]) -> str | None:
    if not isinstance(value, str):
        return None
    if "enum" in schema:
        choice = value.strip().lower()
        return choice if choice in schema["enum"] else None
    return value.encode(errors="replace").decode()  # Half a surrogate cannot be sent.


def _boolean(value: object, _: Mapping[str, Any]) -> bool | None:
    # Models often quote switches and numbers.
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower())
    return value if isinstance(value, bool) else None


def _integer(value: object, schema: Mapping[str, Any]) -> int | None:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) <= _MAX_DIGITS:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    is_in_range = 0 <= value <= schema.get("maximum", 10**_MAX_DIGITS)
    return int(value) if is_in_range and value == int(value) else None


def _strings(value: object, schema: Mapping[str, Any]) -> list[str] | None:
    # Models also quote a whole list, or give one string for it.
    if isinstance(value, str):
        value = _parsed(value) if value.lstrip().startswith("[") else [value]
    if not isinstance(value, list | tuple) or not 1 <= len(value) <= schema["maxItems"]:
        return None
    texts = [text for item in value if (text := _string(item, {})) and text.strip()]
    return texts if len(texts) == len(value) else None


_CONVERTERS: Mapping[str, Callable[[object, Mapping[str, Any]], object]] = {
    "string": _string,
    "boolean": _boolean,
    "integer": _integer,
    "array": _strings,
}


def _expected(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return f"one of {', '.join(schema['enum'])}"
    if "maximum" in schema:
        return f"a whole number from 0 to {schema['maximum']}"
    if "maxItems" in schema:
        return f"a list of 1 to {schema['maxItems']} strings, none of them blank"
    kinds = {
        "string": "a string",
        "integer": "a whole number, 0 or more",
        "boolean": "true or false",
    }
    return kinds[schema["type"]]


def _refusal(tool: Tool, problem: str) -> WebError:
    optional = ", ".join(name for name in tool.properties if name != tool.required)
    return WebError(
        f'{problem}. Call again with {{"{tool.required}": "..."}}, and if needed {optional}.',
        "WEB_INVALID_ARGUMENTS",
    )
