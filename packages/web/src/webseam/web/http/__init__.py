"""The one place that sends HTTP: connections, proxies, bounds, retries and error codes."""

from typing import TYPE_CHECKING

from .._policy.addresses import AddressGuard
from ._call import HttpCall
from ._client import HttpClient
from ._response import HttpResponse
from ._transport.proxy import proxy_in_use
from ._transport.transport import Transport
from ._urls import http_url, page_url

if TYPE_CHECKING:
    from .._providers.citations import renumber_citations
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
else:

    def __getattr__(name: str) -> object:
        """Import what serves vendors at its first use, since fetching a page needs none of it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .._providers import citations
        from ._vendors import conventions, fetch, replies, search

        homes = (citations, conventions, fetch, replies, search)
        return next(getattr(home, name) for home in homes if hasattr(home, name))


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
