"""Keeping pages: in this process, and in the shared store where there is one.

Invariants:
- A page goes only to a caller who could have fetched it, on this replica or another.
- A copy is kept for `cache_seconds` at most. Once it is older than its server allows it is stale,
  and goes only to a caller who asks to keep to it.
- What a server marks `no-store` or `private` never leaves the process.
"""

import sys
import threading
import time

import attrs
from cachetools import TLRUCache

from webseam.extract import Scan
from webseam.web import Download, WebService
from webseam.web._runtime import metrics

from ._freshness import Freshness
from ._json import converter
from ._page import WebPage
from ._request import ReadRequest, browser_digest
from ._settings import ReadLimits

_KEY_PREFIX = "page:2:"  # The number is the version of what is stored: a `Copy`.
_COMPLETE_STATUSES = (200, 203)
_BYTES_PER_ENTRY = 1000
_BYTES_PER_ITEM = 200  # For each link, heading, anchor and definition.


@attrs.frozen(kw_only=True, eq=False)
class Copy:
    """A page as it was at `asked_at`, by the wall clock, which replicas share."""

    page: WebPage
    asked_at: float
    freshness: Freshness
    browser: str | None = None
    """The `browser_digest`, if the page needed a browser."""
    is_lasting: bool = True
    """Whether it is worth keeping, which it is not when a second try might do better."""
    has_outside: bool = False
    """Whether the page is the main content of some HTML, which may show more."""
    scans: tuple[Scan, ...] = ()
    file: Download | None = None
    """The file, if it has unread scans or its pages are being drawn. It stays in this process."""

    @property
    def seconds_held(self) -> float:
        return max(time.time() - self.asked_at, 0)

    @property
    def is_stale(self) -> bool:
        seconds_left = self.freshness.seconds_left
        return seconds_left is not None and self.seconds_held >= seconds_left


class PageCache:
    """Holds the latest copy of each of a page's two forms: its main content and its full text."""

    def __init__(self, limits: ReadLimits, web: WebService) -> None:
        self.seconds = limits.cache_seconds if limits.cache_bytes else 0
        self._web = web
        self._lock = threading.Lock()
        self._recent: TLRUCache[str, Copy] = TLRUCache(
            limits.cache_bytes, self._expiry, lambda: time.time(), _size
        )

    async def get(self, request: ReadRequest, allow_stale: bool) -> Copy | None:
        """The copy that may answer a request, from this process or else from the store."""
        key = _key(request, request.full)
        with self._lock:
            copy = self._recent.get(key)
        if not (copy and self._may_answer(copy, allow_stale)):
            copy = await self._stored(key, allow_stale) if self.seconds else None
        metrics.CACHE_LOOKUPS.add("page", "hit" if copy else "miss")
        return copy

    async def keep(self, request: ReadRequest, copy: Copy) -> None:
        """Put a copy in the place of an older one, which goes even if the new one is not kept."""
        key = _key(request, request.full)
        with self._lock:
            if (held := self._recent.get(key)) and held.asked_at > copy.asked_at:
                return
            self._recent.pop(key, None)
            if _is_worth_keeping(copy) and _size(copy) <= self._recent.maxsize:
                self._recent[key] = copy
        seconds_left = self.seconds - copy.seconds_held
        may_be_shared = _is_worth_keeping(copy) and copy.freshness.may_be_shared
        # A store in this process's memory would only hold a second copy.
        if may_be_shared and self._web.store.shared and seconds_left > 0:
            stored = converter.unstructure(attrs.evolve(copy, file=None))
            await self._web.store.put(key, stored, seconds_left)

    async def forget(self, request: ReadRequest) -> None:
        """Drop both forms of the page, here and in the store."""
        for key in (_key(request, full=False), _key(request, full=True)):
            with self._lock:
                self._recent.pop(key, None)
            await self._web.store.delete(key)

    async def _stored(self, key: str, allow_stale: bool) -> Copy | None:
        try:
            copy = converter.structure(await self._web.store.get(key), Copy)
        except (KeyError, TypeError, ValueError):  # Nothing is kept, or something of another shape.
            return None
        return copy if self._may_answer(copy, allow_stale) else None

    def _may_answer(self, copy: Copy, allow_stale: bool) -> bool:
        if copy.seconds_held >= self.seconds or (copy.is_stale and not allow_stale):
            return False
        return copy.browser is None or copy.browser == browser_digest(self._web)

    def _expiry(self, _key: str, copy: Copy, _now: float) -> float:
        return copy.asked_at + self.seconds


def _key(request: ReadRequest, full: bool) -> str:
    return f"{_KEY_PREFIX}{request.digest}:{'full' if full else 'main'}"


def _is_worth_keeping(copy: Copy) -> bool:
    is_the_page = copy.page.status_code in _COMPLETE_STATUSES
    return is_the_page and copy.page.problem != "bot-challenge" and copy.is_lasting


def _size(copy: Copy) -> int:
    page = copy.page
    signs = page.signs
    links = (*page.links, *signs.robots, *signs.nofollow, *signs.embedded, *signs.sitemaps)
    items = len(links) + len(page.outline) + len(page.anchors) + len(page.definitions)
    text = sys.getsizeof(page.markdown) + sum(map(len, links))
    text += sum(sys.getsizeof(scan.text) for scan in copy.scans)
    files = sum(len(image.data) for image in page.images)
    files += len(copy.file.content) if copy.file else 0
    return _BYTES_PER_ENTRY + items * _BYTES_PER_ITEM + text + files
