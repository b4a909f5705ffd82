"""The one place that sends HTTP: connections, proxies, bounds, retries and error codes."""

from .._addresses import AddressGuard
from .._citations import renumber_citations
from ._call import HttpCall, http_url, page_url
from ._client import HttpClient
from ._conventions import (
    date_range,
    days_back,
    output_items,
    output_text,
    recency,
    with_site_operators,
)
from ._fetch import HostedPage, HttpFetch
from ._proxy import proxy_in_use
from ._replies import HttpReply, Json, structure
from ._response import HttpResponse
from ._search import HttpSearch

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
