"""Ask an upstream once over HTTP, within bounds of time and size.

Whatever goes wrong leaves as a `GatewayError` that does not show the key.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from urllib.parse import urlencode

import attrs

from webseam.web import WebError
from webseam.web.http import HttpCall, HttpClient, HttpResponse

from .._caller import Caller
from .._conversation.events import Emit, Turn
from .._conversation.values import Conversation
from .._errors import GatewayError, bad_request
from .._json import Json, Malformed, children, dumps, load_object, loads, nested, only
from .._protocols.sse import EventParser
from .._protocols.upstream_errors import upstream_error
from .._protocols.upstreams import WIRES, Wire
from .._protocols.wire import Decoder
from .routes import Target

MAX_REPLY_BYTES = 128 * 1024 * 1024
MAX_BODY_BYTES = 16 * 1024 * 1024
MAX_ERROR_BYTES = 64 * 1024

_DONE = b"[DONE]"
_LINGER_SECONDS = 0.25
_LEAST_KEY_LENGTH = 6  # A shorter one is a placeholder, such as `x`.
_LLAMA_CPP_BUILD = re.compile(r"b\d+-\w+")
_WITHHELD = (
    " (The gateway did not pass your key on, as it is one for {}. Send this upstream's key, or set "
    "api_key_env or forward_any_key on the route.)"
)


@attrs.frozen(kw_only=True)
class Upstream:
    """A `Model` that sends each request once, over one route and for one caller."""

    client: HttpClient
    target: Target
    model: str
    """The name to ask for."""
    timeout: float
    caller: Caller
    client_keeps_up: asyncio.Event | None = None
    """While this event is clear, no more is read from the upstream."""

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        decoder, body = self._wire.decoder(emit), self.body(conversation)
        call = self._call("POST", self._api_root + self._wire.path, dumps(body))
        async with self._open(call) as (response, silence):
            check = partial(self._refuse_if_tools_were_dropped, conversation, response)
            kind = response.headers.get("content-type", "").partition(";")[0]
            if "html" in kind:
                raise Malformed("it is a web page")
            if "json" in kind or not (body["stream"] or "event-stream" in kind):
                reply = await _read_object(response)
                await check(reply)
                decoder.whole(reply)
            else:
                await self._stream(response, decoder, silence, check)
            return decoder.turn()

    async def models(self) -> list[Json]:
        async with self._open(self._call("GET", f"{self._api_root}/models")) as (response, _):
            return children(await _read_object(response), "data")

    def body(self, conversation: Conversation) -> Json:
        try:
            body = self._wire.encode(attrs.evolve(conversation, model=self.model))
        except Malformed as problem:  # An option that is read only to translate it.
            raise bad_request(problem) from None
        extra = self.target.route.extra_body
        adjusted = body | extra
        if "tools" in body and "tools" in extra:
            adjusted["tools"] = body["tools"] + extra["tools"]
        return adjusted

    @property
    def _wire(self) -> Wire:
        return WIRES[self.target.route.protocol]

    @property
    def _key(self) -> str | None:
        own = self.caller.key
        return None if self.target.withholds(own) else self.target.key or own

    @property
    def _api_root(self) -> str:
        base = self.target.route.base_url.partition("?")[0]
        return self._wire.api_root(base.rstrip("/").removesuffix(self._wire.path))

    async def _refuse_if_tools_were_dropped(
        self, conversation: Conversation, response: HttpResponse, opening: Json
    ) -> None:
        """Refuse in llama.cpp's place, as it takes tools though its template leaves them out."""
        may_need_text_mode = conversation.tools and not self.target.route.tool_mode
        if may_need_text_mode and _is_llama_cpp(response, opening) and await self._lacks_tools():
            raise GatewayError(400, "This model's chat template does not support tools.")

    async def _lacks_tools(self) -> bool:
        """Whether llama.cpp says so of the model's template."""
        url = f"{self._api_root.removesuffix('/v1')}/props"
        call = self._call("GET", url, query=urlencode({"model": self.model}, errors="replace"))
        with suppress(GatewayError):
            async with self._open(call) as (properties, _):
                stated = await _read_object(properties)
                return nested(stated, "chat_template_caps", "supports_tools") is False
        return False

    def _call(self, method: str, url: str, body: bytes | None = None, query: str = "") -> HttpCall:
        route, wire = self.target.route, self._wire
        if queries := "&".join(filter(None, (route.base_url.partition("?")[2], query))):
            url += f"?{queries}"
        forwarded = (*wire.client_headers, *map(str.lower, route.forward_headers))
        headers = wire.headers(self._key) | only(self.caller.headers, *forwarded)
        headers["content-type"] = "application/json"
        return HttpCall(method, url, content=body, headers=headers, repeatable=True)

    @asynccontextmanager
    async def _open(self, call: HttpCall) -> AsyncIterator[tuple[HttpResponse, asyncio.Timeout]]:
        """Yield a successful response, and the deadline that ends a silence of `timeout`."""
        try:
            async with (
                asyncio.timeout(self.timeout) as silence,
                self.client.open(call) as response,
            ):
                if response.status == 200:
                    yield response, silence
                    return
                refusal = await _refusal(response)
            if refusal.status in (401, 403) and (vendor := self.target.withholds(self.caller.key)):
                refusal.message += _WITHHELD.format(vendor)
            raise refusal  # Out here, so that its connection is kept for the next try.
        except (GatewayError, WebError, Malformed, TimeoutError) as failure:
            raise self._redacted(_translated(failure, self.timeout)) from None

    async def _stream(
        self,
        response: HttpResponse,
        decoder: Decoder,
        silence: asyncio.Timeout,
        check_opening: Callable[[Json], Awaitable[None]],
    ) -> None:
        events, size, is_first = EventParser(), 0, True
        now = asyncio.get_running_loop().time
        # A new timer for every token would cost more than the token, so it moves in steps.
        step, next_move = self.timeout / 100, 0.0
        async for chunk in response.iter_bytes():
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise Malformed(f"it is over {MAX_REPLY_BYTES >> 20} MB")
            for data in events.feed(chunk):
                if is_first and data != _DONE:
                    is_first = False
                    await check_opening(load_object(data))
                _take(data, decoder)
            if decoder.done:
                await _linger(response)
                return
            if self.client_keeps_up and not self.client_keeps_up.is_set():
                silence.reschedule(None)  # This wait is not the upstream's fault.
                await self.client_keeps_up.wait()
                next_move = 0.0
            if now() > next_move:
                next_move = now() + step
                silence.reschedule(next_move + self.timeout)
        with suppress(Malformed):  # Half an event: `turn` will say that the reply broke off.
            for data in events.close():
                _take(data, decoder)

    def _redacted(self, error: GatewayError) -> GatewayError:
        """Take the key out of an error, since vendors quote the one that they refuse."""
        if (key := self._key) and len(key) >= _LEAST_KEY_LENGTH:
            error.message = error.message.replace(key, "[key]")
            error.code = error.code and error.code.replace(key, "[key]")
            error.kind = error.kind and error.kind.replace(key, "[key]")
            error.args = (error.message,)
        return error


