"""Getting the best page that the named providers can give.

A script shell is fetched again through the browser. A bot challenge, a 403 or a shell that stays
empty goes on to the next provider. Only the first download can fail the read: after that, what
fails leaves the page in hand, with a notice. Nothing is tried after a guard's refusal.
"""

import asyncio
import re
import time
from collections.abc import Sequence

import attrs

from webseam.web import WebError, WebService

from ._cache import Fetched
from ._page import WebPage
from ._request import BROWSER, LOCAL, ReadRequest
from ._workers import jobs
from ._workers.pool import Workers

_GUARDS_REFUSALS = ("WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED")
# A further attempt must end while there is still time to return the page in hand.
_SHARE_OF_TIME_LEFT = 0.9
_TITLE_AT_MOST = re.compile(r"(?:# .*+)?\s*")


class Attempts:
    """Those of one read."""

    def __init__(
        self, web: WebService, workers: Workers, request: ReadRequest, full: bool, seconds: float
    ) -> None:
        self._web = web
        self._workers = workers
        self._request = request
        self._full = full
        self._ends_at = time.monotonic() + seconds

    async def best(self) -> Fetched:
        self._workers.warm()
        fetched = await self._fetch(self._request.providers, self._time_left())
        while _is_refusal(page := fetched.pages[self._full]):
            later = _after(page.provider, self._request.providers)
            if self._may_render(page):
                later = [name for name in later if name != BROWSER]
                try:
                    fetched = self._fuller(fetched, await self._fetch_again([BROWSER]))
                except WebError as error:
                    fetched = self._noting(fetched, f"Rendering it failed: {error.message}")
                    if error.code in _GUARDS_REFUSALS:
                        break
            if not later or not _is_refusal(fetched.pages[self._full]):
                break
            try:
                fetched = await self._fetch_again(later)
            except WebError as error:
                return self._noting(fetched, f"No other provider could read it: {error.message}")
        return fetched

    def _may_render(self, page: WebPage) -> bool:
        # A plugin may be the only way out that its user allows, so the browser follows only ours.
        is_shell = page.problem == "script-shell" and page.status_code < 400
        return is_shell and page.provider == LOCAL and self._request.renders_shells

    def _fuller(self, shell: Fetched, rendered: Fetched) -> Fetched:
        before, after = shell.pages[self._full], rendered.pages[self._full]
        says_more = len(after.markdown) > len(before.markdown)
        is_filled_in = after.problem is None and not _TITLE_AT_MOST.fullmatch(after.markdown)
        return rendered if after.status_code < 400 and (says_more or is_filled_in) else shell

    async def _fetch_again(self, providers: Sequence[str]) -> Fetched:
        seconds = self._time_left() * _SHARE_OF_TIME_LEFT
        try:
            async with asyncio.timeout(seconds):
                return await self._fetch(providers, seconds)
        except TimeoutError:
            raise WebError("It took too long.", "WEB_FETCH_TIMEOUT") from None

    async def _fetch(self, providers: Sequence[str], seconds: float) -> Fetched:
        download = await self._web.download(
            self._request.url,
            provider=providers,
            allowed_domains=self._request.allowed_domains,
            blocked_domains=self._request.blocked_domains,
            timeout=seconds,
        )
        page = await jobs.convert_download(self._workers, download, self._full)
        if page.is_markdown and page.page_count is None:
            return Fetched(download, {self._full: page})
        # Plain text and PDFs have no fuller form, so their bytes need not be kept.
        return Fetched(attrs.evolve(download, content=b""), {False: page, True: page})

    def _noting(self, fetched: Fetched, failure: str) -> Fetched:
        page = fetched.pages[self._full]
        page = attrs.evolve(page, notice=f"{page.notice} {failure}" if page.notice else failure)
        return attrs.evolve(fetched, pages=fetched.pages | {self._full: page}, is_lasting=False)

    def _time_left(self) -> float:
        return self._ends_at - time.monotonic()


def _is_refusal(page: WebPage) -> bool:
    return page.status_code == 403 or page.problem in ("bot-challenge", "script-shell")


def _after(provider: str | None, providers: Sequence[str]) -> Sequence[str]:
    name = (provider or "").lower()
    return providers[providers.index(name) + 1 :] if name in providers else ()
