"""Getting the best page that the named providers can give.

A site's route comes first, and whatever fails there leaves the plain page to be read.
A script shell is fetched again through the browser. A bot challenge, a 403 or a shell that stays
empty goes on to the next provider. Only the first download can fail the read: after that, what
fails leaves the page in hand, with a notice. Nothing is tried after a guard's refusal.
"""

import logging
import re
import time
from collections.abc import Sequence

import attrs

from webseam.extract import Ocr
from webseam.text.escaping import plain_line
from webseam.text.sniffing import HTML, sniff
from webseam.web import Download, WebError, WebService
from webseam.web._runtime.deadline import deadline
from webseam.web._types import Validators

from ._cache import Copy
from ._finding.outside import Outsides
from ._freshness import Freshness
from ._page import WebPage, with_notice
from ._request import BROWSER, LOCAL, ReadRequest, browser_digest
from ._scans import needs_file
from ._workers import jobs
from ._workers.pool import Workers

_GUARDS_REFUSALS = ("WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED")
# A further attempt must end while there is still time to return the page in hand.
_SHARE_OF_TIME_LEFT = 0.9
_SHARE_FOR_ROUTE = 0.5  # The plain page may still have to be read.
_MAX_REASON = 300
_NOT_LOADED = "The page did not load its content, even in a browser."
_TITLE_AT_MOST = re.compile(r"(?:# .*+)?\s*")

_log = logging.getLogger("webseam.web")


@attrs.frozen
class Attempts:
    """Tries a URL's providers in turn, and keeps the best page.

    `max_age` is the oldest copy that a provider may give, and `ends_at` is by the monotonic clock.
    `will_draw` keeps a PDF's file with its copy, and `outsides` holds a page's HTML for `find`.
    """

    web: WebService
    workers: Workers
    request: ReadRequest
    max_age: float
    ends_at: float
    ocr: Ocr
    will_draw: bool
    outsides: Outsides | None = None

    async def best(self, first: Download | None = None) -> Copy:
        """The best page, going on from the `first` download if that is already in hand."""
        self.workers.warm()
        if first or not self.request.has_route:
            return await self._plain(first)
        try:
            routed = await self._by_route()
        except WebError as error:
            _log.info("route failed: %s", error.code)
            return _in_place_of_route(await self._plain(), error)
        return routed or await self._plain()

    async def _by_route(self) -> Copy | None:
        request, asked_at = self.request, time.time()
        seconds = self._time_left() * _SHARE_FOR_ROUTE
        async with deadline(seconds, WebError("It took too long.", "WEB_FETCH_TIMEOUT")):
            routed = await self.web._read_by_route(
                request.url, request.providers[0], request.rules, self.max_age
            )
        if routed is None:
            return None
        download, thread = routed
        if thread is None:
            return await self._converted(download, asked_at, stands_for_page=True)
        page = await jobs.convert_thread(self.workers, download, thread)
        return Copy(
            page=page, asked_at=asked_at, freshness=Freshness.of(download.headers, asked_at)
        )

    async def _plain(self, first: Download | None = None) -> Copy:
        providers = self.request.providers
        copy = await self._fetch(providers, self._time_left(), first)
        browser = None
        while _is_refusal(copy.page):
            later = _after(copy.page.provider, providers)
            if self._may_render(copy.page) and (browser := browser_digest(self.web)):
                later = [name for name in later if name != BROWSER]
                try:
                    copy = _fuller(copy, await self._fetch_again([BROWSER]))
                except WebError as error:
                    copy = _after_failure(copy, f"Rendering it failed: {error.message}")
                    if error.code in _GUARDS_REFUSALS:
                        break
            if not later or not _is_refusal(copy.page):
                break
            try:
                copy = await self._fetch_again(later)
            except WebError as error:
                return _after_failure(copy, f"No other provider could read it: {error.message}")
        return attrs.evolve(copy, browser=browser)

    async def download(
        self,
        providers: Sequence[str] = (),
        seconds: float | None = None,
        validators: Validators | None = None,
    ) -> Download:
        seconds = self._time_left() if seconds is None else seconds
        return await self.request.download(self.web, providers, seconds, self.max_age, validators)

    def _may_render(self, page: WebPage) -> bool:
        # A plugin may be the only way out that its user allows, so the browser follows only ours.
        is_shell = page.problem == "script-shell" and page.status_code < 400
        return is_shell and page.provider == LOCAL and self.request.renders_shells

    async def _fetch_again(self, providers: Sequence[str]) -> Copy:
        seconds = self._time_left() * _SHARE_OF_TIME_LEFT
        async with deadline(seconds, WebError("It took too long.", "WEB_FETCH_TIMEOUT")):
            return await self._fetch(providers, seconds)

    async def _fetch(
        self, providers: Sequence[str], seconds: float, download: Download | None = None
    ) -> Copy:
        asked_at = time.time()
        return await self._converted(download or await self.download(providers, seconds), asked_at)

    async def _converted(
        self, download: Download, asked_at: float, stands_for_page: bool = False
    ) -> Copy:
        page, scans = await jobs.convert_download(
            self.workers, download, self.request, self.ocr, stands_for_page
        )
        is_html = sniff(download.content_type, download.content) == HTML
        copy = Copy(
            page=page,
            asked_at=asked_at,
            freshness=Freshness.of(download.headers, asked_at),
            has_outside=is_html and not self.request.full,
            scans=scans,
        )
        if self.outsides and copy.has_outside:
            self.outsides.keep(page, download)
        if page.problem == "script-shell" and page.provider == BROWSER:
            return _after_failure(copy, _NOT_LOADED)
        return attrs.evolve(copy, file=download) if needs_file(copy, self.will_draw) else copy

    def _time_left(self) -> float:
        return self.ends_at - time.monotonic()


def _is_refusal(page: WebPage) -> bool:
    return page.status_code == 403 or page.problem in ("bot-challenge", "script-shell")


def _after(provider: str | None, providers: Sequence[str]) -> Sequence[str]:
    name = (provider or "").lower()
    return providers[providers.index(name) + 1 :] if name in providers else ()


def _fuller(shell: Copy, rendered: Copy) -> Copy:
    before, after = shell.page, rendered.page
    says_more = len(after.markdown) > len(before.markdown)
    is_filled_in = after.problem is None and not _TITLE_AT_MOST.fullmatch(after.markdown)
    if after.status_code < 400 and (says_more or is_filled_in):
        return rendered
    return _after_failure(shell, _NOT_LOADED)


def _in_place_of_route(copy: Copy, error: WebError) -> Copy:
    if copy.page.status_code == 404:  # Then the API had nothing more to give.
        return copy
    notice = (
        "This is the plain page, which may lack replies or files, because the site's API could "
        f"not be used: {plain_line(error.message[:_MAX_REASON])}"
    )
    return attrs.evolve(copy, page=with_notice(copy.page, notice))


def _after_failure(copy: Copy, notice: str) -> Copy:
    return attrs.evolve(copy, page=with_notice(copy.page, notice), is_lasting=False)
