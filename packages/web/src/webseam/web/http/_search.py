"""`HttpSearch`: all that search vendors have in common."""

import asyncio
import json
import random
import time
from abc import ABC, abstractmethod
from typing import ClassVar

import attrs

from .._deadline import deadline, time_left
from .._errors import WebError, describe, key_of, redact
from .._plugins import key_variables
from .._types import WebSearchRequest, WebSearchResult
from ._call import HttpCall
from ._client import HttpClient
from ._failures import Dropped
from ._replies import HttpReply, Json, refusal, usual_code, vendor_message
from ._tidy import plain_text, tidy

_RETRIES = 2
_FIRST_BACKOFF_SECONDS = 0.4
_MAX_REPLY_BYTES = 10_000_000


@attrs.define
class _Pace:
    """Keeps requests `spacing` seconds apart. It reserves no turns, so leaving wastes none."""

    spacing: float = 0
    last: float = 0

    async def take_turn(self) -> None:
        while (wait := self.last + self.spacing - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self.last = time.monotonic()


@attrs.frozen(kw_only=True)
class HttpSearch(ABC):
    """The base of a provider that makes one JSON request per search.

    A subclass describes the request and parses the reply. This class sends it, follows no
    redirect, retries what is passing, gives failures their codes, and tidies the sources: text
    becomes plain and bounded, dates ISO 8601, empty fields `None`, and a source without an
    HTTP(S) URL is dropped. The subclass's fields are its settings.
    """

    id: ClassVar[str]
    key_variable: ClassVar[str | tuple[str, ...]] = ()
    """The variables that fill the field `api_key`, if the subclass has one."""
    max_query_length: ClassVar[int | None] = None

    _client: HttpClient = attrs.field(init=False, factory=HttpClient, repr=False, eq=False)
    _pace: _Pace = attrs.field(init=False, factory=_Pace, repr=False, eq=False)

    @abstractmethod
    def build(self, request: WebSearchRequest) -> HttpCall:
        """Describe the request."""

    @abstractmethod
    def parse(self, body: Json) -> WebSearchResult:
        """Read a successful reply. A lookup that fails here becomes `WEB_PROVIDER_ERROR`."""

    def classify(self, reply: HttpReply) -> str | WebError | None:
        """The code of a refusal, or the whole error; `None` for a reply to parse.

        By default the status decides, or an `error` in a 200. Override this where they mislead.
        """
        return usual_code(reply)

    def spacing(self, reply: HttpReply) -> float | None:
        """The seconds to keep between requests from now on, if the reply tells."""
        return None

    def available(self) -> bool:
        return bool(getattr(self, "api_key", True))

    async def search(self, request: WebSearchRequest) -> WebSearchResult:
        if self.max_query_length and len(request.query) > self.max_query_length:
            raise WebError(
                f"The query is too long: it has {len(request.query)} characters, and {self.id} "
                f"accepts {self.max_query_length}. Shorten it to a few key words.",
                "WEB_QUERY_TOO_LONG",
            )
        late = WebError(f"{self.id} did not answer in time. Try again.", "WEB_TIMEOUT")
        async with deadline(time_left(), late):
            reply = await self._send(self.build(request))
        try:
            return tidy(self.parse(reply.body), False)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            found = "no JSON" if reply.body is None else redact(describe(error), key_of(self))
        raise WebError(f"The reply of {self.id} is not a search result ({found}). Check base_url.")

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _send(self, call: HttpCall) -> HttpReply:
        attempt = 0
        while True:
            wait = _FIRST_BACKOFF_SECONDS * 2**attempt * random.uniform(1, 1.5)
            try:
                reply = await self._exchange(call)
            except Dropped as dropped:
                error: WebError = dropped
            else:
                if (refused := self._refusal(reply)) is None:
                    return reply
                if not _is_passing(refused, reply):
                    raise refused
                error = refused
                wait = wait if reply.retry_after is None else reply.retry_after
            if attempt == _RETRIES or wait >= time_left():
                raise error
            attempt += 1
            await asyncio.sleep(wait)

    async def _exchange(self, call: HttpCall) -> HttpReply:
        await self._pace.take_turn()
        async with self._client.open(call) as response:
            data, cut = await response.read(_MAX_REPLY_BYTES)
        if cut:
            raise WebError(f"The reply of {self.id} is over 10 MB. Check base_url.")
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            body = None
        reply = HttpReply(
            status=response.status,
            headers=response.headers,
            body=body,
            retry_after=response.retry_after,
        )
        if (spacing := self.spacing(reply)) is not None:
            self._pace.spacing = spacing
        return reply

    def _refusal(self, reply: HttpReply) -> WebError | None:
        verdict = self.classify(reply)
        if not isinstance(verdict, str):
            return verdict
        said = plain_text(redact(vendor_message(reply), key_of(self)), 300) or ""
        key = next(iter(key_variables(self)), f"the settings of [{self.id}]")
        return refusal(self.id, key, verdict, reply, said.rstrip("."))


def _is_passing(error: WebError, reply: HttpReply) -> bool:
    if error.code == "WEB_PROVIDER_ERROR":
        return reply.status == 408 or reply.status >= 500
    return error.code == "WEB_PROVIDER_RATE_LIMITED"
