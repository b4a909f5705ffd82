"""Every request of a crawl, made as the site's owner asks: robots.txt, delays and pauses."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from webseam.read import WebPage, WebReader
from webseam.web import Download, WebError
from webseam.web.robots import RobotsTxt

from .._scope import Scope

MAX_ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 1.0
MAX_PAUSE_SECONDS = 300

BROWSER = "browser"
NO_ANSWER = ("WEB_PROVIDER_ERROR", "WEB_FETCH_TIMEOUT")
REFUSALS = ("WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED")

R = TypeVar("R", WebPage, Download)


class Halt(Exception):
    """The site is to be left alone for now, for the reason given."""


class PoliteClient:
    def __init__(self, reader: WebReader, user_agent: str) -> None:
        self._reader = reader
        self._user_agent = user_agent
        self.robots = RobotsTxt(b"", user_agent)
        self.met_trouble = False
        """Whether any request failed in a way that may pass."""
        self._quiet_until = 0.0
        self._one_at_a_time = asyncio.Lock()
        self._is_static = True

    async def arrive(self, origin: str) -> None:
        """Learn the rules. As RFC 9309 has it, a server that fails to give them forbids all."""
        try:
            reply = await self.download(f"{origin}/robots.txt")
        except WebError as error:
            if error.code not in REFUSALS:
                raise
            # A rule for paths, or a redirect to another site, keeps the file from a plain fetch.
            # The local fetcher's `respect_robots` reads it all the same, and binds each request.
            self.robots = RobotsTxt(b"", self._user_agent)
            return
        if _is_trouble(reply):
            raise WebError(
                f"{origin} answered HTTP {reply.status_code} for its robots.txt, so it is down or "
                "busy and was not crawled. Try again later.",
                "WEB_SITE_UNAVAILABLE",
            )
        self.robots = await asyncio.to_thread(RobotsTxt, content_of(reply), self._user_agent)
        self._pause(self.robots.delay or 0)

    async def download(self, url: str) -> Download:
        return await self._patiently(lambda: self._reader.web.download(url))

    async def read(self, url: str, within: Scope | None = None) -> WebPage:
        """A page. No redirect is followed out of `within`, until a browser has rendered one.

        The lists that ensure this would also keep a browser from the page's own scripts.
        """
        if within and self._is_static:
            fence = [within.as_domain]
            page = await self._patiently(lambda: self._reader.read(url, allowed_domains=fence))
            if not self._wants_scripts(page):
                return page
        page = await self._patiently(lambda: self._reader.read(url))
        if page.provider == BROWSER:
            self._is_static = False
        return page

    def _wants_scripts(self, page: WebPage) -> bool:
        if page.problem != "script-shell":
            return page.provider == BROWSER
        try:
            return bool(self._reader.web.choose("fetch", BROWSER))
        except WebError:
            return False

    async def _patiently(self, request: Callable[[], Awaitable[R]]) -> R:
        try:
            reply = await self._with_retries(request)
        except WebError as error:
            self.met_trouble |= error.code in NO_ANSWER
            raise
        self.met_trouble |= _is_trouble(reply)
        return reply

    async def _with_retries(self, request: Callable[[], Awaitable[R]]) -> R:
        for attempt in range(MAX_ATTEMPTS):
            reply = await self._in_turn(request)
            is_told = reply.status_code == 503 and reply.retry_after is not None
            if not is_told and reply.status_code != 429:
                break
            seconds = reply.retry_after
            if seconds is not None and seconds > MAX_PAUSE_SECONDS:
                raise Halt(f"the site asked for a pause of {seconds:,.0f} s")
            self._pause(FIRST_PAUSE_SECONDS * 2**attempt if seconds is None else seconds)
        return reply

    async def _in_turn(self, request: Callable[[], Awaitable[R]]) -> R:
        if not self.robots.delay:
            await self._quiet()
            return await request()
        async with self._one_at_a_time:
            await self._quiet()
            try:
                return await request()
            finally:
                self._pause(self.robots.delay)

    async def _quiet(self) -> None:
        while (seconds := self._quiet_until - time.monotonic()) > 0:
            await asyncio.sleep(seconds)

    def _pause(self, seconds: float) -> None:
        """Hold back every request, not only the one that was refused."""
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)


def content_of(reply: Download) -> bytes:
    """Nothing, unless the reply is a success."""
    content = reply.content if reply.status_code < 300 else b""
    return content.encode(errors="replace") if isinstance(content, str) else content


def _is_trouble(reply: WebPage | Download) -> bool:
    return reply.status_code >= 500 or reply.status_code == 429
