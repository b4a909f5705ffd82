"""The one place that sends HTTP: connections, proxies, bounds, retries and error codes."""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING

from .._policy.addresses import AddressGuard
from ._call import HttpCall
from ._client import HttpClient
from ._response import HttpResponse
from ._transport import Transport
from ._transport.proxy import proxy_in_use
from ._urls import http_url, page_url

if TYPE_CHECKING:
    from ._vendors import *
else:

    def __getattr__(name: str) -> object:
        """Import what serves vendors at its first use, since fetching a page needs none of it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("._vendors", __name__), name)


__all__ = [
    "AddressGuard",
    "HostedPage",
    "HttpCall",
    "HttpClient",
    "HttpFetch",
    "HttpReply",
    "HttpResponse",
    "HttpSearch",
    "Json",
    "Transport",
    "date_range",
    "days_back",
    "http_url",
    "output_items",
    "output_text",
    "page_url",
    "proxy_in_use",
    "recency",
    "renumber_citations",
    "structure",
    "with_site_operators",
]
