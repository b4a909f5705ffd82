"""The reader for code that is not async."""

import os
import queue
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, Self

from webseam.web._runtime.loop_thread import Blocking

from ._many import ReadFailure
from ._page import WebPage
from ._reader import WebReader
from ._sources import is_bound_to_thread

_URLS_AHEAD = 1000
_END: Any = object()


class BlockingWebReader(Blocking):
    """Runs a `WebReader` on a thread of its own, so any thread or notebook may call it."""

    def __init__(self, reader: WebReader) -> None:
        self._reader = reader
        super().__init__(reader.aclose)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """The blocking form of `WebReader.load`, with `wrap_transport` among the keywords."""
        return cls(WebReader.load(config, **overrides))

    def read(self, url: str, **options: Any) -> WebPage:
        """The blocking form of `WebReader.read`."""
        return self._thread.run(lambda: self._reader.read(url, **options))

    def read_many(self, urls: Iterable[str], **options: Any) -> Iterator[WebPage | ReadFailure]:
        """The blocking form of `WebReader.read_many`."""
        if is_bound_to_thread(urls):
            return self._fed_from_this_thread(urls, options)
        return self._thread.iterate(self._reader.read_many(urls, **options))

    def _fed_from_this_thread(
        self, urls: Iterable[str], options: dict[str, Any]
    ) -> Iterator[WebPage | ReadFailure]:
        """Keep a queue filled from `urls`, with one more for each outcome, and read from that."""
        source, ahead = chain(urls, [_END]), queue.SimpleQueue[str]()

        def take(count: int) -> None:
            for url in islice(source, count):
                ahead.put(url)

        take(_URLS_AHEAD)
        try:
            for outcome in self.read_many(iter(ahead.get, _END), **options):
                yield outcome
                take(1)
        finally:
            ahead.put(_END)
