"""Keeping to the robots.txt of each site."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from ada_url import URL

from webseam.web import Download, WebError
from webseam.web.robots import RobotsTxt, rules_in

_KEPT_SECONDS = 3600
_KEPT_SITES = 64


class Robots:
    """Remembers the rules of recently visited sites."""

    def __init__(self, user_agent: str) -> None:
        self._user_agent = user_agent
        self._rules: dict[str, tuple[float, RobotsTxt]] = {}

    async def check(self, url: URL, download: Callable[[], Awaitable[Download]]) -> None:
        """Raise `WEB_BLOCKED_URL` unless the site allows `url`. `download` gets its rules."""
        if url.pathname == "/robots.txt":  # The file itself is always allowed.
            return
        expires, rules = self._rules.get(url.origin, (0, None))
        if rules is None or expires < time.monotonic():
            reply = await download()
            if not (rules := await self.learn(url.origin, reply)):
                status = reply.status_code
                raise _refusal(url, f"could not be read (HTTP {status}), which counts as a ban on")
        if not await asyncio.to_thread(rules.allows, url.href):
            raise _refusal(url, "disallows")

    async def learn(self, origin: str, reply: Download) -> RobotsTxt | None:
        """Keep the rules that a site has just given, if it gave any answer that counts."""
        if rules := await rules_in(reply, self._user_agent):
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
