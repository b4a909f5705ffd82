"""One interface to web search and fetch providers."""

from ._blocking import BlockingWebService
from ._domains import DomainRules, check_domain
from ._errors import SettingsError, WebError
from ._plugins import hookimpl
from ._registry import ProviderStatus
from ._service import WebService
from ._settings import Settings
from ._types import (
    HtmlBody,
    PdfBody,
    TextBody,
    WebFetchBody,
    WebFetchProvider,
    WebFetchRequest,
    WebFetchResult,
    WebSearchProvider,
    WebSearchRequest,
    WebSearchResult,
    WebSearchSource,
)

__all__ = [
    "BlockingWebService",
    "DomainRules",
    "HtmlBody",
    "PdfBody",
    "ProviderStatus",
    "Settings",
    "SettingsError",
    "TextBody",
    "WebError",
    "WebFetchBody",
    "WebFetchProvider",
    "WebFetchRequest",
    "WebFetchResult",
    "WebSearchProvider",
    "WebSearchRequest",
    "WebSearchResult",
    "WebSearchSource",
    "WebService",
    "check_domain",
    "hookimpl",
]
