"""The one place that sends HTTP: connections, proxies, bounds, retries and error codes."""

from .._policy.addresses import AddressGuard
from .._providers.citations import renumber_citations
from ._call import HttpCall
from ._client import HttpClient
from ._response import HttpResponse
from ._transport import Transport
from ._transport.proxy import proxy_in_use
from ._urls import http_url, page_url
from ._vendors.conventions import (
    date_range,
    days_back,
    output_items,
    output_text,
    recency,
    with_site_operators,
)
from ._vendors.fetch import HostedPage, HttpFetch
from ._vendors.replies import HttpReply, Json, structure
from ._vendors.search import HttpSearch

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
