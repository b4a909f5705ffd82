"""All that a model sees of the web: two tools, their schemas, and their results as text."""

from ._tools import ToolResult, WebTools

__all__ = ["ToolResult", "WebTools"]
