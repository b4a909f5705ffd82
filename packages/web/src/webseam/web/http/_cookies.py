"""Keeping a jar's cookies across requests, within the bounds that browsers set."""

from collections.abc import Sequence
from http.cookiejar import CookieJar

import attrs
import httpx

from ._call import Header, Request

_AS_BYTES = "latin-1"  # A cookie goes back byte for byte, whatever its encoding.
_MAX_COOKIE_BYTES = 4096
_MAX_COOKIES_OF_A_REPLY = 180


def with_cookies(request: Request, jar: CookieJar) -> Request:
    """The request with the jar's cookies, after any that it has of its own."""
    if not len(jar):
        return request
    probe = _for_the_jar(request)
    httpx.Cookies(jar).set_cookie_header(probe)
    if not (kept := probe.headers.get("cookie", "").encode(_AS_BYTES)):
        return request
    headers = dict(request.headers)
    headers[b"cookie"] = b"; ".join(filter(None, (headers.get(b"cookie"), kept)))
    return attrs.evolve(request, headers=list(headers.items()))


def keep_cookies(request: Request, reply_headers: Sequence[Header], jar: CookieJar) -> None:
    offered = [
        (name, value)
        for name, value in reply_headers
        if name == b"set-cookie" and len(value) <= _MAX_COOKIE_BYTES
    ]
    if offered:
        headers = httpx.Headers(offered[:_MAX_COOKIES_OF_A_REPLY])
        reply = httpx.Response(200, headers=headers, request=_for_the_jar(request))
        reply.headers.encoding = _AS_BYTES
        httpx.Cookies(jar).extract_cookies(reply)


def _for_the_jar(request: Request) -> httpx.Request:
    origin, path = request.target.origin, request.target.path.partition("?")[0]
    probe = httpx.Request(
        "GET", f"{origin}{path[:_MAX_COOKIE_BYTES]}", headers={"host": origin.name}
    )
    probe.headers.encoding = _AS_BYTES
    return probe
