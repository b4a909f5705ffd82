"""The JSON schema of each tool's structured content, which is its `ToolResult.data`."""

from typing import Any

Schema = dict[str, Any]


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _optional(kind: str) -> Schema:
    return {"anyOf": [{"type": kind}, {"type": "null"}]}


_STRING = {"type": "string"}
_MAYBE_STRING = _optional("string")
# Some clients hold failures to the output schema too, so it admits them and requires nothing.
_ERROR = _object(code=_STRING, message=_STRING)
_SOURCE = _object(
    url=_STRING,
    title=_MAYBE_STRING,
    snippet=_MAYBE_STRING,
    published_at=_MAYBE_STRING,
    passages=_array(_STRING),
    notice=_MAYBE_STRING,
)

OUTPUTS = {
    "web_search": _object(
        content=_MAYBE_STRING,
        sources=_array(_SOURCE),
        truncated={"type": "boolean"},
        unapplied_filters=_array(_STRING),
        age=_optional("number"),
        hint=_MAYBE_STRING,
        provider=_MAYBE_STRING,
        error=_ERROR,
    ),
    "web_fetch": _object(
        url=_STRING,
        status_code={"type": "integer"},
        title=_MAYBE_STRING,
        author=_MAYBE_STRING,
        published_at=_MAYBE_STRING,
        modified_at=_MAYBE_STRING,
        language=_MAYBE_STRING,
        content=_STRING,
        truncated={"type": "boolean"},
        next_offset=_optional("integer"),
        total_chars={"type": "integer"},
        page_count=_optional("integer"),
        retry_after=_optional("number"),
        age=_optional("number"),
        notice=_MAYBE_STRING,
        hint=_MAYBE_STRING,
        provider=_MAYBE_STRING,
        error=_ERROR,
    ),
}
