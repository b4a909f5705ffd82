"""The HTTP face of the gateway: its paths, and the checks that every request passes."""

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
from webseam.web._runtime.wrapping import WrapTransport

from .._apps import firecrawl, searxng
from .._apps.offer import Offer, offer_to_apps
from .._apps.web import AppWeb
from .._apps.web import error_body as app_error
from .._caller import Caller
from .._conversation.values import Conversation
from .._errors import GatewayError, bad_request
from .._gateway import Gateway, Job
from .._json import Json, Malformed
from .._protocols.chat import client_request as chat_request
from .._protocols.chat.client_reply import ChatReply
from .._protocols.messages import client_request as messages_request
from .._protocols.messages.client_reply import MessagesReply
from .._protocols.reply import Reply
from .._protocols.responses import client_request as responses_request
from .._protocols.responses.client_reply import ResponsesReply
from .._settings import GatewaySettings
from .._upstream.model_list import list_models
from .._upstream.routes import NO_UPSTREAM, describe
from .access import Admission
from .deliver import Delivery, json_response, while_connected
from .intake import Intake, Load
from .log import CLIENT_LEFT, Record, logger
from .metrics import Metrics

MAX_MODEL_CHARACTERS = 256

_UNKNOWN_PATH = "/{unknown:path}"
_PROBES = ("/healthz", "/metrics")  # They come every few seconds, so only a failure is reported.


@attrs.frozen
class _Exchange:
    """One HTTP request."""

    request: Request
    headers: dict[str, str] = attrs.field(repr=False)
    record: Record
    intake: Intake


_Handler = Callable[[_Exchange], Awaitable[ASGIApp]]
_Decoder = Callable[[Json], Conversation]
_ErrorBody = Callable[[GatewayError], Json]


def create_app(settings: Settings, *, wrap_transport: WrapTransport | None = None) -> Starlette:
    """Return the gateway as an ASGI application, or raise `SettingsError`.

    Its lifespan closes its connections. `[gateway] host` decides which checks apply, so set it to
    the address that your server binds. `wrap_transport` is as for `WebService.load`, and also
    wraps the transport to the upstreams.
    """
    options = settings.table("gateway", GatewaySettings)
    load = Load()
    admission, gateway = Admission(options), Gateway(settings, options, wrap_transport)
    api = _Api(admission, gateway, offer_to_apps(settings, gateway), load, Metrics(load))
    chat = functools.partial(api.converse, chat_request.decode, ChatReply)
    responses = functools.partial(api.converse, responses_request.decode, ResponsesReply)
    messages = functools.partial(api.converse, messages_request.decode, MessagesReply)
    search = functools.partial(api.serve_app, searxng.search, Intake.read_fields)
    search_v2 = functools.partial(api.serve_app, firecrawl.search, Intake.read)
    scrape = functools.partial(api.serve_app, firecrawl.scrape, Intake.read)
    unsupported: dict[str, _Handler] = dict.fromkeys(("GET", "POST", "DELETE"), api.refuse_app)
    openai, anthropic = ChatReply.error_body, MessagesReply.error_body
    paths: dict[str, tuple[_ErrorBody, dict[str, _Handler]]] = {
        "/v1/chat/completions": (openai, {"POST": chat}),
        "/v1/responses": (
            ResponsesReply.error_body,
            {"POST": responses, "GET": api.refuse_websocket},
        ),
        "/v1/messages": (anthropic, {"POST": messages}),
        "/v1/messages/count_tokens": (anthropic, {"POST": api.count_tokens}),
        "/v1/models": (openai, {"GET": api.models}),
        "/healthz": (openai, {"GET": api.health, "HEAD": api.health}),
        "/metrics": (openai, {"GET": api.show_metrics}),
        "/": (app_error, {"GET": search, "POST": search}),
        "/search": (app_error, {"GET": search, "POST": search}),
        "/config": (app_error, {"GET": api.searxng_config}),
        "/v2/search": (app_error, {"POST": search_v2}),
        "/v2/scrape": (app_error, {"POST": scrape}),
        "/v2/{other:path}": (app_error, unsupported),
        "/v1/search": (app_error, unsupported),
        "/v1/scrape": (app_error, unsupported),
        _UNKNOWN_PATH: (openai, {}),
    }
    routes: list[routing.BaseRoute] = [
        routing.Route(path, _Endpoint(api, path, *served)) for path, served in paths.items()
    ]
    routes.append(routing.WebSocketRoute("/v1/responses", Response(status_code=426)))
    origins = api.admission.access.listed_origins
    cors = Middleware(
        CORSMiddleware, allow_origin_regex=origins, allow_methods=["*"], allow_headers=["*"]
    )
    return Starlette(routes=routes, middleware=[cors] if origins else [], lifespan=api.lifespan)


