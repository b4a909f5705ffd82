"""Replicas on one real server, and what they do when it fails them."""

import asyncio
import json
import pickle
import sys

import pytest

from tests.support.servers import eventually
from webseam.web._store import _valkey, open_store

needs_server = pytest.mark.valkey


@pytest.fixture
def server(valkey_server):
    return valkey_server


@pytest.fixture
def replicas(server, monkeypatch):
    monkeypatch.setattr(_valkey, "_RETRY_SECONDS", 0.05)
    stores = open_store(server.url), open_store(server.url)
    yield stores
    for store in stores:
        asyncio.run(store.aclose())


@needs_server
async def test_replicas_share_versioned_json_that_expires(server, replicas):
    one, other = replicas
    await one.put("page:a", {"title": "Tides"}, 60)
    assert await other.get("page:a") == {"title": "Tides"}
    assert [await store.count("rate:a", 60) for store in (one, other, one)] == [1, 2, 3]
    client = server.client()
    stored = json.loads(client.get("webseam:value:page:a"))
    assert stored == {"version": 1, "value": {"title": "Tides"}}
    assert 0 < client.ttl("webseam:value:page:a") <= 60


@needs_server
@pytest.mark.parametrize(("fail", "mend"), [("stop", "start"), ("freeze", "thaw")])
def test_an_outage_costs_one_warning_and_ends_by_itself(server, replicas, caplog, fail, mend):
    one, other = replicas

    async def during_the_outage():
        await asyncio.gather(*(one.put(f"turn:{n}", n, 600) for n in range(50)))
        return await one.get("turn:7"), await one.count("rate:a", 600)

    async def is_shared():
        await one.put("page:a", "shared", 600)
        return await other.get("page:a") == "shared"

    asyncio.run(one.count("rate:a", 600))
    getattr(server, fail)()
    assert asyncio.run(during_the_outage()) == (7, 2)
    (warning,) = caplog.messages
    assert f"127.0.0.1:{server.port}" in warning
    assert server.password not in warning
    getattr(server, mend)()
    assert eventually(lambda: asyncio.run(is_shared()), 30)
    assert asyncio.run(one.get("turn:49")) == 49


@needs_server
async def test_garbage_is_absent_and_costs_one_warning(server, replicas, caplog):
    store, other = replicas
    client = server.client()
    for garbage in (b"\xff\x00", b"7", b"{}", b"[" * 100_000, pickle.dumps({"version": 1})):
        client.set("webseam:value:page:a", garbage)
        assert await store.get("page:a") is None
    client.lpush("webseam:value:page:b", "a list")
    client.set("webseam:window:rate:a", "many")
    assert await store.get("page:b") is None
    assert [await store.count("rate:a", 60) for _ in range(2)] == [1, 2]
    assert len(caplog.messages) == 1
    await store.put("page:b", "mended", 60)
    assert await other.get("page:b") == "mended"


@needs_server
async def test_an_entry_of_another_version_is_absent(server, replicas, caplog):
    server.client().set("webseam:value:page:a", '{"version": 2, "value": "newer"}')
    assert await replicas[0].get("page:a") is None
    assert not caplog.messages


@needs_server
async def test_memory_keeps_what_a_full_server_refuses(server, replicas):
    server.client().config_set("maxmemory", 1)
    await replicas[0].put("turn:a", "waiting", 60)
    assert [await store.get("turn:a") for store in replicas] == ["waiting", None]


@needs_server
async def test_a_wrong_password_is_reported_and_not_shown(server, caplog):
    store = open_store(server.url.replace(server.password, "guess%2Fwork"))
    assert await store.count("rate:a", 60) == 1
    assert "invalid username-password pair" in caplog.text
    assert "guess" not in caplog.text


BAD_URLS = {
    "no scheme":           "secret@127.0.0.1:6379",
    "another scheme":      "http://:secret@127.0.0.1",
    "a slash in password": "valkey://user:12/secret@127.0.0.1",
    "a bad port":          "valkey://127.0.0.1:secret",
    "an unknown option":   "valkey://:secret@127.0.0.1?colour=red",
}  # fmt: skip


@pytest.mark.parametrize("url", BAD_URLS.values(), ids=list(BAD_URLS))
def test_a_bad_url_is_refused_without_being_quoted(fails, url):
    with fails("WEB_INVALID_SETTINGS", "store_url") as caught:
        open_store(url)
    assert "secret" not in caught.value.message


def test_without_the_client_the_error_names_the_extra(fails, monkeypatch):
    monkeypatch.setitem(sys.modules, "valkey", None)
    monkeypatch.delitem(sys.modules, _valkey.__name__)
    with fails("WEB_INVALID_SETTINGS", "[valkey]"):
        open_store("valkey://127.0.0.1")
