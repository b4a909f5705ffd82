"""Making an attrs class of a table's values, with errors that say where each was written."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

import attrs

from .._errors import SettingsError

T = TypeVar("T")


class Written(NamedTuple):
    """A value as the user gave it, and where, so that an error can point there."""

    value: object
    where: str


def keys_of(kind: type) -> list[str]:
    return [field.alias or field.name for field in attrs.fields(kind) if field.init]


def known_values(
    values: object, keys: Collection[str], prefix: str, place: str
) -> dict[str, Written]:
    """The values of a table, or a `SettingsError` for a key that is not among `keys`."""
    if not isinstance(values, Mapping):
        raise SettingsError(f"{prefix}{place} must be a table of keys and values.")
    for key in values:
        if key not in keys:
            close = nearest(str(key).lower(), keys)
            advice = f"Did you mean {close}?" if close else f"Known: {', '.join(keys)}."
            raise SettingsError(f"Unknown setting {prefix}{key} {place}. {advice}")
    return {k: Written(v, f"{prefix}{k} {place}") for k, v in values.items() if v is not None}


def nearest(slip: str, known: Collection[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(slip, known, n=1)), None)


def build(kind: type[T], values: Mapping[str, Written], table: str) -> T:
    """Make `kind` from those of `values` that it has a field for."""
    arguments = {}
    for field in attrs.fields(attrs.resolve_types(kind)):  # type: ignore[type-var, arg-type]
        if field.alias in values:
            arguments[field.alias] = _structure(field, values[field.alias])
        elif field.init and field.default is attrs.NOTHING:
            raise SettingsError(f"{table} needs the setting {field.alias}.")
    try:
        return kind(**arguments)
    except ValueError as error:
        raise SettingsError(f"Bad settings for {table}: {_reason(error)}.") from None


def _structure(field: "attrs.Attribute[Any]", given: Written) -> object:
    from .values import convert, without_none  # Here, so that only a written setting loads cattrs.

    kind = without_none(field.type or Any)
    try:
        if attrs.has(kind):
            return _nested(kind, given.value, given.where)
        if get_origin(kind) in (tuple, list) and attrs.has(item := get_args(kind)[0]):
            return get_origin(kind)(_entries(item, convert(given.value, list), given.where))
        value = convert(given.value, kind)
        _check(field, value)
    except (ValueError, TypeError) as error:
        raise SettingsError(f"Bad value for {given.where}: {_reason(error)}.") from None
    return value


def _entries(kind: type, tables: list[object], where: str) -> Iterator[object]:
    for number, table in enumerate(tables, 1):
        yield _nested(kind, table, f"in entry {number} of {where}")


def _nested(kind: type, values: object, place: str) -> object:
    return build(kind, known_values(values, keys_of(kind), "", place), f"the table {place}")


def _check(field: "attrs.Attribute[Any]", value: object) -> None:
    """Run the field's own checks ahead of the class, to learn which setting is at fault."""
    if callable(field.converter):
        value = field.converter(value)
    if field.validator:
        try:
            field.validator(None, field, value)
        except AttributeError:
            return  # It compares with other fields, so it has to wait for the instance.


def _reason(error: Exception) -> str:
    return str(error.args[0] if error.args else error).rstrip(".")
