"""A request as it is described, and as it goes on the wire."""

import base64
import functools
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from urllib.parse import unquote_to_bytes

import attrs
import httpx
from ada_url import URL

from .._errors import WebError

Header = tuple[bytes, bytes]

_USER_AGENT = f"webseam/{version('webseam-web')}"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_CREDENTIALS = re.compile(r"^(\w*:?//)?[^/]*@")


@attrs.frozen
class HttpCall:
    """A request, described. Its repr leaves out whatever could hold a key.

    A GET, and any call that is `repeatable`, is sent once more if a kept connection fails it.
    """

    method: str
    url: str = attrs.field(repr=False)
    params: Mapping[str, str | int] | None = attrs.field(default=None, kw_only=True, repr=False)
    json: object = attrs.field(default=None, kw_only=True, repr=False)
    content: bytes | None = attrs.field(default=None, kw_only=True, repr=False)
    headers: Mapping[str, str] = attrs.field(factory=dict, kw_only=True, repr=False)
    repeatable: bool = attrs.field(default=False, kw_only=True, repr=False)


@attrs.frozen(cache_hash=True)
class Origin:
    scheme: str
    host: str
    """A name or an address, without brackets."""
    port: int

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def name(self) -> str:
        """As in a URL, where the scheme's usual port is left out."""
        return self.authority.removesuffix(f":{_DEFAULT_PORTS[self.scheme]}")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.name}"


@attrs.frozen
class Target:
    origin: Origin
    path: str = attrs.field(repr=False)
    """With the query."""
    authorization: str | None = attrs.field(repr=False)
    """The URL's user name and password, as the value of a header."""


@attrs.frozen(repr=False)
class Request:
    method: str
    target: Target
    headers: list[Header]
    body: bytes
    repeatable: bool


def http_url(written: str) -> str:
    """An attrs converter for `base_url`: checks it and drops a final slash. Empty stays empty."""
    written = written.strip().rstrip("/")
    if written:
        parse_target(written)
    return written


def page_url(written: str) -> str:
    """The URL as a browser reads it. Only HTTP(S) without credentials passes."""
    try:
        url = URL(written.strip())
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        shown = _CREDENTIALS.sub(r"\1", written.strip())[:300]
        raise WebError(
            f"{shown!r} is not an HTTP(S) URL. Give one that starts with https://.",
            "WEB_INVALID_URL",
        )
    if url.username or url.password:
        raise WebError(
            f"The URL for {url.host} holds a user name or password. Remove the credentials.",
            "WEB_BLOCKED_URL",
        )
    return url.href


@functools.lru_cache(maxsize=64)
def parse_target(written: str) -> Target:
    with suppress(ValueError):
        url = URL(written)
        if (scheme := url.protocol.removesuffix(":")) in _DEFAULT_PORTS:
            port = int(url.port or _DEFAULT_PORTS[scheme])
            origin = Origin(scheme, url.hostname.strip("[]"), port)
            return Target(origin, url.pathname + url.search, _basic_authorization(url))
    raise ValueError("expected a URL that starts with https:// or http://")


def _basic_authorization(url: URL) -> str | None:
    if not url.username and not url.password:
        return None
    return "Basic " + base64.b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()


def prepare(call: HttpCall) -> Request:
    method = call.method.upper()
    body = (call.content or b"") if call.json is None else json.dumps(call.json).encode()
    try:
        target = _with_params(parse_target(call.url), call.params)
    except ValueError:
        raise WebError(
            "The request could not be sent, because its URL is not a valid HTTP(S) address.",
            "WEB_INVALID_URL",
        ) from None

    headers = {"host": target.origin.name, "user-agent": _USER_AGENT, "accept-encoding": "gzip"}
    if call.json is not None:
        headers["content-type"] = "application/json"
    if target.authorization:
        headers["authorization"] = target.authorization
    headers |= {name.lower(): value.strip() for name, value in call.headers.items()}
    if body or method in ("POST", "PUT", "PATCH"):
        headers["content-length"] = str(len(body))
    lines = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
    return Request(method, target, lines, body, call.repeatable or method == "GET")


def _with_params(target: Target, params: Mapping[str, str | int] | None) -> Target:
    if not params:
        return target
    path, _, query = target.path.partition("?")
    return attrs.evolve(target, path=f"{path}?{httpx.QueryParams(query).merge(params)}")
