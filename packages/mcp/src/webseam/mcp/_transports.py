"""Running the server over stdio or HTTP."""

import asyncio
import signal
import sys
import threading

import uvicorn

from mcp.server.stdio import stdio_server
from webseam.tools import WebTools
from webseam.web import Settings, WebError
from webseam.web._policy.access import url_host
from webseam.web._runtime.listening import listen

from ._http import McpSettings, http_app
from ._server import create_server

_SHUTDOWN_SECONDS = 3


def serve(settings: Settings, *, http: bool = False) -> None:
    """Serve until the client closes stdin, or with `http` until a signal comes."""
    options = settings.table("mcp", McpSettings)
    tools = WebTools.from_settings(settings)
    for warning in _warnings(tools):
        print(f"Warning: {warning}", file=sys.stderr)
    if not http and threading.current_thread() is threading.main_thread():
        # The SDK reads stdin on a thread that cannot be cancelled, so Ctrl-C would hang.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve_http(tools, options) if http else _serve_stdio(tools))


def _warnings(tools: WebTools) -> list[str]:
    """What is wrong with the settings, and where searches go if they have no provider of theirs."""
    try:
        tools.web.choose("search")
    except WebError as error:
        return [*tools.warnings, error.message]
    fallbacks = (
        f"Searches go to {row.id}. {row.detail or ''} If you have set a key, this client did not "
        "pass it on: put it in the client's settings for this server."
        for row in tools.web.providers()
        if row.chosen and row.fallback
    )
    return [*tools.warnings, *fallbacks]


async def _serve_stdio(tools: WebTools) -> None:
    server = create_server(tools)
    async with tools, stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


async def _serve_http(tools: WebTools, options: McpSettings) -> None:
    config = uvicorn.Config(
        http_app(tools, options),
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,  # Clients hold a stream open for ever.
    )
    async with tools:
        with listen(options.host, options.port) as listener:
            url = f"http://{url_host(options.host)}:{listener.getsockname()[1]}/mcp"
            print(f"Serving MCP at {url}", file=sys.stderr, flush=True)
            await uvicorn.Server(config).serve([listener])
