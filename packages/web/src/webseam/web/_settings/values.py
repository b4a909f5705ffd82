"""Turning one written setting into the type of its field.

Variables are always strings, so a string may stand for a number, a switch or a list.
No message here quotes a value, since any of them could be a key.
"""

import json
import math
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import cattrs

_SWITCHES = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def without_none(kind: Any) -> Any:
    """`X` for `X | None`, and any other type as it is."""
    options = [option for option in get_args(kind) if option is not NoneType]
    return options[0] if get_origin(kind) in (Union, UnionType) and len(options) == 1 else kind


def convert(value: object, kind: Any) -> Any:
    """Structure `value` as `kind`, or raise a `ValueError` that says what was expected."""
    origin = _origin(kind)
    if isinstance(value, str) and origin in (tuple, list, set, frozenset):
        value = [item for item in value.split(",") if item.strip()]
    if origin in (tuple, list, set, frozenset) and not isinstance(value, list | tuple | set):
        raise ValueError("expected a list")
    if origin in (dict, Mapping):
        value = _table(value)
    return _converter.structure(value, kind)


def _origin(kind: Any) -> Any:
    return get_origin(kind) or kind


def _table(value: object) -> Mapping[str, object]:
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, Mapping):
        raise ValueError("expected a table, or in a variable a JSON object")
    return value


def _text(value: object, _: type) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text in quotes")
    return value.strip()


def _switch(value: object, _: type) -> bool:
    if (switch := _SWITCHES.get(str(value).strip().lower())) is None:
        raise ValueError("expected true or false")
    return switch


def _number(value: object, kind: type[int] | type[float]) -> float:
    try:
        if math.isfinite(number := kind(str(value))):
            return number
    except (ValueError, OverflowError):
        pass
    raise ValueError("expected a whole number" if kind is int else "expected a number")


def _choice(value: object, kind: Any) -> object:
    choices = {str(choice).lower(): choice for choice in get_args(kind)}
    if (written := str(value).strip().lower()) not in choices:
        raise ValueError(f"expected one of {', '.join(choices)}")
    return choices[written]


_converter = cattrs.Converter(detailed_validation=False, forbid_extra_keys=True)
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(int, _number)
_converter.register_structure_hook(float, _number)
_converter.register_structure_hook(bool, _switch)
_converter.register_structure_hook_func(lambda kind: _origin(kind) is Literal, _choice)