@attrs.frozen
class _Endpoint:
    """Serves one path: each request ends in a log line, and an error in its protocol's shape."""

    api: "_Api"
    path: str
    error_body: _ErrorBody
    handlers: dict[str, _Handler]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, record = Request(scope, receive), Record(scope["method"], scope["path"])
        headers = dict(reversed(request.headers.items()))  # Of a repeated one, the first counts.
        try:
            with Intake(self.api.load) as intake:
                response = await self._respond(_Exchange(request, headers, record, intake))
                await response(scope, receive, send)
        finally:
            if self.path not in _PROBES or record.error:
                record.write()
                self.api.metrics.count("other" if self.path == _UNKNOWN_PATH else self.path, record)

    async def _respond(self, exchange: _Exchange) -> ASGIApp:
        try:
            self.api.admission.check_browser(exchange.headers)
            return await self._handler(exchange.request.method)(exchange)
        except Malformed as problem:
            failure: Exception = bad_request(problem)
        except ClientDisconnect:
            failure = GatewayError(CLIENT_LEFT, "The client left.")
        except Exception as other:
            failure = other
        error = exchange.record.failed(failure)
        return json_response(self.error_body(error), error.status, error.headers)

    def _handler(self, method: str) -> _Handler:
        if method in self.handlers:
            return self.handlers[method]
        if allowed := ", ".join(self.handlers):
            message = f"This path takes only {allowed}."
            raise GatewayError(405, message, code="method_not_allowed", headers={"allow": allowed})
        message = (
            "There is no such path. The gateway serves /v1/chat/completions, /v1/responses, "
            "/v1/messages and /v1/models; check the /v1 in the client's base URL. As a SearXNG or "
            "a Firecrawl, its base URL has no /v1."
        )
        raise GatewayError(404, message, code="not_found")


@attrs.frozen
class _Api:
    """The handlers of the paths."""

    admission: Admission
    gateway: Gateway
    offer: Offer
    load: Load
    metrics: Metrics

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with self.gateway.tools as tools, self.gateway.client:
            for warning in tools.warnings:
                logger.warning("%s", warning)
            if not self.gateway.targets:
                logger.info(
                    "SearXNG and Firecrawl, without /v1; %s", self.offer.describe(tools.web)
                )
                logger.info(NO_UPSTREAM)
            for target in self.gateway.targets:
                line, can_search = describe(target, tools.web)
                (logger.info if can_search else logger.warning)("Route %s", line)
            yield

    async def converse(
        self, decode: _Decoder, encoder: type[Reply], exchange: _Exchange
    ) -> ASGIApp:
        caller, record = self._admit(exchange), exchange.record
        await self.gateway.allowance(caller).take_request()
        body = await exchange.intake.read(exchange.request)
        conversation = _checked(decode(body), record)
        reply = encoder(body, conversation)
        job = Job(attrs.evolve(conversation, streamed=reply.streamed), caller, reply, record.tally)
        work = functools.partial(self.gateway.answer, job)
        return Delivery(work, reply, record, self.gateway.options.keep_alive)

    async def count_tokens(self, exchange: _Exchange) -> ASGIApp:
        caller = self._admit(exchange)
        body = await exchange.intake.read(exchange.request)
        conversation = _checked(messages_request.decode(body), exchange.record)
        tokens = await self.gateway.count_tokens(conversation, caller)
        return json_response({"input_tokens": tokens})

    async def models(self, exchange: _Exchange) -> ASGIApp:
        """Answer in a shape that both OpenAI's and Anthropic's clients read."""
        usual = {
            "object": "model",
            "type": "model",
            "created": 0,
            "owned_by": "webseam",
            "created_at": "1970-01-01T00:00:00Z",
        }
        found = await list_models(self.gateway.client, self.gateway.targets, self._admit(exchange))
        data = [usual | {"display_name": model["id"]} | model for model in found]
        return json_response({"object": "list", "data": data, "has_more": False})

    async def serve_app(
        self,
        answer: Callable[[AppWeb, Json], Awaitable[Json]],
        read: Callable[[Intake, Request], Awaitable[Json]],
        exchange: _Exchange,
    ) -> ASGIApp:
        allowance = self.gateway.allowance(self._admit(exchange, is_app=True))
        await allowance.take_request()
        fields = await read(exchange.intake, exchange.request)
        web = AppWeb(self.gateway.tools.reader, self.offer, allowance, exchange.record.tally)
        return json_response(await while_connected(answer(web, fields), exchange.request.receive))

    async def searxng_config(self, exchange: _Exchange) -> ASGIApp:
        self._admit(exchange, is_app=True)
        return json_response(searxng.CONFIG)

    async def refuse_app(self, exchange: _Exchange) -> ASGIApp:
        self._admit(exchange, is_app=True)
        raise Malformed("of Firecrawl's API, only POST /v2/search and /v2/scrape are supported")

    async def health(self, _: _Exchange) -> ASGIApp:
        return json_response({"status": "ok"})

    async def show_metrics(self, exchange: _Exchange) -> ASGIApp:
        self._admit(exchange)
        return self.metrics.response()

    async def refuse_websocket(self, _: _Exchange) -> ASGIApp:
        """Answer 426, on which Codex falls back to HTTP at once, with no retries."""
        message = "The gateway has no WebSocket. Send POST /v1/responses."
        raise GatewayError(426, message, code="websocket_not_supported")

    def _admit(self, exchange: _Exchange, *, is_app: bool = False) -> Caller:
        admit = self.admission.admit_app if is_app else self.admission.admit
        caller = admit(exchange.headers)
        exchange.record.key_name = caller.client_key.name if caller.client_key else None
        return caller


def _checked(conversation: Conversation, record: Record) -> Conversation:
    record.model = conversation.model
    if not 0 < len(conversation.model) <= MAX_MODEL_CHARACTERS:
        raise Malformed(f"`model` must be a name of 1 to {MAX_MODEL_CHARACTERS} characters")
    if not conversation.messages:
        raise Malformed("it holds no message")
    return conversation
