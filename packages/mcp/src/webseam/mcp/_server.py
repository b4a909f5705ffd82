"""`WebTools` as MCP tools: the same schemas and text, with the data beside them.

A client shows its model either the text or the data, so each of them is complete by itself.
"""

import asyncio
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server
from webseam.tools import WebTools

from ._metrics import Metrics
from ._outputs import OUTPUTS

_TITLES = {"web_search": "Search the web", "web_fetch": "Read a web page"}
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=True
)


def create_server(tools: WebTools) -> Server[Any]:
    """An MCP server for any transport of the SDK. Closing `tools` is up to the caller."""
    return measured_server(tools, Metrics())


def measured_server(tools: WebTools, metrics: Metrics) -> Server[Any]:
    names = {tool.name for tool in _listed(tools)}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await asyncio.to_thread(_listed, tools))

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        call = tools.call(params.name, params.arguments or {})
        if params.name not in names:
            # The protocol makes this the client's mistake, and no result for a model to act on.
            raise MCPError(types.INVALID_PARAMS, (await call).text)
        result = await metrics.measured(params.name, call)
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


def _listed(tools: WebTools) -> list[types.Tool]:
    """The tools as they are now, since sites may be indexed while the server runs."""
    return [
        types.Tool(
            **schema,
            title=_TITLES[schema["name"]],
            output_schema=OUTPUTS[schema["name"]],
            annotations=_READ_ONLY,
        )
        for schema in tools.schemas("anthropic")
    ]
