"""What every vendor's provider has in common: sending, retrying and wording refusals."""

import asyncio
import json
import time
from abc import ABC
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar

import attrs

from ..._errors import WebError, describe
from ..._keys import key_of, redact
from ..._providers.plugins import key_variables
from ..._runtime.deadline import time_left
from ..._runtime.retries import with_retries
from .._call import HttpCall
from .._client import HttpClient
from .._failures import Dropped
from .replies import HttpReply, usual_code, vendor_message
from .tidy import plain_text

_PAUSES = (0.5, 1.0)  # Seconds before each retry, where the vendor names none.
_MAX_REPLY_BYTES = 10_000_000
_MAX_QUOTE = 300


class FinalRefusal(WebError):
    """A refusal that would only be repeated, whatever its status."""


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
class HttpProvider(ABC):
    """The base of `HttpSearch` and `HttpFetch`. It sends a call and judges the reply."""

    id: ClassVar[str]
    key_variable: ClassVar[str | tuple[str, ...]] = ()
    """The variables that fill the field `api_key`, if the subclass has one."""

    _client: HttpClient = attrs.field(init=False, factory=HttpClient, repr=False, eq=False)
    _pace: _Pace = attrs.field(init=False, factory=_Pace, repr=False, eq=False)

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

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _send(
        self, build: Callable[[], HttpCall], judge: Callable[[HttpReply], WebError | None]
    ) -> HttpReply:
        """The first reply in which `judge` finds no refusal. A passing failure is retried."""
        reply: HttpReply | None = None

        async def attempt() -> HttpReply:
            nonlocal reply
            reply = None
            reply = await self._exchange(build())
            if refusal := judge(reply):
                raise refusal
            return reply

        return await with_retries(
            attempt, _PAUSES, lambda error, usual: _pause_after(error, reply, usual)
        )

    async def _exchange(self, call: HttpCall) -> HttpReply:
        await self._pace.take_turn()
        async with self._client.open(call) as response:
            data, cut = await response.read(_MAX_REPLY_BYTES)
        if cut:
            raise self._too_large()
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            body = None
        reply = HttpReply(
            status=response.status,
            headers=response.headers,
            body=body,
            retry_after=response.retry_after,
            is_empty=not data.strip(),
        )
        if (spacing := self.spacing(reply)) is not None:
            self._pace.spacing = spacing
        return reply

    def _too_large(self) -> WebError:
        return WebError(f"The reply of {self.id} is over 10 MB. Check base_url.")

    @contextmanager
    def _parsing(self, reply: HttpReply, expected: str) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            found = "no JSON" if reply.body is None else redact(describe(error), key_of(self))
            message = f"The reply of {self.id} is not {expected} ({found}). Check base_url."
            raise WebError(message) from None

    def _refusal(self, reply: HttpReply) -> WebError | None:
        verdict = self.classify(reply)
        if isinstance(verdict, str):
            return WebError(self._explain(verdict, reply), verdict)
        return verdict

    def _explain(self, code: str, reply: HttpReply) -> str:
        """Our own words for the usual refusals; the vendor's tend to advertise or quote the key."""
        name, status = self.id, f"(HTTP {reply.status})"
        key = next(iter(key_variables(self)), f"the settings of [{name}]")
        wait = f"in {reply.retry_after:.0f} s" if reply.retry_after else "later"
        is_keyless = getattr(self, "api_key", None) == ""
        if code in ("WEB_PROVIDER_AUTH", "WEB_PROVIDER_NO_CREDIT") and is_keyless:
            return f"{name} refused a request without a key {status}. Set {key}."
        if code == "WEB_PROVIDER_AUTH":
            return f"{name} refused the key {status}. Check {key} and the key's plan."
        if code == "WEB_PROVIDER_NO_CREDIT":
            return f"The {name} account has no credit left {status}. Top it up or change provider."
        if code == "WEB_PROVIDER_RATE_LIMITED":
            remedy = f", or set {key}" if is_keyless else ""
            return f"{name} is limiting the rate of requests {status}. Try again {wait}{remedy}."
        if 300 <= reply.status < 400:
            return (
                f"{name} answered with a redirect {status}, which is not followed. Check base_url."
            )
        advice = f"Try again {wait}." if reply.status >= 500 else "Check the request and base_url."
        return f"{name} failed {status}{self._quoted(vendor_message(reply))}. {advice}"

    def _quoted(self, said: str) -> str:
        """What a vendor said, cut and without the key, as a clause to follow our own words."""
        text = plain_text(redact(said, key_of(self)), _MAX_QUOTE)
        return f": {text.rstrip('.')}" if text else ""


def _pause_after(error: Exception, reply: HttpReply | None, usual: float) -> float | None:
    """The wait before another attempt, if the failure may pass and there is time for one."""
    if not _may_pass(error, reply):
        return None
    pause = usual if reply is None or reply.retry_after is None else reply.retry_after
    return pause if pause < time_left() else None


def _may_pass(error: Exception, reply: HttpReply | None) -> bool:
    if reply is None:
        return isinstance(error, Dropped)
    if not isinstance(error, WebError) or isinstance(error, FinalRefusal):
        return False
    if error.code == "WEB_PROVIDER_ERROR":
        return reply.status == 408 or reply.status >= 500
    return error.code == "WEB_PROVIDER_RATE_LIMITED"
