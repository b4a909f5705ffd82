"""Keeping a jar's cookies across requests, within the bounds that browsers set."""

from http.cookiejar import CookieJar

import httpx

_AS_BYTES = "latin-1"  # A cookie goes back byte for byte, whatever its encoding.
_MAX_COOKIE_BYTES = 4096
_MAX_COOKIES_OF_A_REPLY = 180


def add_cookies(request: httpx.Request, jar: CookieJar) -> None:
    """Give the request the jar's cookies, after any that it has of its own."""
    if not len(jar):
        return
    request.headers.encoding = _AS_BYTES
    own = request.headers.pop("cookie", None)  # A jar adds nothing to a request that has some.
    httpx.Cookies(jar).set_cookie_header(request)
    if own:
        request.headers["cookie"] = "; ".join([own, *request.headers.get_list("cookie")])


def keep_cookies(request: httpx.Request, reply: httpx.Response, jar: CookieJar) -> None:
    """Put the cookies that the reply sets into the jar."""
    offered = [
        (name, value)
        for name, value in reply.headers.raw
        if name.lower() == b"set-cookie" and len(value) <= _MAX_COOKIE_BYTES
    ]
    if offered:
        bounded = httpx.Response(200, headers=offered[:_MAX_COOKIES_OF_A_REPLY], request=request)
        bounded.headers.encoding = _AS_BYTES
        httpx.Cookies(jar).extract_cookies(bounded)
