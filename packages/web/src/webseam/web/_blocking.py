"""The service for code that is not async."""

import os
from typing import Any, Self

from ._runtime.loop_thread import LoopThread
from ._runtime.wrapping import WrapTransport
from ._service import WebService
from ._types import Download, WebFetchResult, WebSearchResult


class BlockingWebService:
    """Runs a `WebService` on a thread of its own, so any thread or notebook may call it."""

    def __init__(self, web: WebService) -> None:
        self._web = web
        self._loop = LoopThread(web.aclose)

    @classmethod
    def load(
        cls,
        config: str | os.PathLike[str] | None = None,
        *,
        wrap_transport: WrapTransport | None = None,
        **overrides: Any,
    ) -> Self:
        """As `WebService.load`."""
        return cls(WebService.load(config, wrap_transport=wrap_transport, **overrides))

    def search(self, query: str, **options: Any) -> WebSearchResult:
        """As `WebService.search`."""
        return self._loop.run(lambda: self._web.search(query, **options))

    def fetch(self, url: str, **options: Any) -> WebFetchResult:
        """As `WebService.fetch`."""
        return self._loop.run(lambda: self._web.fetch(url, **options))

    def download(self, url: str, **options: Any) -> Download:
        """As `WebService.download`."""
        return self._loop.run(lambda: self._web.download(url, **options))

    def close(self) -> None:
        """Close the service and end the thread."""
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._loop.close(cancel=error_type is not None)
