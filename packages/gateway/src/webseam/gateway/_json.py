"""Bounded JSON, and typed access to objects that someone else wrote."""

import json
import math
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

MAX_DEPTH = 128
MAX_MARKS = 1_500_000  # Opening brackets and commas, which bound the values before any is made.

_KINDS: dict[type, str] = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Malformed(ValueError):
    """Input that does not follow its protocol. The message never quotes free text."""


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise Malformed("the JSON holds a number that is not finite")
    return number


# Not strict, because models leave raw line breaks inside strings.
_decode = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False).decode
_encode = json.JSONEncoder(separators=(",", ":")).encode
_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} levels deep"


def loads(source: str | bytes) -> Any:
    try:
        text = source if isinstance(source, str) else source.removeprefix(BOM_UTF8).decode()
        brackets = text.count("{") + text.count("[")
        if brackets + text.count(",") > MAX_MARKS:
            raise Malformed(f"the JSON has more than {MAX_MARKS:,} brackets and commas")
        value = _decode(text)
    except RecursionError:
        raise Malformed(_TOO_DEEP) from None
    except Malformed:
        raise
    except ValueError as error:
        raise Malformed(f"the JSON is not valid ({error})") from None
    if brackets > MAX_DEPTH:
        _check_depth(value)
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return
        level = [
            inner for nest in nests for inner in (nest.values() if isinstance(nest, dict) else nest)
        ]
    raise Malformed(_TOO_DEEP)


def load_object(source: str | bytes) -> Json:
    value = loads(source)
    if not isinstance(value, dict):
        raise Malformed("the JSON must be an object")
    return value


def try_object(source: str | bytes) -> Json | None:
    try:
        return load_object(source)
    except Malformed:
        return None


def dumps(value: Any) -> bytes:
    """Write ASCII, so that no client can mistake a character for the end of a line."""
    return _encode(value).encode()


def readable(value: Any) -> str:
    """Write JSON that a model will read, with other scripts left as they are."""
    return json.dumps(value, ensure_ascii=False)


def get(source: Mapping[str, Any], key: str, kind: type[T]) -> T | None:
    """Return a field of the given type, or `None` if it is absent or null."""
    value = source.get(key)
    if value is None or type(value) is kind:
        return value
    raise Malformed(f"`{key}` must be {_KINDS[kind]}")


def need(source: Mapping[str, Any], key: str, kind: type[T]) -> T:
    value = get(source, key, kind)
    if value is None:
        raise Malformed(f"`{key}` is required")
    return value


def string(source: Mapping[str, Any], key: str) -> str:
    return get(source, key, str) or ""


def child(source: Mapping[str, Any], key: str) -> Json:
    return get(source, key, dict) or {}


def nested(value: Any, *path: str) -> Any:
    """Return what lies at a path of keys, or `None`. Unlike `child`, this refuses no shape."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _each(source: Mapping[str, Any], key: str, kind: type[T]) -> list[T]:
    values = get(source, key, list) or []
    for value in values:
        if type(value) is not kind:
            raise Malformed(f"each entry of `{key}` must be {_KINDS[kind]}")
    return values


def children(source: Mapping[str, Any], key: str) -> list[Json]:
    return _each(source, key, dict)


def strings(source: Mapping[str, Any], key: str) -> tuple[str, ...]:
    return tuple(_each(source, key, str))


def without(source: Mapping[str, Any], *keys: str) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def only(source: Mapping[str, Any], *keys: str) -> Json:
    return {key: source[key] for key in keys if source.get(key) is not None}


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}
