"""Hosted-style web search for any model, over Chat Completions, Responses and Messages."""

from ._app import create_app
from ._server import serve

__all__ = ["create_app", "serve"]
