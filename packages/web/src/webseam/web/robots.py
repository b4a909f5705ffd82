"""robots.txt, as RFC 9309 reads it."""

import re

__all__ = ["RobotsTxt"]

_TOKEN = re.compile(r"[\w.-]*")
_AGENT_LINE = re.compile(r"\s*user[- ]?agent[:\s]+(?P<name>[^\s#]*)", re.IGNORECASE)
_US, _OTHERS = "us", "others"


class RobotsTxt:
    """The rules that one file sets for a user agent. A large file takes a moment: use a thread.

    The group that counts is the one named by the agent's product token, in any case, or else `*`.
    """

    MAX_BYTES = 512 * 1024

    def __init__(self, data: bytes, user_agent: str) -> None:
        from protego import Protego

        token = _product_token(user_agent)
        lines = data[: self.MAX_BYTES].decode("utf-8-sig", "replace").splitlines()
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


def _with_group_renamed(line: str, token: str) -> str:
    """Protego takes a part of a name for the whole, so tell it which groups are ours."""
    found = _AGENT_LINE.match(line)
    if not found or found["name"] == "*":
        return line
    is_ours = bool(token) and _product_token(found["name"]) == token
    return f"User-agent: {_US if is_ours else _OTHERS}"


def _product_token(name: str) -> str:
    found = _TOKEN.match(name)
    return found[0].lower() if found else ""
