from contextlib import AsyncExitStack
from functools import cache

import pytest

from tests.gateway.running import in_process, new_client
from tests.gateway.upstream import Upstream, Web
from webseam.gateway._upstream import retry
from webseam.web import Settings
from webseam.web._providers import plugins

_offers_of = cache(plugins.offers_of)


@pytest.fixture(autouse=True)
def _quick_start(shared_workers, monkeypatch):
    """Spare each gateway a process of its own, and the calling of each plugin's hooks."""
    monkeypatch.setattr(plugins, "offers_of", _offers_of)


@pytest.fixture(autouse=True)
def _no_pause_before_a_retry(monkeypatch):
    monkeypatch.setattr(retry, "PAUSES", (0,) * len(retry.PAUSES))


@pytest.fixture
async def upstream():
    async with Upstream() as server:
        yield server


@pytest.fixture
async def web():
    async with Web() as server:
        yield server


@pytest.fixture
async def http():
    async with new_client() as client:
        yield client


@pytest.fixture
async def gateway(upstream, web):
    """Start a gateway, and return its address. Keywords are settings of its routes.

    The model's name picks the upstream protocol and tool mode, as in `messages-text`.
    """

    async def start(table=None, store_url=None, **route):
        routes = [
            {"base_url": f"{upstream.url}/v1", "models": [f"{protocol}-{mode}"]}
            | {"protocol": protocol, "tool_mode": mode}
            | route
            for protocol in ("chat", "messages")
            for mode in ("native", "text")
        ]
        settings = Settings.load(
            gateway={"routes": routes, **(table or {})},
            tavily={"base_url": web.url},
            local={"allow_private": True},
            **({"store_url": store_url} if store_url else {}),
        )
        return await stack.enter_async_context(in_process(settings))

    async with AsyncExitStack() as stack:
        yield start


@pytest.fixture
def connect(gateway, http):
    async def connect(kind, model="chat-native", *, streamed=False, table=None, **route):
        return kind(await gateway(table, **route), http, model, streamed=streamed)

    return connect


@pytest.fixture
def post(gateway, http):
    """Send one request with no SDK."""

    async def post(path, body, *, headers=None, table=None, **route):
        url = await gateway(table, **route)
        return await http.post(url + path, json={"model": "chat-native"} | body, headers=headers)

    return post
