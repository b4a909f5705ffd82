"""The web_search and web_fetch tools as an MCP server."""
