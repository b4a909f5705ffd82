"""`WebTools` as MCP tools: the same schemas and text, with the data beside them."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server
from webseam.tools import WebTools


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _optional(kind: str) -> dict[str, Any]:
    return {"anyOf": [{"type": kind}, {"type": "null"}]}


_STRING = {"type": "string"}
_MAYBE_STRING = _optional("string")
# Some clients hold failures to the output schema too, so it admits them and requires nothing.
_ERROR = _object(code=_STRING, message=_STRING)
_SOURCE = _object(
    url=_STRING, title=_MAYBE_STRING, snippet=_MAYBE_STRING, published_at=_MAYBE_STRING
)
_TITLES = {"web_search": "Search the web", "web_fetch": "Read a web page"}
_OUTPUTS = {
    "web_search": _object(
        content=_MAYBE_STRING,
        sources={"type": "array", "items": _SOURCE},
        truncated={"type": "boolean"},
        provider=_MAYBE_STRING,
        error=_ERROR,
    ),
    "web_fetch": _object(
        url=_STRING,
        status_code={"type": "integer"},
        title=_MAYBE_STRING,
        content=_STRING,
        truncated={"type": "boolean"},
        next_offset=_optional("integer"),
        total_chars={"type": "integer"},
        page_count=_optional("integer"),
        retry_after=_optional("number"),
        notice=_MAYBE_STRING,
        provider=_MAYBE_STRING,
        error=_ERROR,
    ),
}
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=True
)


def create_server(tools: WebTools) -> Server[Any]:
    """An MCP server for any transport of the SDK. Closing `tools` is up to the caller."""
    listed = [
        types.Tool(
            **schema,
            title=_TITLES[schema["name"]],
            output_schema=_OUTPUTS[schema["name"]],
            annotations=_READ_ONLY,
        )
        for schema in tools.schemas("anthropic")
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await tools.call(params.name, params.arguments or {})
        return types.CallToolResult(
            content=[types.TextContent(text=result.text)],
            structured_content=result.data,
            is_error=result.is_error,
        )

    return Server(
        "webseam",
        version=version("webseam-mcp"),
        instructions=tools.guidance,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
