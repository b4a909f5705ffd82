"""Telling when a page has all its content.

A page has settled when it is parsed, awaits no request, timer or worker, has been scrolled
through, and its text has stopped changing. A page that stays restless without growing has stalled,
which is as good. A placeholder, such as "Loading…", is given more patience in everything,
whatever menus stand around it.
"""

import asyncio
import math
import time
from typing import NamedTuple

from ._page import Page
from ._traffic import Traffic


class _Patience(NamedTuple):
    """How many seconds each kind of activity is waited for."""

    quiet: float  # Of the text, timers and requests, before the page counts as settled.
    request: float  # A request for data that takes longer may be held open on purpose.
    timer: float  # A longer one is more likely to bring a pop-up than content.
    stall: float  # Without growth or a request.


_USUAL = _Patience(quiet=0.3, request=5, timer=3, stall=3.5)
_FOR_A_PLACEHOLDER = _Patience(quiet=1, request=math.inf, timer=8, stall=8.5)
_PLACEHOLDER_CHARS = 80
_GLANCE_SECONDS = 0.05
_MAX_SCROLLS = 5  # Of up to ten screens each. Or a feed would never end.


class Settling:
    """Watches one page, and scrolls it, until it has settled."""

    def __init__(self, page: Page, traffic: Traffic) -> None:
        self._page = page
        self._traffic = traffic
        self._digest: int | None = None
        self._length = self._longest = 0
        self._stirred_at = self._grew_at = time.monotonic()
        self._has_grown = False
        self._scrolls = 0
        self._is_scrolled_through = False
        self._scrolled_at = math.inf
        self._is_placeholder = True

    @property
    def is_all_but_empty(self) -> bool:
        return self._length < _PLACEHOLDER_CHARS

    @property
    def is_endless(self) -> bool:
        """Whether the last scroll that is allowed still brought more."""
        return self._scrolls == _MAX_SCROLLS and self._grew_at > self._scrolled_at

    async def wait(self, *, until: float) -> bool:
        """False if time ran out on a page that was still growing, or still a placeholder."""
        while not await self._has_settled():
            if (now := time.monotonic()) >= until:
                return not self._is_placeholder and now - self._grew_at >= _USUAL.stall
            await asyncio.sleep(_GLANCE_SECONDS)
        return True

    async def _has_settled(self) -> bool:
        # Quiet is measured up to here, so a script that holds our questions up adds none.
        now = time.monotonic()
        await self._ask_what_it_awaits()
        is_parsed = await self._glance()

        patience = self._patience()
        requested_at = self._traffic.last_activity(patience.request)
        is_loading = not is_parsed or self._has_grown or requested_at >= now
        if is_loading or await self._scroll():
            return False
        is_quiet = now - max(requested_at, self._stirred_at) >= patience.quiet
        is_stalled = now - max(requested_at, self._grew_at) >= patience.stall
        return is_quiet or is_stalled

    def _patience(self) -> _Patience:
        expects_more = self._is_placeholder and not self._traffic.diversion
        return _FOR_A_PLACEHOLDER if expects_more else _USUAL

    async def _ask_what_it_awaits(self) -> None:
        if await self._page.shortest_wait(has_grown=self._has_grown) <= self._patience().timer:
            self._stirred_at = time.monotonic()

    async def _glance(self) -> bool:
        """Note how the text has changed, and tell whether the page is parsed."""
        glance = await self._page.glance()
        if glance.digest != self._digest or not glance.is_parsed:
            self._stirred_at = time.monotonic()
        self._has_grown = glance.length > self._longest
        if self._has_grown:
            self._longest, self._grew_at = glance.length, time.monotonic()
            self._is_scrolled_through = False
            self._traffic.forget_polls()
        self._digest, self._length = glance.digest, glance.length
        self._is_placeholder = glance.says_to_wait or glance.own_length < _PLACEHOLDER_CHARS
        return glance.is_parsed

    async def _scroll(self) -> bool:
        """Scroll on if that is still to do, and tell whether anything moved."""
        if self._is_scrolled_through or self._scrolls == _MAX_SCROLLS:
            return False
        is_last = self._scrolls == _MAX_SCROLLS - 1
        self._is_scrolled_through = not await self._page.scroll(to_the_end=is_last)
        if self._is_scrolled_through:
            return False
        self._scrolls += 1
        self._scrolled_at = self._stirred_at = time.monotonic()
        return True
