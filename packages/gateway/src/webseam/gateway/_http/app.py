"""The HTTP face of the gateway: its paths, and the checks that every request passes."""

import asyncio
import functools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import attrs
from starlette import routing
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from webseam.web import Settings

from .._conversation.values import Conversation
from .._errors import GatewayError, bad_request
from .._gateway import Caller, Gateway
from .._json import Json, Malformed, load_object
from .._log import CLIENT_LEFT, Record, logger
from .._protocols.chat import client_request as chat_request
from .._protocols.chat.client_reply import ChatReply
from .._protocols.messages import client_request as messages_request
from .._protocols.messages.client_reply import MessagesReply
from .._protocols.reply import Reply
from .._protocols.responses import client_request as responses_request
from .._protocols.responses.client_reply import ResponsesReply
from .._settings import GatewaySettings
from .._upstream.routes import describe
from .access import Access
from .deliver import Delivery, json_response

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_BODY_SECONDS = 120
MAX_MODEL_CHARACTERS = 256

_Handler = Callable[[Request, Record], Awaitable[ASGIApp]]
_Decoder = Callable[[Json], Conversation]


def create_app(settings: Settings) -> Starlette:
    """Return the gateway as an ASGI application, or raise `SettingsError`.

    Its lifespan closes its connections. `[gateway] host` decides which checks apply, so set it to
    the address that your server binds.
    """
    options = settings.table("gateway", GatewaySettings)
    api = _Api(Access(options), Gateway(settings, options))
    chat = functools.partial(api.converse, chat_request.decode, ChatReply)
    responses = functools.partial(api.converse, responses_request.decode, ResponsesReply)
    messages = functools.partial(api.converse, messages_request.decode, MessagesReply)
    paths: dict[str, tuple[type[Reply], dict[str, _Handler]]] = {
        "/v1/chat/completions": (ChatReply, {"POST": chat}),
        "/v1/responses": (ResponsesReply, {"POST": responses, "GET": api.refuse_websocket}),
        "/v1/messages": (MessagesReply, {"POST": messages}),
        "/v1/messages/count_tokens": (MessagesReply, {"POST": api.count_tokens}),
        "/v1/models": (ChatReply, {"GET": api.models}),
        "/healthz": (ChatReply, {"GET": api.health, "HEAD": api.health}),
        "/{unknown:path}": (ChatReply, {}),
    }
    routes: list[routing.BaseRoute] = [
        routing.Route(path, _Endpoint(api.access, *served)) for path, served in paths.items()
    ]
    routes.append(routing.WebSocketRoute("/v1/responses", Response(status_code=426)))
    cors = Middleware(CORSMiddleware, api.access.origins, allow_methods=["*"], allow_headers=["*"])
    return Starlette(
        routes=routes, middleware=[cors] if api.access.origins else [], lifespan=api.lifespan
    )


@attrs.frozen
class _Endpoint:
    """Whatever happens at a path ends in one log line, and any error in its protocol's shape."""

    access: Access
    reply: type[Reply]
    handlers: dict[str, _Handler]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, record = Request(scope, receive), Record(scope["method"], scope["path"])
        try:
            response = await self._respond(request, record)
            await response(scope, receive, send)
        finally:
            if scope["path"] != "/healthz" or record.error:
                record.write()

    async def _respond(self, request: Request, record: Record) -> ASGIApp:
        try:
            self.access.check_browser(request.headers)
            return await self._handler(request.method)(request, record)
        except Malformed as problem:
            failure: Exception = bad_request(problem)
        except ClientDisconnect:
            failure = GatewayError(CLIENT_LEFT, "The client left before it had sent its request.")
        except Exception as other:
            failure = other
        error = record.failed(failure)
        return json_response(self.reply.error_body(error), error.status, error.headers)

    def _handler(self, method: str) -> _Handler:
        if method in self.handlers:
            return self.handlers[method]
        if allowed := ", ".join(self.handlers):
            message = f"This path takes only {allowed}."
            raise GatewayError(405, message, code="method_not_allowed", headers={"allow": allowed})
        message = (
            "There is no such path. The gateway serves /v1/chat/completions, /v1/responses, "
            "/v1/messages and /v1/models; check the /v1 in the client's base URL."
        )
        raise GatewayError(404, message, code="not_found")


@attrs.frozen
class _Api:
    access: Access
    gateway: Gateway

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with self.gateway.tools as tools, self.gateway.client:
            for warning in tools.web.warnings:
                logger.warning("%s", warning)
            for target in self.gateway.targets:
                line, can_search = describe(target, tools.web)
                (logger.info if can_search else logger.warning)("Route %s", line)
            yield

    async def converse(
        self, decode: _Decoder, encoder: type[Reply], request: Request, record: Record
    ) -> ASGIApp:
        caller = self._admit(request)
        body = await _read(request)
        conversation = _checked(decode(body), record)
        reply = encoder(body, conversation)
        work = functools.partial(self.gateway.answer, conversation, caller, reply, record)
        return Delivery(work, reply, record, self.gateway.options.keep_alive)

    async def count_tokens(self, request: Request, record: Record) -> ASGIApp:
        self._admit(request)
        conversation = _checked(messages_request.decode(await _read(request)), record)
        return json_response({"input_tokens": self.gateway.count_tokens(conversation)})

    async def models(self, request: Request, _: Record) -> ASGIApp:
        """Answer in a shape that both OpenAI's and Anthropic's clients read."""
        usual = {
            "object": "model",
            "type": "model",
            "created": 0,
            "owned_by": "webseam",
            "created_at": "1970-01-01T00:00:00Z",
        }
        found = await self.gateway.models(self._admit(request))
        data = [usual | {"display_name": model["id"]} | model for model in found]
        return json_response({"object": "list", "data": data, "has_more": False})

    async def health(self, _: Request, __: Record) -> ASGIApp:
        return json_response({"status": "ok"})

    async def refuse_websocket(self, _: Request, __: Record) -> ASGIApp:
        """Codex falls back to HTTP at once on this status, and on any other only after retries."""
        message = "The gateway has no WebSocket. Send POST /v1/responses."
        raise GatewayError(426, message, code="websocket_not_supported")

    def _admit(self, request: Request) -> Caller:
        key = self.access.callers_key(request.headers)
        headers = {k: v for k, v in request.headers.items() if not self.access.reveals_key(v)}
        return Caller(key, headers)


def _checked(conversation: Conversation, record: Record) -> Conversation:
    record.model = conversation.model
    if not 0 < len(conversation.model) <= MAX_MODEL_CHARACTERS:
        raise Malformed(f"`model` must be a name of 1 to {MAX_MODEL_CHARACTERS} characters")
    if not conversation.messages:
        raise Malformed("it holds no message")
    return conversation


async def _read(request: Request) -> Json:
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise GatewayError(415, "Send the request without compression.", code="invalid_request")
    declared = request.headers.get("content-length", "")
    _check_size(int(declared) if declared.isdecimal() and len(declared) < 30 else 0)
    body = bytearray()
    try:
        async with asyncio.timeout(MAX_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
    except TimeoutError:
        message = f"The request did not arrive within {MAX_BODY_SECONDS} seconds. Send it again."
        raise GatewayError(408, message, code="request_timeout") from None
    return load_object(bytes(body))


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        message = f"The request is over {MAX_BODY_BYTES >> 20} MB. Send fewer or smaller images."
        raise GatewayError(413, message, code="request_too_large")
