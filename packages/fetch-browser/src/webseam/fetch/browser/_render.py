"""Opening a page, waiting until it has settled, and taking what it shows."""

import time

import attrs
from ada_url import URL

from webseam.web import Download, WebError

from ._devtools import Tab
from ._lists import gather_lists
from ._page import Page
from ._settling import Settling
from ._traffic import Traffic

_GOES_ON = "The page shows more as one scrolls, and was not scrolled to its end."
_STILL_LOADING = "The page was still loading when it was read, so some of it may be missing."


async def render(
    tab: Tab,
    traffic: Traffic,
    url: str,
    *,
    user_agent: str,
    max_chars: int,
    max_wait: float,
    settle_by: float,
) -> Download:
    page = Page(tab)
    async with traffic:
        problem = await page.open(url, user_agent)
        if problem or traffic.page is None:
            return _diverted(traffic.diversion or _not_shown(problem))
        settling = Settling(page, traffic)
        has_loaded = await settling.wait(until=min(time.monotonic() + max_wait, settle_by))
        if traffic.diversion and settling.is_all_but_empty:
            return _diverted(traffic.diversion)
        until = min(time.monotonic() + max_wait, settle_by)
        is_whole = await gather_lists(page, traffic, max_chars=max_chars, until=until)
        cut = None if has_loaded else _STILL_LOADING
        # A virtual list's text grows and shrinks as it is scrolled, which says nothing of its end.
        if not is_whole or (settling.is_endless and not await page.were_only_lists_scrolled()):
            cut = _GOES_ON
        snapshot = await page.snapshot(max_chars)
    if snapshot.url.startswith("chrome-error:"):
        raise _not_shown("it led to an error page")
    reply = traffic.page
    # Its scripts may have moved it within its origin, and its links are relative to that.
    is_in_origin = snapshot.url.startswith(f"{URL(reply.url).origin}/")
    return attrs.evolve(
        reply,
        url=snapshot.url if is_in_origin else reply.url,
        content=snapshot.html,
        content_type="text/html; charset=utf-8",
        truncated=bool(cut) or reply.truncated or snapshot.truncated or traffic.budget.is_overdrawn,
        notice=cut or reply.notice,
    )


def _diverted(outcome: Download | WebError) -> Download:
    if isinstance(outcome, WebError):
        raise outcome
    return outcome


def _not_shown(problem: str | None) -> WebError:
    return WebError(
        f"The browser would not show the page ({problem}). Fetch it with the provider local.",
        "WEB_BROWSER_FAILED",
    )
