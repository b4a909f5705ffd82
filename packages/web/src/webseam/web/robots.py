"""robots.txt, as RFC 9309 reads it."""

import asyncio
import re
from urllib.parse import quote

from ._types import Download

__all__ = ["RobotsTxt"]

_TOKEN = re.compile(r"[\w.-]*")
_AGENT_LINE = re.compile(r"\s*user[- ]?agent[:\s]+(?P<name>[^\s#]*)", re.IGNORECASE)
# Protego also takes common misspellings. Any other line must not end a group (section 2.2.4).
_KNOWN_LINE = re.compile(
    r"\s*(user[- ]?agent|allow|di\w+[oa]w|crawl[- ]delay|site-?maps?)\b", re.IGNORECASE
)
_ONLY_PYTHON_BREAKS_AT = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
_US, _OTHERS = "us", "others"


class RobotsTxt:
    """The rules that one file sets for a user agent. A large file takes a moment: use a thread.

    The group that counts is the one named by the agent's product token, in any case, or else `*`.
    """

    MAX_BYTES = 512 * 1024

    def __init__(self, data: bytes, user_agent: str) -> None:
        from protego import Protego

        token = product_token(user_agent)
        text = data[: self.MAX_BYTES].decode("utf-8-sig", "replace")
        text = _ONLY_PYTHON_BREAKS_AT.sub(lambda found: quote(found[0]), text)
        lines = filter(_KNOWN_LINE.match, text.splitlines())
        self._rules = Protego.parse("\n".join(_with_group_renamed(line, token) for line in lines))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, _US)

    @property
    def delay(self) -> float | None:
        """The seconds that `Crawl-delay` asks for between requests."""
        return self._rules.crawl_delay(_US)

    @property
    def sitemaps(self) -> tuple[str, ...]:
        return tuple(self._rules.sitemaps)


async def rules_in(reply: Download, user_agent: str) -> RobotsTxt | None:
    """The rules that a download of robots.txt sets. A file that is absent sets none.

    `None` stands for a server that is down or busy, which forbids everything for now.
    """
    if reply.status_code >= 500 or reply.status_code == 429:
        return None
    content = reply.content if reply.status_code < 300 else b""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return await asyncio.to_thread(RobotsTxt, data, user_agent)


def _with_group_renamed(line: str, token: str) -> str:
    """Protego takes a part of a name for the whole, so tell it which groups are ours."""
    found = _AGENT_LINE.match(line)
    if not found or found["name"] == "*":
        return line
    is_ours = bool(token) and product_token(found["name"]) == token
    return f"User-agent: {_US if is_ours else _OTHERS}"


def product_token(name: str) -> str:
    found = _TOKEN.match(name)
    return found[0].lower() if found else ""
