"""Lets the tools that patch httpx's own transport see ours: tracers, and respx.

They are given each request, and what they pass on is still sent by us, under the address guard.
"""

import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, cast

import httpx

Send = Callable[[httpx.Request], Awaitable[httpx.Response]]


async def send_through_patches(request: httpx.Request, send: Send) -> httpx.Response:
    """The reply of `send`, or of a mock, by way of any wrapper on httpx's own transport."""
    if not hasattr(httpx.AsyncHTTPTransport.handle_async_request, "__wrapped__"):
        return await _mock_or_send(request, send)

    async def send_as_its_pool(_: object) -> SimpleNamespace:
        reply = await _mock_or_send(request, send)
        return SimpleNamespace(
            status=reply.status_code,
            headers=reply.headers.raw,
            stream=reply.stream,
            extensions=reply.extensions,
        )

    stock = object.__new__(httpx.AsyncHTTPTransport)
    stock._pool = cast(Any, SimpleNamespace(handle_async_request=send_as_its_pool))
    return await stock.handle_async_request(request)


async def _mock_or_send(request: httpx.Request, send: Send) -> httpx.Response:
    mocks = sys.modules.get("respx.mocks")
    if mocks and mocks.HTTPCoreMocker.routers:
        with suppress(mocks.PassThrough):
            reply: httpx.Response = await mocks.HTTPCoreMocker.async_handler(request)
            return reply
    return await send(request)
