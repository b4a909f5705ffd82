"""URLs as a browser reads them, and the origins that they lead to."""

import base64
import functools
import re
from contextlib import suppress
from urllib.parse import unquote_to_bytes

import attrs
from ada_url import URL

from .._errors import WebError
from .._policy.urls import web_url

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080}
_CREDENTIALS = re.compile(r"^(\w*:?//)?[^/]*@")


@attrs.frozen(cache_hash=True)
class Origin:
    """Where a connection leads."""

    scheme: str
    host: str
    """A name or an address, without brackets."""
    port: int

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @functools.cached_property
    def name(self) -> str:
        """The host and port as in a URL, where the scheme's usual port is left out."""
        return self.authority.removesuffix(f":{_DEFAULT_PORTS[self.scheme]}")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.name}"


@attrs.frozen(repr=False)
class Target:
    """A URL in the parts that a request needs."""

    origin: Origin
    path: str
    """The path and the query."""
    login: tuple[bytes, bytes] | None
    """The user name and the password."""

    @property
    def authorization(self) -> str | None:
        return "Basic " + base64.b64encode(b":".join(self.login)).decode() if self.login else None


@functools.lru_cache(maxsize=64)
def parse_target(written: str, schemes: tuple[str, ...] = ("http", "https")) -> Target:
    """The parts of a URL, or a `ValueError` that does not quote it."""
    with suppress(ValueError):
        url = URL(written)
        if (scheme := url.protocol.removesuffix(":")) in schemes and url.hostname:
            port = int(url.port or _DEFAULT_PORTS[scheme])
            origin = Origin(scheme, url.hostname.strip("[]"), port)
            login = unquote_to_bytes(url.username), unquote_to_bytes(url.password)
            return Target(origin, url.pathname + url.search, login if any(login) else None)
    raise ValueError("expected a URL that starts with https:// or http://")


def http_url(written: str) -> str:
    """An attrs converter for `base_url`: checks it and drops a final slash. Empty stays empty."""
    written = written.strip().rstrip("/")
    if written:
        parse_target(written)
    return written


def page_url(written: str) -> str:
    """The URL as a browser reads it. Only HTTP(S) without credentials passes."""
    if (url := web_url(written.strip())) is None:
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
