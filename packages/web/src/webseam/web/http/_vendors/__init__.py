"""The base classes of providers that call a vendor over HTTP."""

from ..._providers.citations import renumber_citations
from .conventions import (
    date_range,
    days_back,
    output_items,
    output_text,
    recency,
    with_site_operators,
)
from .fetch import HostedPage, HttpFetch
from .replies import HttpReply, Json, structure
from .search import HttpSearch

__all__ = [
    "HostedPage",
    "HttpFetch",
    "HttpReply",
    "HttpSearch",
    "Json",
    "date_range",
    "days_back",
    "output_items",
    "output_text",
    "recency",
    "renumber_citations",
    "structure",
    "with_site_operators",
]
