"""`HttpClient`: one request and one reply, with nothing followed, retried or remembered."""

import asyncio
import base64
import functools
import json
import os
import re
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from http.cookiejar import CookieJar
from importlib.metadata import version
from typing import Self

import attrs
import httpcore
import httpx
from ada_url import URL

from .._errors import SettingsError, WebError
from ._failures import translated
from ._network import Guard, resolve
from ._pool import Connection, Pool
from ._proxy import Proxy, credentials, proxy_for, read_proxies
from ._response import HttpResponse

_USER_AGENT = f"webseam/{version('webseam-web')}"
_AS_BYTES = "latin-1"  # A cookie goes back byte for byte, whatever its encoding.
_LOOKUP_SECONDS_BEHIND_PROXY = 2
_NEVER_PUBLIC = re.compile(r"([^.]+|.+\.(internal|local|localdomain|lan|home\.arpa))\.?")


@attrs.frozen
class HttpCall:
    """A request, described. Its repr leaves out whatever could hold a key."""

    method: str
    url: str = attrs.field(repr=False)
    params: Mapping[str, str | int] | None = attrs.field(default=None, kw_only=True, repr=False)
    json: object = attrs.field(default=None, kw_only=True, repr=False)
    content: bytes | None = attrs.field(default=None, kw_only=True, repr=False)
    headers: Mapping[str, str] = attrs.field(factory=dict, kw_only=True, repr=False)


def http_url(written: str) -> str:
    """An attrs converter for `base_url`: checks it and drops a final slash. Empty stays empty."""
    written = written.strip().rstrip("/")
    if written:
        _parse(written)
    return written


def _parse(written: str) -> URL:
    with suppress(ValueError):
        if (url := URL(written)).protocol in ("http:", "https:"):
            return url
    raise ValueError("expected a URL that starts with https:// or http://")


class HttpClient:
    """Sends `HttpCall`s over kept connections, and survives any number of cancellations.

    It obeys the proxy variables and `SSL_CERT_FILE`. It has no timeout: wrap the whole exchange in
    `asyncio.timeout`. `guard(host, address)` sees every address that a host resolves to, before
    any is used, and raises to forbid the request.
    """

    def __init__(self, *, max_connections: int = 100, guard: Guard | None = None) -> None:
        self._max_connections = max_connections
        self._guard = guard
        self._pool: Pool | None = None

    @asynccontextmanager
    async def open(
        self, call: HttpCall, *, cookies: CookieJar | None = None
    ) -> AsyncIterator[HttpResponse]:
        """Send the call and yield the reply once its headers are in. Failures are `WebError`s."""
        request = _prepare(call)
        if cookies is not None:
            request.headers.encoding = _AS_BYTES
            httpx.Cookies(cookies).set_cookie_header(request)
        scheme, host = request.url.scheme, request.url.raw_host.decode()
        port = request.url.port or (443 if scheme == "https" else 80)
        proxy = proxy_for(self._proxies, scheme, host, port)
        peer = request.headers["host"] + (f" (through the proxy {proxy.origin})" if proxy else "")
        if proxy and self._guard:
            await _guard_behind_proxy(host, self._guard)
        create = functools.partial(self._connection, scheme, proxy)
        async with self._current_pool().lease((scheme, host, port), create) as connection:
            with translated(peer):
                reply = await connection.send(_for_httpcore(request))
            try:
                headers = httpx.Headers(reply.headers)
                if cookies is not None:
                    seen = httpx.Response(reply.status, headers=headers, request=request)
                    seen.headers.encoding = _AS_BYTES
                    httpx.Cookies(cookies).extract_cookies(seen)
                response = HttpResponse(reply.status, headers, reply.aiter_stream(), peer)
                # Left open, the body's generator would hold megabytes until the next collection.
                async with aclosing(response._chunks):
                    yield response
                connection.finished = response._complete
            finally:
                await reply.aclose()

    async def aclose(self) -> None:
        """Close the idle connections, and the busy ones as they finish."""
        pool, self._pool = self._pool, None
        if pool and pool.loop is asyncio.get_running_loop():
            pool.close()
            await asyncio.sleep(0)  # asyncio closes a socket on its next turn.

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @functools.cached_property
    def _proxies(self) -> Mapping[str, str]:
        return read_proxies()

    def _current_pool(self) -> Pool:
        # A client may outlive one `asyncio.run`, but its connections cannot.
        if self._pool is None or self._pool.loop is not asyncio.get_running_loop():
            self._pool = Pool(self._max_connections)
        return self._pool

    def _connection(self, scheme: str, proxy: Proxy | None) -> Connection:
        secure = scheme == "https" or (proxy and proxy.origin.startswith("https:"))
        trusted = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        return Connection(self._guard, proxy, _tls_context(*trusted) if secure else None)


def _prepare(call: HttpCall) -> httpx.Request:
    content = call.content if call.json is None else json.dumps(call.json).encode()
    try:
        url = _parse(call.url)
        headers = httpx.Headers(
            {"host": url.host, "user-agent": _USER_AGENT, "accept-encoding": "gzip"}
        )
        if call.json is not None:
            headers["content-type"] = "application/json"
        if auth := credentials(url):
            headers["authorization"] = "Basic " + base64.b64encode(b":".join(auth)).decode()
        headers.update(httpx.Headers({k: v.strip() for k, v in call.headers.items()}, "utf-8"))
        target = httpx.URL(url.href)
        if call.params:
            target = target.copy_merge_params(call.params)
        return httpx.Request(call.method, target, headers=headers, content=content)
    except (ValueError, httpx.InvalidURL):
        raise WebError(
            "The request could not be sent, because its URL is not a valid HTTP(S) address.",
            "WEB_INVALID_URL",
        ) from None


def _for_httpcore(request: httpx.Request) -> httpcore.Request:
    url = request.url
    target = httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )
    return httpcore.Request(
        request.method, target, headers=request.headers.raw, content=request.content
    )


async def _guard_behind_proxy(host: str, guard: Guard) -> None:
    """Judge what this machine can learn of a name that the proxy will resolve for itself."""
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS_BEHIND_PROXY):
            addresses = await resolve(host)
    except (OSError, UnicodeError):
        # Often only the proxy can resolve outside names. But some names are never outside.
        addresses = ["0.0.0.0"] if _NEVER_PUBLIC.fullmatch(host) else []
    for address in addresses:
        guard(host, address)


@functools.cache
def _tls_context(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Loading the authorities takes some 20 ms, so it is done once for each choice of them."""
    try:
        return httpx.create_ssl_context()
    except OSError:
        raise SettingsError(
            f"No certificates could be read from {file or folder}. Point SSL_CERT_FILE at a PEM "
            "file, or unset it."
        ) from None
