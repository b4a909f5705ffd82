"""The requests about one repository: their headers, their pages and their limits."""

import math
import re
import time
from collections.abc import Mapping

import attrs

from webseam.web import Download, WebError
from webseam.web.http import HttpReply, Json
from webseam.web.routes import RouteApi

_API = "https://api.github.com/"
_NEXT = re.compile(r'<([^<>]*)>\s*;\s*rel="next"')
_MAX_PAGES = 10  # Of 100 items each.
_USUAL_PAUSE = 60


class NotFound(WebError):
    """A 404, which GitHub gives for what is private as for what does not exist."""


@attrs.frozen
class Repository:
    api: RouteApi
    name: str
    """Its full name, as in `owner/name`."""
    token: str = attrs.field(repr=False)

    async def get(self, path: str) -> Json:
        return (await self._get(self._url(path))).body

    async def get_all(self, path: str) -> tuple[list[Json], bool]:
        """The items of a list, oldest first, and whether it has more than were read."""
        items: list[Json] = []
        url = f"{self._url(path)}?per_page=100"
        for _ in range(_MAX_PAGES):
            reply = await self._get(url)
            if not isinstance(reply.body, list):
                raise TypeError("expected a list")
            items += reply.body
            if not (following := _NEXT.search(reply.headers.get("link", ""))):
                return items, False
            url = following[1]
        return items, True

    async def download(self, path: str) -> Download:
        reply = await self.api.download(self._url(path), headers=self._headers("raw+json"))
        await self._check(reply.status_code, reply.headers, reply.retry_after)
        # Its type is the API's own, and says nothing of the file.
        return attrs.evolve(reply, content_type="text/plain; charset=utf-8")

    async def _get(self, url: str) -> HttpReply:
        if not url.startswith(_API):  # The token goes nowhere else.
            raise WebError("GitHub's list goes on at another site.")
        reply = await self.api.get(url, headers=self._headers())
        await self._check(reply.status, reply.headers, reply.retry_after)
        return reply

    def _url(self, path: str) -> str:
        return f"{_API}repos/{self.name}{path}"

    def _headers(self, form: str | None = None) -> dict[str, str]:
        accept = f"application/vnd.github.{form}" if form else "application/vnd.github+json"
        login = {"authorization": f"Bearer {self.token}"} if self.token else {}
        return {"accept": accept, "x-github-api-version": "2022-11-28", **login}

    async def _check(self, status: int, headers: Mapping[str, str], wait: float | None) -> None:
        """Remember a limit that is spent, and raise unless the reply is a success."""
        reset = headers.get("x-ratelimit-reset", "")
        is_spent = headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal()
        until_reset = max(int(reset) - time.time(), 0) if is_spent else 0
        if status in (403, 429):
            seconds = wait or until_reset or _USUAL_PAUSE
            await self.api.pause(_API, seconds)
            advice = "" if self.token else " WEBSEAM_GITHUB_TOKEN raises the limit."
            message = f"GitHub refused, and is left alone for {math.ceil(seconds)} s.{advice}"
            raise WebError(message, "WEB_PROVIDER_RATE_LIMITED")
        await self.api.pause(_API, until_reset)
        if status == 401:
            message = "GitHub refused the token. Renew or unset WEBSEAM_GITHUB_TOKEN."
            raise WebError(message, "WEB_PROVIDER_AUTH")
        if status != 200:
            raise (NotFound if status == 404 else WebError)(f"GitHub answered HTTP {status}.")
