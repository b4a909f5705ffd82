"""Keeping pages: in this process, and in the shared store where there is one.

Invariants:
- The key holds all that could have refused a page or changed it, so a page goes only to a caller
  who could have fetched it, on this replica or another.
- A page expires `cache_seconds` after its download, wherever it is kept.
"""

import sys
import threading
import time

import attrs
from cachetools import TLRUCache

from webseam.web import Download
from webseam.web._runtime import metrics
from webseam.web._store import Store

from ._page import WebPage
from ._request import ReadRequest
from ._settings import ReadLimits

_KEY_PREFIX = "page:1:"  # The number is the version of what is stored: a `WebPage` as JSON text.
_BYTES_PER_ENTRY = 1000
_BYTES_PER_ITEM = 200  # For each link, heading, anchor and definition.


@attrs.frozen(eq=False)
class Fetched:
    """A download, and the pages made of it so far, by whether they are `full`."""

    download: Download
    pages: dict[bool, WebPage]
    is_lasting: bool = True
    """False when a second try might do better."""
    made_at: float = attrs.Factory(time.monotonic)


class PageCache:
    def __init__(self, limits: ReadLimits, store: Store) -> None:
        self._seconds = limits.cache_seconds if limits.cache_bytes else 0
        self._store = store
        self._lock = threading.Lock()
        self._recent: TLRUCache[str, Fetched] = TLRUCache(
            limits.cache_bytes, self._expiry, time.monotonic, _size
        )

    def fetched(self, request: ReadRequest) -> Fetched | None:
        with self._lock:
            return self._recent.get(request.digest())

    async def page(self, request: ReadRequest, full: bool) -> WebPage | None:
        fetched = self.fetched(request)
        page = fetched.pages.get(full) if fetched else await self._shared_page(request, full)
        metrics.count_cache("page", hit=page is not None)
        return page

    async def keep(self, request: ReadRequest, fetched: Fetched, full: bool) -> None:
        """Remember a download, now that it has its page for `full`."""
        page = fetched.pages[full]
        if page.status_code >= 400 or page.problem == "bot-challenge" or not fetched.is_lasting:
            return
        with self._lock:
            self._recent.pop(request.digest(), None)
            if _size(fetched) <= self._recent.maxsize:
                self._recent[request.digest()] = fetched
        seconds_left = fetched.made_at + self._seconds - time.monotonic()
        # A store in this process's memory would only hold a second copy.
        if self._store.shared and seconds_left > 0:
            await self._store.put(_store_key(request, full), page.to_json(), seconds_left)

    async def _shared_page(self, request: ReadRequest, full: bool) -> WebPage | None:
        stored = await self._store.get(_store_key(request, full)) if self._seconds else None
        try:
            return WebPage.from_json(stored) if isinstance(stored, str) else None
        except ValueError:
            return None

    def _expiry(self, _key: str, fetched: Fetched, _now: float) -> float:
        return fetched.made_at + self._seconds


def _store_key(request: ReadRequest, full: bool) -> str:
    return f"{_KEY_PREFIX}{request.digest()}:{'full' if full else 'main'}"


def _size(fetched: Fetched) -> int:
    size = _BYTES_PER_ENTRY + sys.getsizeof(fetched.download.content)
    distinct = {id(page): page for page in fetched.pages.values()}
    for page in distinct.values():
        items = len(page.links) + len(page.outline) + len(page.anchors) + len(page.definitions)
        size += sys.getsizeof(page.markdown) + sum(map(len, page.links)) + items * _BYTES_PER_ITEM
    return size
