"""Streamable HTTP, and who may use it."""

import attrs
from attrs.validators import ge, le
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp.server.transport_security import TransportSecuritySettings
from webseam.tools import WebTools
from webseam.web._policy.access import Access, bearer_key
from webseam.web._runtime.metrics import render

from ._metrics import Metrics
from ._server import measured_server

_HEALTH = "/healthz"  # Open to all: it tells nothing, and a load balancer's probe has no token.
_METRICS = "/metrics"


@attrs.frozen(kw_only=True)
class McpSettings:
    """The table `[mcp]`."""

    host: str = "127.0.0.1"
    port: int = attrs.field(default=8000, validator=[ge(0), le(65535)])
    token: str = attrs.field(default="", repr=False)
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()


def http_app(tools: WebTools, settings: McpSettings) -> ASGIApp:
    access = Access(
        settings.host,
        keys=[settings.token],
        allowed_hosts=settings.allowed_hosts,
        allowed_origins=settings.allowed_origins,
        how_to_set_a_key="Set WEBSEAM_MCP_TOKEN to a secret that clients send as a bearer token",
    )
    metrics = Metrics()

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def scrape(_: Request) -> Response:
        body, content_type = render(metrics.registry)
        return Response(body, media_type=content_type)

    app = measured_server(tools, metrics).streamable_http_app(
        # `_refusal` judges Host and Origin, for every route.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        custom_starlette_routes=[Route(_HEALTH, health), Route(_METRICS, scrape)],
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == _HEALTH
        refusal = None if is_open else _refusal(access, scope)
        await (refusal or app)(scope, receive, send)

    # Outermost, since a browser sends no token with its preflight.
    return CORSMiddleware(
        guarded,
        allow_origin_regex=access.origins,
        allow_methods=("GET", "POST", "DELETE"),
        allow_headers=("*",),  # The names of the Mcp-Param-* headers are open.
        allow_private_network=True,
        expose_headers=("Mcp-Session-Id", "WWW-Authenticate"),
    )


def _refusal(access: Access, scope: Scope) -> Response | None:
    """The reply to a request that may not pass."""
    headers = Headers(scope=scope)
    if access.needs_key and not access.matching_key(bearer_key(headers.get("authorization", ""))):
        message = "The token is missing or wrong. Send the header Authorization: Bearer TOKEN."
        return PlainTextResponse(message, 401, {"www-authenticate": "Bearer"})
    if access.needs_key and scope["path"] == _METRICS:
        return None  # A scraper names a replica by its address, so its token is enough.
    if not access.allows_host(headers.get("host", "")):
        return PlainTextResponse("That Host is not allowed. Add it to [mcp] allowed_hosts.", 421)
    if not access.allows_origin(headers.get("origin")):
        message = "That Origin is not allowed. Add it to [mcp] allowed_origins."
        return PlainTextResponse(message, 403)
    return None
