"""Ask an upstream over HTTP, within bounds of time and size."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import attrs

from webseam.web import WebError
from webseam.web.http import HttpCall, HttpClient, HttpResponse

from .._conversation.events import Emit, Turn
from .._conversation.values import Conversation
from .._errors import GatewayError, bad_request
from .._json import Json, Malformed, children, dumps, load_object, loads, only
from .._protocols.chat import upstream_request as chat_request
from .._protocols.chat.upstream_reply import ChatReader
from .._protocols.messages import upstream_request as messages_request
from .._protocols.messages.upstream_reply import MessagesReader
from .._protocols.sse import EventReader
from .._protocols.wire import Reader, Wire, upstream_error
from .._settings import Route

MAX_REPLY_BYTES = 128 * 1024 * 1024
MAX_BODY_BYTES = 16 * 1024 * 1024
MAX_ERROR_BYTES = 64 * 1024
MAX_ERROR_CHARACTERS = 2_000

_LINGER_SECONDS = 0.25


def _bearer(key: str | None) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def _anthropic_headers(key: str | None) -> dict[str, str]:
    # Anthropic reads the first form of the key, and some of its imitators only the second.
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {}) | _bearer(key)


_WIRES = {
    "chat": Wire(
        api_root=lambda base: base,
        path="/chat/completions",
        headers=_bearer,
        encode=chat_request.encode,
        reader=ChatReader,
    ),
    "messages": Wire(
        api_root=lambda base: base.removesuffix("/v1") + "/v1",
        path="/messages",
        headers=_anthropic_headers,
        client_headers=("anthropic-beta",),
        encode=messages_request.encode,
        reader=MessagesReader,
    ),
}


@attrs.frozen(kw_only=True)
class Upstream:
    """A route as one caller reaches it. It is a `Model`."""

    client: HttpClient
    route: Route
    timeout: float
    key: str | None = attrs.field(repr=False)
    client_headers: Mapping[str, str] = attrs.field(repr=False)

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        wire = _WIRES[self.route.protocol]
        reader = wire.reader(emit)
        try:
            body = dumps(self._adjusted(wire.encode(conversation)))
        except Malformed as problem:  # An option that is read only to translate it.
            raise bad_request(problem) from None
        async with self._open("POST", wire.path, body) as (response, deadline):
            kind = response.headers.get("content-type", "").partition(";")[0]
            if "html" in kind:
                raise Malformed("it is a web page")
            if "json" in kind:
                reader.whole(await _read_object(response))
            else:
                await self._stream(response, reader, deadline)
            return reader.turn()

    async def models(self) -> list[Json]:
        async with self._open("GET", "/models", None) as (response, _):
            return children(await _read_object(response), "data")

    def _adjusted(self, body: Json) -> Json:
        extra = self.route.extra_body
        adjusted = body | extra | {"model": self.route.upstream_model or body["model"]}
        if "tools" in body and "tools" in extra:
            adjusted["tools"] = body["tools"] + extra["tools"]
        return adjusted

    @asynccontextmanager
    async def _open(
        self, method: str, path: str, body: bytes | None
    ) -> AsyncIterator[tuple[HttpResponse, asyncio.Timeout]]:
        """Yield a successful response. Whatever goes wrong leaves as a `GatewayError`."""
        wire = _WIRES[self.route.protocol]
        base, mark, query = self.route.base_url.partition("?")
        url = wire.api_root(base.rstrip("/").removesuffix(wire.path)) + path + mark + query
        listed = (*wire.client_headers, *map(str.lower, self.route.forward_headers))
        headers = wire.headers(self.key) | only(self.client_headers, *listed)
        headers["content-type"] = "application/json"
        call = HttpCall(method, url, content=body, headers=headers)
        try:
            async with (
                asyncio.timeout(self.timeout) as deadline,
                self.client.open(call) as response,
            ):
                if response.status != 200:
                    raise await _refusal(response)
                yield response, deadline
        except (GatewayError, WebError, Malformed, TimeoutError) as failure:
            raise self._redacted(self._translated(failure)) from None

    async def _stream(
        self, response: HttpResponse, reader: Reader, deadline: asyncio.Timeout
    ) -> None:
        events, size = EventReader(), 0
        now, slack, moved = asyncio.get_running_loop().time, self.timeout / 100, 0.0
        async for chunk in response.iter_bytes():
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise Malformed(f"it is over {MAX_REPLY_BYTES >> 20} MB")
            for data in events.feed(chunk):
                _take(data, reader)
            if reader.done:
                await _linger(response)
                return
            if now() > moved + slack:  # A new timer for every token would cost more than the token.
                moved = now()
                deadline.reschedule(moved + slack + self.timeout)
        with suppress(Malformed):  # Half an event: `turn` will say that the reply broke off.
            for data in events.close():
                _take(data, reader)

    def _translated(self, failure: Exception) -> GatewayError:
        match failure:
            case GatewayError():
                return failure
            case TimeoutError():
                message = f"The upstream sent nothing for {self.timeout:g} seconds. Try again."
                return GatewayError(504, message, code="upstream_timeout")
            case Malformed():
                message = f"Bad reply from the upstream: {failure}. Check base_url and protocol."
                return GatewayError(502, message, code="upstream_malformed")
        return GatewayError(502, f"The upstream failed. {failure}", code="upstream_unreachable")

    def _redacted(self, error: GatewayError) -> GatewayError:
        """Vendors quote the key that they refuse. A placeholder such as `x` is left alone."""
        if self.key and len(self.key) >= 6:
            error.message = error.message.replace(self.key, "[key]")
            error.code = error.code and error.code.replace(self.key, "[key]")
            error.kind = error.kind and error.kind.replace(self.key, "[key]")
        error.message = error.message[:MAX_ERROR_CHARACTERS]
        error.args = (error.message,)
        return error


def _take(data: bytes, reader: Reader) -> None:
    if data == b"[DONE]":
        reader.done = True
    elif not reader.done:
        reader.event(load_object(data))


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
    return error
