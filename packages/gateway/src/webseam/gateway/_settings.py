"""The `[gateway]` table, its routes and its client keys."""

import os
import re
from typing import Any, Literal
from urllib.parse import urlsplit

import attrs
from attrs.validators import ge, gt, le, min_len, optional

from webseam.web import SettingsError
from webseam.web.http import http_url

from ._json import dumps

ToolMode = Literal["native", "text"]
Inject = Literal["auto", "always", "intent", "requested"]

MAX_PAGES_READ = 5

_OUR_FIELDS = ("model", "messages", "stream")
_UNFORWARDABLE = re.compile(
    r"authorization|x-api-key|host|connection|accept-encoding|(content|transfer)-.*"
)


def _base_url(written: str) -> str:
    url = http_url(written)
    if "@" in urlsplit(url).netloc:
        raise ValueError("a key does not belong in the URL; name its variable in api_key_env")
    return url


def _variable_name(_: object, __: object, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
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


def _key_name(_: object, __: object, name: str) -> None:
    if not re.fullmatch(r"[\w.@ -]{1,64}", name):
        raise ValueError("expected up to 64 letters, digits, spaces and the signs . @ _ -")


def key_from(variable: str, *, owner: str, otherwise: str) -> str:
    """Read a key from the environment, or raise a `SettingsError` that says what to do."""
    if key := os.environ.get(variable, "").strip():
        return key
    # A name with small letters in it may be a key that was pasted in the wrong place.
    shown = variable if variable.isupper() else "the variable that it names"
    raise SettingsError(f"{owner} needs a key, but {shown} is not set. Set it, or {otherwise}.")


@attrs.frozen(kw_only=True)
class ClientKey:
    """A key that clients may send, and its limits over all replicas. `None` is no limit."""

    name: str = attrs.field(validator=_key_name)
    key_env: str = attrs.field(validator=_variable_name, repr=False)
    requests_per_minute: int | None = attrs.field(default=None, validator=optional(ge(1)))
    searches_per_day: int | None = attrs.field(default=None, validator=optional(ge(0)))


@attrs.frozen(kw_only=True)
class Route:
    """Where requests for some model names go. `None` means the `[gateway]` table's value."""

    base_url: str = attrs.field(converter=_base_url, validator=min_len(1), repr=False)
    models: tuple[str, ...] = attrs.field(default=("*",), validator=min_len(1))
    upstream_model: str | None = None
    protocol: Literal["chat", "messages"] = "chat"
    api_key_env: str | None = attrs.field(
        default=None, validator=optional(_variable_name), repr=False
    )
    tool_mode: ToolMode | None = None
    inject: Inject | None = None
    search_provider: str | None = None
    fetch: bool | None = None
    force_web_search: bool = False
    extra_body: dict[str, Any] = attrs.field(factory=dict, validator=_extra_body, repr=False)
    forward_headers: tuple[str, ...] = attrs.field(default=(), validator=_forwardable)
    forward_any_key: bool = False
    max_rounds: int | None = attrs.field(default=None, validator=optional([ge(1), le(100)]))
    read: int | None = attrs.field(default=None, validator=optional([ge(0), le(MAX_PAGES_READ)]))
    fallback_models: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class GatewaySettings:
    """The `[gateway]` table."""

    host: str = attrs.field(default="127.0.0.1", validator=min_len(1))
    port: int = attrs.field(default=8080, validator=[ge(0), le(65_535)])
    client_key: str = attrs.field(default="", repr=False)
    keys: tuple[ClientKey, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    upstream: str = attrs.field(default="", converter=_base_url, repr=False)
    routes: tuple[Route, ...] = ()
    tool_mode: ToolMode | None = None
    inject: Inject = "auto"
    fetch: bool | None = None
    read: int = attrs.field(default=0, validator=[ge(0), le(MAX_PAGES_READ)])
    max_rounds: int = attrs.field(default=5, validator=[ge(1), le(100)])
    max_calls: int = attrs.field(default=8, validator=[ge(1), le(100)])
    timeout: float = attrs.field(default=300, validator=gt(0))
    keep_alive: float = attrs.field(default=2, validator=gt(0))

    def all_routes(self) -> list[Route]:
        """Return the routes in order of trial, `upstream` last, with this table's defaults."""
        routes = [*self.routes, *([Route(base_url=self.upstream)] if self.upstream else [])]
        return [self._filled_in(route) for route in routes]

    def _filled_in(self, route: Route) -> Route:
        shared = ("tool_mode", "inject", "fetch", "read", "max_rounds")
        unset = {name: getattr(self, name) for name in shared if getattr(route, name) is None}
        return attrs.evolve(route, **unset)
