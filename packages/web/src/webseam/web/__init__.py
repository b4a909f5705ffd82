"""One interface to web search and fetch providers."""

from ._blocking import BlockingWebService
from ._errors import SettingsError, WebError
from ._policy.domains import DomainRules
from ._providers.plugins import hookimpl
from ._providers.registry import ProviderStatus
from ._service import WebService
from ._settings.layers import Settings
from ._types import (
    Download,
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
    "Download",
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
    "hookimpl",
]
