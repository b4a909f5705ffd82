"""Reading a vendor's JSON strictly, and finding its refusals."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import attrs
import cattrs

T = TypeVar("T")
Json: TypeAlias = Any


@attrs.frozen(kw_only=True)
class HttpReply:
    """A vendor's whole reply. `body` is `None` if it was not JSON."""

    status: int
    headers: Mapping[str, str] = attrs.field(repr=False)
    body: Json = attrs.field(repr=False)
    retry_after: float | None = None
    is_empty: bool = False

    def text_at(self, *path: str) -> str:
        """The string or number at a path of keys, or `""`. Of a list, the first item counts."""
        value = self.body
        for key in path:
            value = value[0] if isinstance(value, list) and value else value
            value = value.get(key) if isinstance(value, dict) else None
        return str(value) if isinstance(value, str | int) else ""


def structure(value: Json, kind: type[T]) -> T:
    """Structure JSON as `kind`, ignoring unknown fields. A null is an absent field."""
    return _converter.structure(_without_nulls(value), kind)


def _without_nulls(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value if item is not None]
    return value


def _exactly(value: object, kind: type) -> object:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, got {type(value).__name__}")
    return value


def _list(value: object, kind: Any) -> list[object]:
    if not isinstance(value, list):
        raise TypeError(f"expected a list, got {type(value).__name__}")
    return [_converter.structure(item, kind.__args__[0]) for item in value]


def _object(kind: type) -> Any:
    fields: Any = cattrs.gen.make_dict_structure_fn(kind, _converter)
    return lambda value, _: fields(_exactly(value, dict), kind)


_converter = cattrs.Converter(detailed_validation=False)
for _scalar in (str, int, bool):
    _converter.register_structure_hook(_scalar, _exactly)
_converter.register_structure_hook_func(lambda t: getattr(t, "__origin__", None) is list, _list)
_converter.register_structure_hook_factory(attrs.has, _object)

_CODES = {
    401: "WEB_PROVIDER_AUTH",
    402: "WEB_PROVIDER_NO_CREDIT",
    403: "WEB_PROVIDER_AUTH",
    429: "WEB_PROVIDER_RATE_LIMITED",
}
_MESSAGE_PATHS = (
    ("error", "message"),
    ("error", "detail"),
    ("detail", "error"),
    ("detail", "msg"),
    ("error",),
    ("msg",),
    ("message",),
    ("detail",),
)


def usual_code(reply: HttpReply) -> str | None:
    if 200 <= reply.status < 300:
        failed = isinstance(reply.body, dict) and reply.body.get("error")
        return "WEB_PROVIDER_ERROR" if failed else None
    return _CODES.get(reply.status, "WEB_PROVIDER_ERROR")


def vendor_message(reply: HttpReply) -> str:
    return next(filter(None, (reply.text_at(*path) for path in _MESSAGE_PATHS)), "")