def _translated(failure: Exception, seconds: float) -> GatewayError:
    match failure:
        case GatewayError():
            return failure
        case TimeoutError():
            message = f"The upstream sent nothing for {seconds:g} seconds. Try again."
            return GatewayError(504, message, code="upstream_timeout")
        case Malformed():
            message = f"Bad reply from the upstream: {failure}. Check base_url and protocol."
            return GatewayError(502, message, code="upstream_malformed")
    message = f"The upstream failed. {failure}"
    return GatewayError(502, message, code="upstream_unreachable", passing=True)


def _is_llama_cpp(response: HttpResponse, opening: Json) -> bool:
    """A proxy may replace the server's name, but leaves the build that a reply opens with."""
    has_its_build = _LLAMA_CPP_BUILD.fullmatch(str(opening.get("system_fingerprint")))
    return bool(has_its_build) or response.headers.get("server") == "llama.cpp"


def _take(data: bytes, decoder: Decoder) -> None:
    if data == _DONE:
        decoder.done = True
    elif not decoder.done:
        decoder.event(load_object(data))


async def _linger(response: HttpResponse) -> None:
    """Read to the end of the body, so that its connection can serve again."""
    with suppress(TimeoutError, WebError):
        async with asyncio.timeout(_LINGER_SECONDS):
            await response.read(MAX_ERROR_BYTES)


async def _read_object(response: HttpResponse) -> Json:
    body, cut = await response.read(MAX_BODY_BYTES)
    if cut:
        raise Malformed(f"it is over {MAX_BODY_BYTES >> 20} MB")
    return load_object(body)


async def _refusal(response: HttpResponse) -> GatewayError:
    if not 400 <= response.status < 600:
        message = f"The upstream answered with status {response.status}. Check its base_url."
        return GatewayError(502, message, code="upstream_malformed")
    body = b""
    with suppress(WebError):
        body, _ = await response.read(MAX_ERROR_BYTES)
    try:
        error = upstream_error(loads(body), response.status)
    except Malformed:
        error = upstream_error(body.decode(errors="replace"), response.status)
    advice = only(response.headers, "retry-after", "retry-after-ms", "x-should-retry")
    error.headers = {
        name: value for name, value in advice.items() if value.isascii() and value.isprintable()
    }
    error.retry_after = response.retry_after
    error.passing &= advice.get("x-should-retry") != "false"
    return error
