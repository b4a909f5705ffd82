"""Digests of settings, which are equal in every process and show nothing of what they cover."""

import hashlib
import json
from collections.abc import Mapping
from datetime import date
from enum import Enum
from pathlib import PurePath

import attrs

_MAX_DEPTH = 8  # Settings are shallow, but a provider made in code may hold anything, even itself.


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(_as_json(value, _MAX_DEPTH)).encode()).hexdigest()[:32]


def _as_json(value: object, depth: int) -> object:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        return float(value)  # A default of 30 is the same setting as a written 30.0.
    if isinstance(value, bytes | date | Enum | PurePath):
        return str(value)
    if not depth:
        return None
    if isinstance(value, list | tuple):
        return [_as_json(item, depth - 1) for item in value]
    if isinstance(value, Mapping | set | frozenset):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted((_as_json(item, depth - 1) for item in items), key=json.dumps)
    return [type(value).__module__, type(value).__qualname__, _as_json(_settings(value), depth - 1)]


def _settings(value: object) -> list[object]:
    """What an object was made with, and what a provider adds to that of itself."""
    kind: type = type(value)
    if attrs.has(kind):
        names = [field.name for field in attrs.fields(kind) if field.init]
    elif hasattr(value, "available"):
        names = sorted(getattr(value, "__dict__", ()))
    elif any("__eq__" in vars(base) for base in kind.__mro__ if base is not object):
        return [repr(value)]  # It compares by value, as a dataclass or a network does.
    else:
        return []  # A client, a lock or the like.
    return [getattr(value, name, None) for name in ("id", "scope", *names)]
