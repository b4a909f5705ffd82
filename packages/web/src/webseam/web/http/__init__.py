"""The one place that sends HTTP: connections, proxies, bounds, retries and error codes."""

from .._addresses import AddressGuard
from ._call import HttpCall, http_url, page_url
from ._client import HttpClient
from ._conventions import output_items, output_text, with_site_operators
from ._proxy import proxy_in_use
from ._replies import HttpReply, Json, structure
from ._response import HttpResponse
from ._search import HttpSearch

__all__ = [
    "AddressGuard",
    "HttpCall",
    "HttpClient",
    "HttpReply",
    "HttpResponse",
    "HttpSearch",
    "Json",
    "http_url",
    "output_items",
    "output_text",
    "page_url",
    "proxy_in_use",
    "structure",
    "with_site_operators",
]
