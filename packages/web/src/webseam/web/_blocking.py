"""The service for code that is not async."""

import os
from contextlib import ExitStack
from typing import Any, Self

from ._service import WebService
from ._types import WebFetchResult, WebSearchResult


class BlockingWebService:
    """Runs a `WebService` on a thread of its own, so any thread or notebook may call it."""

    def __init__(self, web: WebService) -> None:
        from anyio.from_thread import start_blocking_portal

        self._web = web
        self._exit = ExitStack()
        self._portal = self._exit.enter_context(start_blocking_portal())
        self._exit.callback(self._portal.call, web.aclose)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """As `WebService.load`."""
        return cls(WebService.load(config, **overrides))

    def search(self, query: str, **options: Any) -> WebSearchResult:
        """As `WebService.search`."""
        return self._portal.call(lambda: self._web.search(query, **options))

    def fetch(self, url: str, **options: Any) -> WebFetchResult:
        """As `WebService.fetch`."""
        return self._portal.call(lambda: self._web.fetch(url, **options))

    def close(self) -> None:
        """Close the service and end the thread."""
        self._exit.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: Any) -> None:
        self._exit.__exit__(*details)
