"""The service for code that is not async."""

import os
from typing import Any, Self

from ._runtime.loop_thread import Blocking
from ._runtime.wrapping import WrapTransport
from ._service import WebService
from ._types import Download, WebFetchResult, WebSearchResult


class BlockingWebService(Blocking):
    """Runs a `WebService` on a thread of its own, so any thread or notebook may call it."""

    def __init__(self, web: WebService) -> None:
        self._web = web
        super().__init__(web.aclose)

    @classmethod
    def load(
        cls,
        config: str | os.PathLike[str] | None = None,
        *,
        wrap_transport: WrapTransport | None = None,
        **overrides: Any,
    ) -> Self:
        """The blocking form of `WebService.load`."""
        return cls(WebService.load(config, wrap_transport=wrap_transport, **overrides))

    def search(self, query: str, **options: Any) -> WebSearchResult:
        """The blocking form of `WebService.search`."""
        return self._thread.run(lambda: self._web.search(query, **options))

    def fetch(self, url: str, **options: Any) -> WebFetchResult:
        """The blocking form of `WebService.fetch`."""
        return self._thread.run(lambda: self._web.fetch(url, **options))

    def download(self, url: str, **options: Any) -> Download:
        """The blocking form of `WebService.download`."""
        return self._thread.run(lambda: self._web.download(url, **options))
