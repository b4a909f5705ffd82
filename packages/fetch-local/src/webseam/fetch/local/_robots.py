"""robots.txt, as RFC 9309 reads it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from ada_url import URL

from webseam.web import WebError

if TYPE_CHECKING:
    from protego import Protego

MAX_ROBOTS_BYTES = 512 * 1024
_KEPT_SECONDS = 3600
_KEPT_SITES = 64


class Robots:
    """Remembers the rules of recently visited sites."""

    def __init__(self) -> None:
        self._rules: dict[str, tuple[float, Protego]] = {}

    async def check(
        self, url: URL, agent: str, download: Callable[[URL], Awaitable[tuple[int, bytes]]]
    ) -> None:
        from protego import Protego

        expires, rules = self._rules.get(url.origin, (0, None))
        if rules is None or expires < time.monotonic():
            status, data = await download(URL(f"{url.origin}/robots.txt"))
            if status >= 500:
                raise _refusal(url, f"could not be read (HTTP {status}), which counts as a ban on")
            text = data.decode("utf-8-sig", "replace") if status < 300 else ""
            rules = await asyncio.to_thread(Protego.parse, text)
            self._rules[url.origin] = time.monotonic() + _KEPT_SECONDS, rules
            if len(self._rules) > _KEPT_SITES:
                del self._rules[next(iter(self._rules))]
        if not await asyncio.to_thread(rules.can_fetch, url.href, agent):
            raise _refusal(url, "disallows")


def _refusal(url: URL, verdict: str) -> WebError:
    return WebError(
        f"The robots.txt of {url.host} {verdict} {url.pathname[:200]}, and [local] respect_robots "
        "is on. Use another source.",
        "WEB_BLOCKED_URL",
    )
