"""`WebTools` as MCP tools: the same schemas and text, with the data beside them.

A client shows its model either the text or the data, so each of them is complete by itself.
Some drop a picture that has data beside it. They get a picture with its text alone, and so no
output schema, which would promise data with every result.
"""

import asyncio
from base64 import b64encode
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from webseam.tools import Picture, WebTools

from ._metrics import Metrics
from ._outputs import OUTPUTS

_Context = ServerRequestContext[Any]

_TITLES = {"web_search": "Search the web", "web_fetch": "Read a web page"}
_DROP_PICTURES_BESIDE_DATA = ("codex", "claude-code")  # The latter in earlier releases.
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=True
)


def create_server(tools: WebTools) -> Server[Any]:
    """An MCP server for any transport of the SDK. Closing `tools` is up to the caller."""
    return measured_server(tools, Metrics())


def measured_server(tools: WebTools, metrics: Metrics) -> Server[Any]:
    names = {tool.name for tool in _listed(tools, with_outputs=False)}

    async def list_tools(context: _Context, _: object) -> types.ListToolsResult:
        listed = await asyncio.to_thread(_listed, tools, with_outputs=not _drops_pictures(context))
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = tools.call(params.name, params.arguments or {})
        if params.name not in names:
            # The protocol makes this the client's mistake, and no result for a model to act on.
            raise MCPError(types.INVALID_PARAMS, (await call).text)
        result = await metrics.measured(params.name, call)
        return types.CallToolResult(
            content=[types.TextContent(text=result.text), *map(_image, result.images)],
            structured_content=None if result.images and _drops_pictures(context) else result.data,
            is_error=result.is_error,
        )

    return Server(
        "webseam",
        version=version("webseam-mcp"),
        instructions=tools.guidance,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _drops_pictures(context: _Context) -> bool:
    client = context.session.client_params
    return client is not None and client.client_info.name.startswith(_DROP_PICTURES_BESIDE_DATA)


def _image(picture: Picture) -> types.ImageContent:
    return types.ImageContent(data=b64encode(picture.data).decode(), mime_type=picture.media_type)


def _listed(tools: WebTools, *, with_outputs: bool) -> list[types.Tool]:
    """The tools as they are now, since sites may be indexed while the server runs."""
    return [
        types.Tool(
            **schema,
            title=_TITLES[schema["name"]],
            output_schema=OUTPUTS[schema["name"]] if with_outputs else None,
            annotations=_READ_ONLY,
        )
        for schema in tools.schemas("anthropic")
    ]
