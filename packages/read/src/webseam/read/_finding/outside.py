"""Keeping what lies outside a page's main content within reach, with no second download.

Few pages are ever searched, so a page's HTML is held as it came, and converted again when one is.
"""

import sys
import threading

from cachetools import TTLCache

from webseam.text.sniffing import HTML, sniff
from webseam.web import Download, WebError

from .._page import WebPage
from .._settings import ReadLimits
from .._workers import jobs
from .._workers.pool import Workers

_SHARE_OF_CACHE = 0.25
_LEAST_BYTES = 2_000_000  # Even with no cache, a page is searched just after it is read.
_BYTES_PER_ENTRY = 1000


class Outsides:
    """Holds, for each recent page, its download or else the Markdown of what is outside."""

    def __init__(self, limits: ReadLimits, workers: Workers) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._held: TTLCache[tuple[str, int], Download | str] = TTLCache(
            max(_SHARE_OF_CACHE * limits.cache_bytes, _LEAST_BYTES),
            max(limits.cache_seconds, limits.fetch_timeout),
            getsizeof=_size,
        )

    def keep(self, page: WebPage, download: Download, is_full: bool) -> None:
        has_more = not is_full and sniff(download.content_type, download.content) == HTML
        self._put(page, download if has_more else "")

    def needs_converting(self, page: WebPage) -> bool:
        return isinstance(self._get(page), Download)

    async def of(self, page: WebPage) -> str | None:
        """The Markdown outside the page's main content, or `None` if that cannot be had."""
        held = self._get(page)
        if held is None and (page.page_count is not None or not page.is_markdown):
            return ""  # A PDF or plain text has no outside.
        if not isinstance(held, Download):
            return held
        try:
            outside = await jobs.outside(self._workers, page, held)
        except WebError:  # The main content can still be searched.
            return None
        self._put(page, outside)
        return outside

    def _get(self, page: WebPage) -> Download | str | None:
        with self._lock:
            return self._held.get(_key(page))

    def _put(self, page: WebPage, value: Download | str) -> None:
        if _size(value) <= self._held.maxsize:
            with self._lock:
                self._held[_key(page)] = value


def _key(page: WebPage) -> tuple[str, int]:
    return page.url, hash(page.markdown)


def _size(value: Download | str) -> int:
    return _BYTES_PER_ENTRY + sys.getsizeof(value if isinstance(value, str) else value.content)
