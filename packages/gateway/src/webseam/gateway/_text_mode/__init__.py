"""Tool calls and thoughts that a model writes as text."""

from typing import Literal

from .._conversation.events import Model
from .model import TextMode


def in_tool_mode(model: Model, mode: Literal["native", "text"]) -> Model:
    """Wrap an upstream, so that the calls that it writes as text arrive as calls."""
    return TextMode(model) if mode == "text" else model
