"""Answering a page's requests, each through the local fetcher and under all its rules.

- No request is ever continued: it is fulfilled by us, or it fails.
- A redirect is handed back unfollowed, so its target comes here as a request of its own.
- When the main frame is sent where it may not go, or to what is not a page, it stays where it is
  and the `diversion` is noted.
"""

import asyncio
import base64
import re
import time
from collections import Counter
from collections.abc import Iterable
from contextvars import copy_context
from typing import Self

import attrs
from ada_url import URL, check_url

from webseam.fetch.local import LocalFetch
from webseam.text.sniffing import HTML, claimed_type, sniff
from webseam.web import Download, WebError, WebFetchRequest
from webseam.web.http import HttpCall, HttpResponse

from ._devtools import Message, Tab

# Other types add no text (images, fonts, pings) or never end (event streams).
_CODE = frozenset({"Document", "Script", "Stylesheet"})
_DATA = frozenset({"XHR", "Fetch", "Preflight", "Other"})
_REQUESTS_AT_ONCE = 24
_USES_BEFORE_POLLING = 2
_REFUSALS = frozenset({401, 403, 429, 503})  # Running their scripts would be taking a challenge.
# The client frames and compresses for itself, in both directions.
_OWN_REQUEST_HEADERS = frozenset({"host", "connection", "content-length", "accept-encoding"})
_OWN_REPLY_HEADERS = frozenset(
    {b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition"}
)


class _OverBudget(Exception):
    pass


@attrs.define
class Budget:
    """The requests and bytes that one page may still use."""

    requests: int
    bytes: int

    @property
    def is_overdrawn(self) -> bool:
        return self.requests < 0 or self.bytes < 0

    def spend(self, *, requests: int = 0, bytes: int = 0) -> None:
        self.requests -= requests
        self.bytes -= bytes
        if self.is_overdrawn:
            raise _OverBudget


@attrs.frozen
class _Paused:
    """A request that Chromium holds until we answer."""

    id: str
    call: HttpCall
    type: str
    frame: str
    redirected_from: str | None

    @classmethod
    def from_event(cls, event: Message) -> Self:
        request = event["request"]
        headers = {
            name.lower(): value
            for name, value in request["headers"].items()
            if name.lower() not in _OWN_REQUEST_HEADERS
        }
        pieces = [entry.get("bytes", "") for entry in request.get("postDataEntries", ())]
        content = b"".join(map(base64.b64decode, pieces)) or None
        url = request["url"] + request.get("urlFragment", "")
        return cls(
            id=event["requestId"],
            call=HttpCall(request["method"], url, headers=headers, content=content),
            type=event["resourceType"],
            frame=event["frameId"],
            redirected_from=event.get("redirectedRequestId"),
        )

    @property
    def origin(self) -> str:
        return URL(self.call.url).origin if check_url(self.call.url) else "null"

    @property
    def pattern(self) -> str:
        """The URL without its digits, which the requests of one poll have in common."""
        return re.sub(r"\d+", "", self.call.url)


class Traffic:
    """The requests of one tab, while the `async with` lasts."""

    def __init__(
        self, tab: Tab, local: LocalFetch, request: WebFetchRequest, budget: Budget
    ) -> None:
        self._tab = tab
        self._local = local
        self._request = request
        self.budget = budget
        self.page: Download | None = None
        """The last reply that the main frame was given to render."""
        self.diversion: Download | WebError | None = None
        self._context = copy_context()  # The caller's. Events arrive in that of the shared pipe.
        self._hops: list[str] = []
        self._redirects: list[HttpResponse] = []
        self._stayed_in_origin = True
        self._trusted: dict[str, str] = {}  # The origin of each request that may bear its headers.
        self._turns = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._open: dict[asyncio.Task[None], tuple[_Paused, float]] = {}
        self._uses = Counter[str]()
        self._last_answer = 0.0

    async def __aenter__(self) -> Self:
        self._tab.session.handlers["Fetch.requestPaused"] = self._on_request
        await self._tab.session.send("Fetch.enable")
        return self

    async def __aexit__(self, *_: object) -> None:
        del self._tab.session.handlers["Fetch.requestPaused"]
        for task in self._open:
            task.cancel()

    def last_activity(self, patience: float) -> float:
        """The last time that a request mattered, which is now if one is open.

        A poll does not matter, nor does a request for data that has been open for `patience`.
        """
        now = time.monotonic()
        for paused, began in self._open.values():
            if paused.type in _CODE or (now - began < patience and not self._is_poll(paused)):
                return now
        return self._last_answer

    def forget_polls(self) -> None:
        """Count the requests afresh. On a page that has grown, a poll may be a list's loading."""
        self._uses.clear()

    def _is_poll(self, paused: _Paused) -> bool:
        return paused.type in _DATA and self._uses[paused.pattern] >= _USES_BEFORE_POLLING

    def _on_request(self, event: Message) -> None:
        paused = _Paused.from_event(event)
        if not self._is_wanted(paused):
            self._fail(paused, "BlockedByClient")
            return
        task = asyncio.create_task(self._answer(paused), context=self._context.copy())
        self._open[task] = paused, time.monotonic()
        task.add_done_callback(self._open.pop)

    def _is_wanted(self, paused: _Paused) -> bool:
        if paused.type == "Document" and paused.frame != self._tab.main_frame:
            # A frame of another origin would not be read, and would cost a process.
            return paused.origin == self._page_origin
        is_icon = paused.type == "Other" and paused.call.headers.get("accept", "").startswith(
            "image/"
        )
        return paused.type in _CODE | _DATA and not is_icon

    @property
    def _page_origin(self) -> str | None:
        return URL(self.page.url).origin if self.page else None

    async def _answer(self, paused: _Paused) -> None:
        is_main = paused.type == "Document" and paused.frame == self._tab.main_frame
        try:
            self.budget.spend(requests=1, bytes=len(paused.call.content or b""))
            await (self._navigate(paused) if is_main else self._load(paused))
        except (WebError, _OverBudget) as error:
            if is_main and isinstance(error, WebError):
                self.diversion = error
            self._fail(paused, "Aborted" if is_main else "Failed")
        if not self._is_poll(paused):
            self._last_answer = time.monotonic()
        self._uses[paused.pattern] += 1

    async def _navigate(self, paused: _Paused) -> None:
        """Answer the main frame. A script or a meta refresh moves it as a redirect would."""
        url = paused.call.url
        if self._hops:
            self._local.redirect(self._request, self._hops[-1], url, len(self._hops) - 1)
            self._stayed_in_origin &= paused.origin == URL(self._hops[0]).origin
        self._hops.append(url)
        async with self._local.open(
            self._request, paused.call, origin_headers=self._stayed_in_origin
        ) as response:
            if response.location:
                # Judged here too, since Chromium drops some targets without asking us.
                self._local.redirect(self._request, url, response.location, len(self._hops) - 1)
                self._redirects.append(response)
                self._fulfil(paused, response.status, response.raw_headers, b"")
                return
            reply = await self._local.read(response, url, self._redirects)
        content_type = _type_to_render_as(reply)
        if content_type and isinstance(reply.content, bytes):
            self.page, self.diversion = reply, None
            headers = [pair for pair in response.raw_headers if pair[0] != b"content-type"]
            headers.append((b"content-type", content_type.encode()))
            self._fulfil(paused, response.status, headers, reply.content)
        else:
            self.diversion = reply
            self._fail(paused, "Aborted")

    async def _load(self, paused: _Paused) -> None:
        """Answer a request for a script, a style sheet, a frame or data."""
        origin_headers = self._may_bear_origin_headers(paused)
        async with (
            self._turns,
            self._local.open(self._request, paused.call, origin_headers=origin_headers) as response,
        ):
            body = bytearray()
            async for piece in response.iter_bytes():
                self.budget.spend(bytes=len(piece))
                body += piece
        self._fulfil(paused, response.status, response.raw_headers, body)

    def _may_bear_origin_headers(self, paused: _Paused) -> bool:
        """Tell whether a request gets the user's login, under which no stranger's page may act."""
        if paused.redirected_from:
            is_trusted = self._trusted.get(paused.redirected_from) == paused.origin
        else:
            is_trusted = self._stayed_in_origin and self._page_origin in self._local.headers
        if is_trusted:
            self._trusted[paused.id] = paused.origin
        return is_trusted

    def _fulfil(
        self,
        paused: _Paused,
        status: int,
        headers: Iterable[tuple[bytes, bytes]],
        body: bytes | bytearray,
    ) -> None:
        lines = (b": ".join(pair) for pair in headers if pair[0] not in _OWN_REPLY_HEADERS)
        self._tab.session.tell(
            "Fetch.fulfillRequest",
            requestId=paused.id,
            responseCode=status,
            responsePhrase="Status",  # Without one, Chromium refuses a code that it does not know.
            binaryResponseHeaders=base64.b64encode(b"\0".join(lines)).decode(),
            body=base64.b64encode(body).decode(),
        )

    def _fail(self, paused: _Paused, reason: str) -> None:
        self._tab.session.tell("Fetch.failRequest", requestId=paused.id, errorReason=reason)


def _type_to_render_as(reply: Download) -> str | None:
    """The content type for Chromium, or `None` for a reply to be returned as it came."""
    if not reply.content or reply.status_code in _REFUSALS or isinstance(reply.content, str):
        return None
    if sniff(reply.content_type, reply.content) != HTML:
        return None
    return reply.content_type if claimed_type(reply.content_type) == HTML else HTML
