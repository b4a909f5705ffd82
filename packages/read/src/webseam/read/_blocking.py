"""The reader for code that is not async."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

from webseam.web._runtime.loop_thread import LoopThread

from ._page import ReadFailure, WebPage
from ._reader import WebReader


class BlockingWebReader:
    """Runs a `WebReader` on a thread of its own, so any thread or notebook may call it."""

    def __init__(self, reader: WebReader) -> None:
        self._reader = reader
        self._thread = LoopThread(reader.aclose)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """As `WebReader.load`."""
        return cls(WebReader.load(config, **overrides))

    def read(self, url: str, **options: Any) -> WebPage:
        """As `WebReader.read`."""
        return self._thread.run(lambda: self._reader.read(url, **options))

    def read_many(self, urls: Iterable[str], **options: Any) -> Iterator[WebPage | ReadFailure]:
        """As `WebReader.read_many`. `urls` are taken on the reader's thread."""
        return self._thread.iterate(self._reader.read_many(urls, **options))

    def close(self) -> None:
        """Close the reader and end the thread."""
        self._thread.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._thread.close(cancel=error_type is not None)
