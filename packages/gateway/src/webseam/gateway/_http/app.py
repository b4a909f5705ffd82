"""The HTTP face of the gateway: its paths, and the checks that every request passes."""

import functools
from collections.abc import Awaitable, Callable

import attrs
from starlette import routing
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from webseam.web import Settings
from webseam.web._runtime.wrapping import WrapTransport

from .._apps import firecrawl, searxng
from .._apps.offer import offer_to_apps
from .._apps.web import error_body as app_error
from .._errors import GatewayError, bad_request
from .._gateway import Gateway
from .._json import Json, Malformed
from .._protocols.chat import client_request as chat_request
from .._protocols.chat.client_reply import ChatReply
from .._protocols.messages import client_request as messages_request
from .._protocols.messages.client_reply import MessagesReply
from .._protocols.responses import client_request as responses_request
from .._protocols.responses.client_reply import ResponsesReply
from .._settings import GatewaySettings
from .access import Admission
from .deliver import json_response
from .handlers import Exchange, Handlers
from .intake import Intake
from .log import Record

_UNKNOWN_PATH = "/{unknown:path}"
_PROBES = ("/healthz", "/metrics")  # They come every few seconds, so only a failure is reported.


_Handler = Callable[[Exchange], Awaitable[ASGIApp]]
_ErrorBody = Callable[[GatewayError], Json]


def create_app(settings: Settings, *, wrap_transport: WrapTransport | None = None) -> Starlette:
    """Return the gateway as an ASGI application, or raise `SettingsError`.

    Its lifespan closes its connections. `[gateway] host` decides which checks apply, so set it to
    the address that your server binds. `wrap_transport` is as for `WebService.load`, and also
    wraps the transport to the upstreams.
    """
    options = settings.table("gateway", GatewaySettings)
    admission, gateway = Admission(options), Gateway(settings, options, wrap_transport)
    api = Handlers(admission, gateway, offer_to_apps(settings, gateway))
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

    api: Handlers
    path: str
    error_body: _ErrorBody
    by_method: dict[str, _Handler]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, record = Request(scope, receive), Record(scope["method"], scope["path"])
        headers = dict(reversed(request.headers.items()))  # Of a repeated one, the first counts.
        try:
            with Intake(self.api.load) as intake:
                response = await self._respond(Exchange(request, headers, record, intake))
                await response(scope, receive, send)
        finally:
            if self.path not in _PROBES or record.error:
                record.write()
                self.api.metrics.count("other" if self.path == _UNKNOWN_PATH else self.path, record)

    async def _respond(self, exchange: Exchange) -> ASGIApp:
        try:
            self.api.admission.check_browser(exchange.headers)
            return await self._handler(exchange.request.method)(exchange)
        except Malformed as problem:
            error = exchange.record.failed(bad_request(problem))
        except Exception as failure:
            error = exchange.record.failed(failure)
        return json_response(self.error_body(error), error.status, error.headers)

    def _handler(self, method: str) -> _Handler:
        if method in self.by_method:
            return self.by_method[method]
        if allowed := ", ".join(self.by_method):
            message = f"This path takes only {allowed}."
            raise GatewayError(405, message, code="method_not_allowed", headers={"allow": allowed})
        message = (
            "There is no such path. The gateway serves /v1/chat/completions, /v1/responses, "
            "/v1/messages and /v1/models; check the /v1 in the client's base URL. As a SearXNG or "
            "a Firecrawl, its base URL has no /v1."
        )
        raise GatewayError(404, message, code="not_found")
