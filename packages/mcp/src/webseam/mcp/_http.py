"""Streamable HTTP, and who may use it."""

import hmac
import ipaddress
from collections.abc import Iterable
from typing import Any

import attrs
from attrs.validators import ge, le
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from webseam.web import SettingsError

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


def http_app(server: Server[Any], settings: McpSettings) -> ASGIApp:
    if not settings.is_local and not settings.token:
        raise SettingsError(
            f"Listening on {settings.host} would let anyone search and fetch through this machine. "
            "Set WEBSEAM_MCP_TOKEN to a secret that clients must send as a bearer token, or use "
            "127.0.0.1."
        )
    hosts = (*_LOOPBACK_NAMES, settings.url_host, *settings.allowed_hosts)
    local = (f"{scheme}://{name}" for scheme in ("http", "https") for name in _LOOPBACK_NAMES)
    security = TransportSecuritySettings(
        allowed_hosts=_on_any_port(hosts),
        allowed_origins=_on_any_port(local)
        + [each.rstrip("/") for each in settings.allowed_origins],
        # A wildcard address has no name to compare with. There the token defeats DNS rebinding.
        validate_host=settings.host not in ("0.0.0.0", "::") or bool(settings.allowed_hosts),
    )
    app = server.streamable_http_app(transport_security=security)
    return _with_token(app, settings.token) if settings.token else app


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
        await (app if scope["type"] == "lifespan" or admits(scope) else refusal)(
            scope, receive, send
        )

    return guarded
