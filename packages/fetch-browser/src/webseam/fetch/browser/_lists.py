"""Reading a virtual list, which holds only the rows in view, from its top to its end."""

import time

from ._page import Page
from ._traffic import Traffic

_QUIET_SECONDS = 0.6  # With no new row and no request, before a list counts as ended.
_REQUEST_SECONDS = 5


async def gather_lists(page: Page, traffic: Traffic, *, max_chars: int, until: float) -> bool:
    """Scroll through each such list for the snapshot. False if time ran out before the end."""
    for index in range(await page.rewind_lists()):
        grew_at = time.monotonic()
        is_quiet = False
        while not is_quiet:
            now = time.monotonic()
            if await page.gather_rows(index, max_chars):
                grew_at = time.monotonic()
                traffic.forget_polls()
            is_quiet = now - max(grew_at, traffic.last_activity(_REQUEST_SECONDS)) >= _QUIET_SECONDS
            if now >= until and not is_quiet:
                return False
    return True
