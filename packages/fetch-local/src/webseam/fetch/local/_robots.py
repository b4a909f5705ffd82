"""Keeping to the robots.txt of each site."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from ada_url import URL

from webseam.web import Download, WebError
from webseam.web.robots import RobotsTxt

_KEPT_SECONDS = 3600
_KEPT_SITES = 64


class Robots:
    """Remembers the rules of recently visited sites."""

    def __init__(self, user_agent: str) -> None:
        self._user_agent = user_agent
        self._rules: dict[str, tuple[float, RobotsTxt]] = {}

    async def check(
        self, url: URL, download: Callable[[str], Awaitable[tuple[int, bytes]]]
    ) -> None:
        if url.pathname == "/robots.txt":  # The file itself is always allowed.
            return
        expires, rules = self._rules.get(url.origin, (0, None))
        if rules is None or expires < time.monotonic():
            status, data = await download(f"{url.origin}/robots.txt")
            if status >= 500:
                raise _refusal(url, f"could not be read (HTTP {status}), which counts as a ban on")
            rules = await self._keep(url.origin, status, data)
        if not await asyncio.to_thread(rules.allows, url.href):
            raise _refusal(url, "disallows")

    async def notice(self, url: URL, download: Download) -> None:
        """Take a site's rules from a caller's own download of them, so as not to ask twice."""
        is_rules = url.href == f"{url.origin}/robots.txt" and download.status_code < 500
        if is_rules and isinstance(download.content, bytes):
            await self._keep(url.origin, download.status_code, download.content)

    async def _keep(self, origin: str, status: int, data: bytes) -> RobotsTxt:
        rules = await asyncio.to_thread(RobotsTxt, data if status < 300 else b"", self._user_agent)
        self._rules[origin] = time.monotonic() + _KEPT_SECONDS, rules
        for oldest in list(self._rules)[:-_KEPT_SITES]:
            self._rules.pop(oldest, None)
        return rules


def _refusal(url: URL, verdict: str) -> WebError:
    return WebError(
        f"The robots.txt of {url.host} {verdict} {url.pathname[:200]}, and [local] respect_robots "
        "is on. Use another source.",
        "WEB_BLOCKED_URL",
    )
