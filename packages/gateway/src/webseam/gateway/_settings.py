"""The `[gateway]` table and its routes."""

import re
from typing import Any, Literal
from urllib.parse import urlsplit

import attrs
from attrs.validators import ge, gt, le, min_len

from webseam.web.http import http_url

from ._json import dumps

ToolMode = Literal["native", "text"]
Inject = Literal["always", "intent", "requested"]

_OUR_FIELDS = ("model", "messages", "stream")
_UNFORWARDABLE = re.compile(
    r"authorization|x-api-key|host|connection|accept-encoding|(content|transfer)-.*"
)


def _base_url(written: str) -> str:
    url = http_url(written)
    if "@" in urlsplit(url).netloc:
        raise ValueError("a key does not belong in the URL; name its variable in api_key_env")
    return url


def _variable_name(_: object, __: object, name: str | None) -> None:
    if name is not None and not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError("expected the name of the variable that holds the key, not the key")


def _extra_body(_: object, __: object, body: dict[str, Any]) -> None:
    if taken := [field for field in _OUR_FIELDS if field in body]:
        raise ValueError(f"the gateway sets {taken[0]} itself")
    if not isinstance(body.get("tools", []), list):
        raise ValueError("tools must be a list")
    dumps(body)  # TOML has dates, which JSON has not.


def _forwardable(_: object, __: object, names: tuple[str, ...]) -> None:
    for name in names:
        if _UNFORWARDABLE.fullmatch(name.lower()):
            raise ValueError(f"the gateway sets the header {name} itself")


@attrs.frozen(kw_only=True)
class Route:
    """Where requests for some model names go. `None` means the `[gateway]` table's value."""

    base_url: str = attrs.field(converter=_base_url, validator=min_len(1), repr=False)
    models: tuple[str, ...] = attrs.field(default=("*",), validator=min_len(1))
    upstream_model: str | None = None
    protocol: Literal["chat", "messages"] = "chat"
    api_key_env: str | None = attrs.field(default=None, validator=_variable_name, repr=False)
    tool_mode: ToolMode | None = None
    inject: Inject | None = None
    search_provider: str | None = None
    fetch: bool | None = None
    force_web_search: bool = False
    extra_body: dict[str, Any] = attrs.field(factory=dict, validator=_extra_body, repr=False)
    forward_headers: tuple[str, ...] = attrs.field(default=(), validator=_forwardable)
    max_rounds: int | None = attrs.field(
        default=None, validator=attrs.validators.optional([ge(1), le(100)])
    )


@attrs.frozen(kw_only=True)
class GatewaySettings:
    host: str = attrs.field(default="127.0.0.1", validator=min_len(1))
    port: int = attrs.field(default=8080, validator=[ge(0), le(65_535)])
    client_key: str = attrs.field(default="", repr=False)
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    upstream: str = attrs.field(default="", converter=_base_url, repr=False)
    routes: tuple[Route, ...] = ()
    tool_mode: ToolMode = "native"
    inject: Inject = "always"
    fetch: bool | None = None
    max_rounds: int = attrs.field(default=5, validator=[ge(1), le(100)])
    max_calls: int = attrs.field(default=8, validator=[ge(1), le(100)])
    timeout: float = attrs.field(default=300, validator=gt(0))
    keep_alive: float = attrs.field(default=2, validator=gt(0))

    def all_routes(self) -> list[Route]:
        """The routes in order of trial, with `upstream` last, and this table's values filled in."""
        routes = [*self.routes, *([Route(base_url=self.upstream)] if self.upstream else [])]
        shared = ("tool_mode", "inject", "fetch", "max_rounds")
        return [
            attrs.evolve(
                route, **{k: getattr(self, k) for k in shared if getattr(route, k) is None}
            )
            for route in routes
        ]
