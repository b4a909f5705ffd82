"""Streamable HTTP, and who may use it."""

import hmac
import ipaddress
import re
from collections.abc import Iterable

import attrs
from attrs.validators import ge, le
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from webseam.tools import WebTools
from webseam.web import SettingsError
from webseam.web._runtime.metrics import render

from ._metrics import Metrics
from ._server import measured_server

_HEALTH = "/healthz"  # Open to all: it tells nothing, and a load balancer's probe has no token.
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


@attrs.frozen(kw_only=True)
class McpSettings:
    """The table `[mcp]`."""

    host: str = "127.0.0.1"
    port: int = attrs.field(default=8000, validator=[ge(0), le(65535)])
    token: str = attrs.field(default="", repr=False)
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()

    @property
    def url_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"


def http_app(tools: WebTools, settings: McpSettings) -> ASGIApp:
    if not settings.is_local and not settings.token:
        raise SettingsError(
            f"Listening on {settings.host} would let anyone search and fetch through this machine. "
            "Set WEBSEAM_MCP_TOKEN to a secret that clients must send as a bearer token, or use "
            "127.0.0.1."
        )
    security = _security(settings)
    metrics = Metrics()

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def scrape(request: Request) -> Response:
        # A scraper names a replica by its address, so with a token the Host is not judged.
        checker = TransportSecurityMiddleware(None if settings.token else security)
        if refusal := await checker.validate_request(request):
            return refusal
        body, content_type = render(metrics.registry)
        return Response(body, media_type=content_type)

    app: ASGIApp = measured_server(tools, metrics).streamable_http_app(
        transport_security=security,
        custom_starlette_routes=[Route(_HEALTH, health), Route("/metrics", scrape)],
    )
    if settings.token:
        app = _with_token(app, settings.token)
    # Outermost, since a browser sends no token with its preflight.
    return CORSMiddleware(
        app,
        allow_origin_regex=_origin_pattern(security.allowed_origins),
        allow_methods=("GET", "POST", "DELETE"),
        allow_headers=("*",),  # The names of the Mcp-Param-* headers are open.
        allow_private_network=True,
        expose_headers=("Mcp-Session-Id", "WWW-Authenticate"),
    )


def _security(settings: McpSettings) -> TransportSecuritySettings:
    hosts = (*_LOOPBACK_NAMES, settings.url_host, *settings.allowed_hosts)
    local = (f"{scheme}://{name}" for scheme in ("http", "https") for name in _LOOPBACK_NAMES)
    named = (origin.rstrip("/") for origin in settings.allowed_origins)
    return TransportSecuritySettings(
        allowed_hosts=_on_any_port(hosts),
        allowed_origins=[*_on_any_port(local), *named],
        # A wildcard address has no name to compare with. There the token defeats DNS rebinding.
        validate_host=settings.host not in ("0.0.0.0", "::") or bool(settings.allowed_hosts),
    )


def _origin_pattern(allowed: Iterable[str]) -> str:
    """Match what the SDK admits: `*` is any port, or any host of a scheme that is not the web's."""

    def pattern(origin: str) -> str:
        if origin.endswith(":*"):
            return re.escape(origin[:-1]) + "[0-9]+"
        if origin.endswith("://*") and origin not in ("http://*", "https://*"):
            return re.escape(origin[:-1]) + ".+"
        return re.escape(origin)

    return "|".join(pattern(origin.lower()) for origin in allowed)


def _on_any_port(names: Iterable[str]) -> list[str]:
    return [form for name in names for form in (name, f"{name}:*")]


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse(
        "The token is missing or wrong. Send the header Authorization: Bearer TOKEN.",
        status_code=401,
        headers={"www-authenticate": "Bearer"},
    )

    def admits(scope: Scope) -> bool:
        scheme, _, sent = Headers(scope=scope).get("authorization", "").partition(" ")
        matches = hmac.compare_digest(sent.strip().encode("latin-1"), token.encode())
        return scheme.lower() == "bearer" and matches

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == _HEALTH
        answer = app if is_open or admits(scope) else refusal
        await answer(scope, receive, send)

    return guarded
