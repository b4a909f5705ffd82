"""Hosted-style web search for any model, over Chat Completions, Responses and Messages."""

from ._http.app import create_app
from ._http.server import serve

__all__ = ["create_app", "serve"]
