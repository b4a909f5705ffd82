"""Keeping what lies outside a page's main content within reach.

Few pages are ever searched, so a page's HTML is held as it came, and converted again when one is.
If another replica read the page, or its HTML has made way for others, it is downloaded again then.
"""

import sys
import threading
from collections.abc import Awaitable, Callable

from cachetools import TTLCache

from webseam.web import Download, WebError

from .._page import WebPage
from .._settings import ReadLimits
from .._workers import jobs
from .._workers.pool import Workers

_SHARE_OF_CACHE = 0.25
_LEAST_BYTES = 2_000_000  # Even with no cache, a page is searched just after it is read.
_BYTES_PER_ENTRY = 1000

Source = str | Download | Callable[[], Awaitable[Download]]
"""The Markdown of what is outside, the HTML that it is made from, or a way to get that."""


class Outsides:
    """Holds a `Source` for each recent page."""

    def __init__(self, limits: ReadLimits, workers: Workers) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._held: TTLCache[tuple[str, int], Source] = TTLCache(
            max(_SHARE_OF_CACHE * limits.cache_bytes, _LEAST_BYTES),
            max(limits.cache_seconds, limits.fetch_timeout),
            getsizeof=_size,
        )

    def keep(self, page: WebPage, source: Source) -> None:
        if _size(source) <= self._held.maxsize:
            with self._lock:
                self._held[_key(page)] = source

    def offer(self, page: WebPage, source: Source) -> None:
        """Keep a source unless the text is in hand, so a download has the latest reader's rules."""
        if not isinstance(self._get(page), str | Download):
            self.keep(page, source)

    def needs_converting(self, page: WebPage) -> bool:
        return not isinstance(self._get(page), str | None)

    async def of(self, page: WebPage) -> str | None:
        """The Markdown outside the page's main content, or `None` if that cannot be had."""
        source = self._get(page)
        if isinstance(source, str | None):
            return source
        try:
            html = source if isinstance(source, Download) else await source()
            if (html.url, html.status_code) != (page.url, page.status_code):
                return None  # It is another page, such as one to sign in.
            outside = await jobs.outside(self._workers, page, html)
        except WebError:  # The main content can still be searched.
            return None
        self.keep(page, outside)
        return outside

    def _get(self, page: WebPage) -> Source | None:
        with self._lock:
            return self._held.get(_key(page))


def _key(page: WebPage) -> tuple[str, int]:
    return page.url, hash(page.markdown)


def _size(source: Source) -> int:
    held = source.content if isinstance(source, Download) else source
    return _BYTES_PER_ENTRY + sys.getsizeof(held)
