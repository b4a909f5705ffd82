"""Reading a virtual list, which holds only the rows in view, from its top to its end."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

from ._page import Page
from ._traffic import Traffic

_QUIET_SECONDS = 0.6  # With no new row and no request, before a list counts as ended.
_REQUEST_SECONDS = 5


async def gather_lists(page: Page, traffic: Traffic, *, max_chars: int, until: float) -> bool:
    """Scroll through each such list for the snapshot. False if rows may be missing."""
    is_whole = True
    for index, opened_lower in enumerate(await page.rewind_lists()):
        if opened_lower:  # As a chat does, which loads earlier rows at its top, perhaps for ever.
            half_time = (time.monotonic() + until) / 2
            is_whole &= await _exhaust(partial(page.climb_list, index), traffic, half_time)
        is_whole &= await _exhaust(partial(page.gather_rows, index, max_chars), traffic, until)
    return is_whole and not await page.have_lists_gaps()


async def _exhaust(step: Callable[[], Awaitable[bool]], traffic: Traffic, until: float) -> bool:
    """Repeat a step until it brings no more rows. False if time ran out first."""
    grew_at = time.monotonic()
    while True:
        now = time.monotonic()
        if await step():
            grew_at = time.monotonic()
            traffic.forget_polls()
        is_quiet = now - max(grew_at, traffic.last_activity(_REQUEST_SECONDS)) >= _QUIET_SECONDS
        if is_quiet or now >= until:
            return is_quiet
