"""A request as a provider describes it, and the `httpx.Request` that it becomes."""

import functools
import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import attrs
import httpx

from .._errors import WebError
from ._transport.transport import LENIENT, REPEATABLE
from ._urls import parse_target

_USER_AGENT = f"webseam/{version('webseam-web')}"


@attrs.frozen
class HttpCall:
    """A request, described. Its repr leaves out whatever could hold a key.

    A GET, and any call that is `repeatable`, is sent once more if a kept connection fails it.
    """

    method: str
    url: str = attrs.field(repr=False)
    params: Mapping[str, str | int] | None = attrs.field(default=None, kw_only=True, repr=False)
    json: Any = attrs.field(default=None, kw_only=True, repr=False)
    content: bytes | None = attrs.field(default=None, kw_only=True, repr=False)
    headers: Mapping[str, str] = attrs.field(factory=dict, kw_only=True, repr=False)
    repeatable: bool = attrs.field(default=False, kw_only=True, repr=False)


def as_request(call: HttpCall, lenient: bool) -> httpx.Request:
    """The call's request. A login in its URL moves to a header, where no trace will record it."""
    try:
        target = parse_target(call.url)
        url = _httpx_url(f"{target.origin}{target.path}")
        if call.params:
            url = url.copy_merge_params(call.params)
    except (ValueError, httpx.InvalidURL):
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
    body = (call.content or b"") if call.json is None else json.dumps(call.json).encode()
    if body or call.method.upper() in ("POST", "PUT", "PATCH"):
        headers["content-length"] = str(len(body))
    request = httpx.Request(
        call.method,
        url,
        headers=[(name.encode(), text.encode(errors="replace")) for name, text in headers.items()],
        stream=httpx.ByteStream(body),
        extensions={LENIENT: lenient, REPEATABLE: call.repeatable},
    )
    request.read()  # So that a wrapper finds `request.content`.
    return request


_httpx_url = functools.lru_cache(maxsize=64)(httpx.URL)  # Most calls go where others went.
