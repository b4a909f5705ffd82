"""robots.txt, as RFC 9309 reads it."""

import asyncio
import re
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

_TOKEN = re.compile(r"[\w.-]*")
_AGENT_LINE = re.compile(r"\s*user[- ]?agent\s*[:\s]\s*(?P<name>[^\s#]*)", re.IGNORECASE)
_US, _OTHERS = "us", "others"


class Robots:
    """Remembers the rules of recently visited sites."""

    def __init__(self, user_agent: str) -> None:
        self._token = _product_token(user_agent)
        self._rules: dict[str, tuple[float, Protego]] = {}

    async def check(
        self, url: URL, download: Callable[[str], Awaitable[tuple[int, bytes]]]
    ) -> None:
        expires, rules = self._rules.get(url.origin, (0, None))
        if rules is None or expires < time.monotonic():
            status, data = await download(f"{url.origin}/robots.txt")
            if status >= 500:
                raise _refusal(url, f"could not be read (HTTP {status}), which counts as a ban on")
            rules = await asyncio.to_thread(self._parse, data if status < 300 else b"")
            self._rules[url.origin] = time.monotonic() + _KEPT_SECONDS, rules
            for oldest in list(self._rules)[:-_KEPT_SITES]:
                self._rules.pop(oldest, None)
        if not await asyncio.to_thread(rules.can_fetch, url.href, _US):
            raise _refusal(url, "disallows")

    def _parse(self, data: bytes) -> "Protego":
        from protego import Protego

        lines = data.decode("utf-8-sig", "replace").splitlines()
        return Protego.parse("\n".join(map(self._with_group_renamed, lines)))

    def _with_group_renamed(self, line: str) -> str:
        """Protego takes a part of our name for the whole, so tell it which groups are ours."""
        found = _AGENT_LINE.match(line)
        if not found or found["name"] == "*":
            return line
        is_ours = bool(self._token) and _product_token(found["name"]) == self._token
        return f"User-agent: {_US if is_ours else _OTHERS}"


def _product_token(name: str) -> str:
    found = _TOKEN.match(name)
    return found[0].lower() if found else ""


def _refusal(url: URL, verdict: str) -> WebError:
    return WebError(
        f"The robots.txt of {url.host} {verdict} {url.pathname[:200]}, and [local] respect_robots "
        "is on. Use another source.",
        "WEB_BLOCKED_URL",
    )
