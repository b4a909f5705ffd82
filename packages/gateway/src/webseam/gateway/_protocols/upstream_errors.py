"""Read an upstream's error, whichever protocol it speaks."""

from .._errors import ERROR_TYPES, GatewayError
from .._json import Json, nested, readable

_MESSAGE_FIELDS = ("message", "msg", "detail")
_PASSING_STATUSES = (429, 502, 503, 529)
_MAX_ERROR_CHARACTERS = 64_000
_STATUS_OF_TYPE = {kind: status for status, kind in ERROR_TYPES.items()}


def broke_off() -> GatewayError:
    message = "The upstream's reply broke off before its end. Try again."
    return GatewayError(502, message, code="upstream_incomplete", passing=True)


def upstream_error(payload: object, status: int | None = None) -> GatewayError:
    """Read an error in any of the shapes that vendors use, keeping its message."""
    fields = _error_fields(payload)
    unknown_shape = fields if set(fields) != {"message"} else ""
    said = next(filter(None, map(fields.get, _MESSAGE_FIELDS)), unknown_shape)
    message = said if isinstance(said, str) else readable(said)
    code, kind = fields.get("code"), fields.get("type")
    kind = kind if isinstance(kind, str) else None
    if status is None:
        named = _STATUS_OF_TYPE.get(kind or "")
        status = code if isinstance(code, int) and 400 <= code < 600 else named
    message = message[:_MAX_ERROR_CHARACTERS].strip()
    return GatewayError(
        status or 502,
        message or f"The upstream answered with status {status} and no message.",
        code=str(code) if isinstance(code, str | int) else None,
        kind=kind,
        details=_relayed(fields),
        passing=status in _PASSING_STATUSES and code != "insufficient_quota",
    )


def _error_fields(payload: object) -> Json:
    if isinstance(payload, list) and payload:
        payload = payload[0]
    if isinstance(payload, dict):
        payload = payload.get("error") or payload
    return payload if isinstance(payload, dict) else {"message": payload}


def _relayed(fields: Json) -> str:
    """Return the words of OpenRouter's provider, which its own message leaves out."""
    raw = nested(fields, "metadata", "raw")
    return raw[:_MAX_ERROR_CHARACTERS] if isinstance(raw, str) else ""
