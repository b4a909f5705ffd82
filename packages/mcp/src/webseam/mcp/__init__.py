"""The web tools as an MCP server."""

from ._server import create_server
from ._transports import serve

__all__ = ["create_server", "serve"]
