"""`RouteApi`: the requests that a route makes for one page."""

import json
import math
import re
import time
import zlib
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import attrs
from ada_url import URL

from .._errors import WebError
from .._keys import redact
from .._settings.digest import digest_of
from .._store import Store
from .._types import Download
from ..http import HttpCall, HttpReply, page_url

MAX_REQUESTS = 40
MAX_JSON_BYTES = 20_000_000  # Of all the replies for one page.

_USUAL_PAUSE = 60
_LONGEST_PAUSE = 24 * 3600
_NAMES_A_SECRET = re.compile("auth|key|token|secret|cookie", re.IGNORECASE)
_GZIP = b"\x1f\x8b"


@attrs.define(repr=False)
class RouteApi:
    """Sends a route's GETs through the fetcher, under every rule that binds the page itself.

    A redirect is followed only within its origin, so headers reach no other. A host that has asked
    for a pause is sent nothing until it ends. Any status is a reply; the rest is a `WebError`.
    """

    _send: Callable[[HttpCall], Awaitable[Download]]
    store: Store
    _replies: Store
    """What may be reused. It stays in this process, since a reply may be private."""
    _account: str
    """A digest of the route's settings, since each token has limits of its own."""
    _scope: str
    """A digest of the guards and lists, since a reply is only for those who could ask for it."""
    _requests: int = attrs.field(default=0, init=False)
    _json_bytes: int = attrs.field(default=0, init=False)
    _secrets: set[str] = attrs.field(factory=set, init=False)
    _cache_controls: list[str] = attrs.field(factory=list, init=False)

    async def download(self, url: str, *, headers: Mapping[str, str] | None = None) -> Download:
        """A file of any format, with all the headers of its reply."""
        headers = headers or {}
        await self._require_turn(url)
        for name, value in headers.items():
            if _NAMES_A_SECRET.search(name):
                self._secrets.update(value.split()[-1:])  # Less a scheme, such as Bearer.
        reply = await self._send(HttpCall("GET", url, headers=headers))
        self._cache_controls.append(reply.headers.get("cache-control", ""))
        if reply.status_code == 429 or (reply.status_code >= 400 and reply.retry_after):
            await self.pause(url, reply.retry_after or _USUAL_PAUSE)
        return reply

    async def get(
        self, url: str, *, headers: Mapping[str, str] | None = None, reuse: float = 0
    ) -> HttpReply:
        """A reply in JSON. A 200 also answers the same request for the next `reuse` seconds."""
        headers = {"accept": "application/json", **(headers or {})}
        key = f"route:1:{digest_of([self._account, self._scope, url, headers])}"
        if reuse and isinstance(kept := await self._replies.get(key), dict):
            self._cache_controls.append(kept["headers"].get("cache-control", ""))
            return HttpReply(status=200, headers=kept["headers"], body=kept["body"])
        reply = await self.download(url, headers=headers)
        body = self._json(reply)
        if reuse and reply.status_code == 200:
            await self._replies.put(key, {"headers": dict(reply.headers), "body": body}, reuse)
        return HttpReply(
            status=reply.status_code,
            headers=reply.headers,
            body=body,
            retry_after=reply.retry_after,
        )

    async def pause(self, url: str, seconds: float) -> None:
        """Send the host of `url` nothing for this long, from any replica. A longer pause stands."""
        seconds = min(seconds, _LONGEST_PAUSE)
        if seconds > await self._seconds_paused(url):
            await self.store.put(self._pause_key(url), time.time() + seconds, seconds)

    @property
    def cache_control(self) -> str:
        """The terms of all the replies together. What a key has opened is private."""
        terms = [*self._cache_controls, "private" if self._secrets else ""]
        return ", ".join(dict.fromkeys(filter(None, terms)))

    def redacted(self, text: str) -> str:
        """`text` without the keys that were sent."""
        for secret in self._secrets:
            text = redact(text, secret)
        return text

    async def _require_turn(self, url: str) -> None:
        if (seconds := await self._seconds_paused(url)) > 0:
            message = f"{_host(url)} is rate limited for another {math.ceil(seconds)} s."
            raise WebError(message, "WEB_PROVIDER_RATE_LIMITED")
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            raise WebError(f"The page needs over {MAX_REQUESTS} requests, which is the limit.")

    async def _seconds_paused(self, url: str) -> float:
        until = await self.store.get(self._pause_key(url))
        return until - time.time() if isinstance(until, float) else 0

    def _pause_key(self, url: str) -> str:
        return f"pause:1:{digest_of([self._account, _host(url)])}"

    def _json(self, reply: Download) -> Any:
        """The body, or `None` if it is not JSON."""
        content = reply.content.encode() if isinstance(reply.content, str) else reply.content
        with suppress(ValueError, RecursionError, zlib.error):
            if content.startswith(_GZIP):  # Some proxies drop the header that says so.
                content = zlib.decompressobj(wbits=31).decompress(content, MAX_JSON_BYTES + 1)
            self._json_bytes += len(content)
            if reply.truncated or self._json_bytes > MAX_JSON_BYTES:
                raise WebError("The replies are over the size limit.", "WEB_FETCH_TOO_LARGE")
            return json.loads(self.redacted(content.decode("utf-8-sig")))
        return None


def _host(url: str) -> str:
    return URL(page_url(url)).host
