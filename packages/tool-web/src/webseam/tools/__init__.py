"""All that a model sees of the web: two tools, their schemas, and their results as text."""

from webseam.extract import Picture

from ._blocking import BlockingWebTools
from ._results import PagePart, ToolResult
from ._tools import WebTools

__all__ = ["BlockingWebTools", "PagePart", "Picture", "ToolResult", "WebTools"]
