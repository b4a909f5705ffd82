"""Replicas on one real server, and what they do when it fails them."""

import asyncio
import json
import pickle
import sys
import threading
import time

import pytest

from tests.support.servers import eventually
from tests.support.valkey import ValkeyServer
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
    client.set("webseam:counters:totals", "many")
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
@pytest.mark.parametrize("policy", ["volatile-ttl", "volatile-lru", "volatile-random"])
async def test_counters_outlast_a_flood_of_pages(server, replicas, policy):
    client, (one, other) = server.client(), replicas
    client.config_set("maxmemory", "3mb")
    client.config_set("maxmemory-policy", policy)
    windows = {"rate:minute": 60, "rate:day": 86_400}
    for key, seconds in windows.items():
        await one.count(key, seconds)
    for number in range(200):
        await one.put(f"page:{number}", "x" * 50_000, 900)
    assert client.info()["evicted_keys"] > 100
    assert [await other.count(key, seconds) for key, seconds in windows.items()] == [2, 2]


@needs_server
async def test_a_counter_in_the_first_stored_form_goes_on(server, replicas):
    server.client().set("webseam:count:rate:day", 41, ex=600)
    assert [await store.count("rate:day", 86_400) for store in replicas] == [42, 43]
    assert server.client().get("webseam:count:rate:day") == b"41"  # For replicas not yet upgraded.
    assert server.client().zscore("webseam:counters:ends", "rate:day") / 1000 <= time.time() + 600


@needs_server
async def test_a_counter_that_has_ended_leaves_nothing_behind(server, replicas):
    for number in range(20):
        await replicas[0].count(f"rate:{number}", 0.01)
    await asyncio.sleep(0.02)
    assert await replicas[1].count("rate:0", 60) == 1
    client = server.client()
    assert client.hkeys("webseam:counters:totals") == [b"rate:0"]
    assert client.zrange("webseam:counters:ends", 0, -1) == [b"rate:0"]


@needs_server
async def test_many_values_cost_one_round_trip_and_garbage_spoils_only_its_own(server, replicas):
    (store, _), client = replicas, server.client()
    await store.put("turn:299", "waiting", 60)
    client.set("webseam:value:turn:0", "garbage")
    client.lpush("webseam:value:turn:1", "a list")
    reads_before = client.info()["total_reads_processed"]
    assert await store.get_many(f"turn:{n}" for n in range(300)) == [None] * 299 + ["waiting"]
    assert client.info()["total_reads_processed"] - reads_before < 10


@needs_server
async def test_a_wait_in_our_own_queue_is_no_outage(replicas, monkeypatch, caplog):
    monkeypatch.setattr(_valkey, "_COMMAND_SECONDS", 0.6)
    monkeypatch.setattr(_valkey, "_THREADS", 1)
    server = replicas[0]._server

    def slow(client):
        time.sleep(0.03)
        return client.ping()

    assert all(await asyncio.gather(*(server.run(slow) for _ in range(30))))
    assert not caplog.messages


@needs_server
async def test_a_queue_that_stands_still_is_an_outage(replicas, monkeypatch, caplog):
    monkeypatch.setattr(_valkey, "_COMMAND_SECONDS", 0.1)
    monkeypatch.setattr(_valkey, "_THREADS", 1)
    store, release = replicas[0], threading.Event()
    stuck = asyncio.create_task(store._server.run(lambda _: release.wait(30)))
    while not store._server._queue_moved_at:
        await asyncio.sleep(0.01)
    stuck.cancel()
    assert await store.count("rate:a", 60) == 1
    release.set()
    assert "no answer" in caplog.text


@needs_server
@pytest.mark.parametrize("own_option", [False, True])
@pytest.mark.parametrize("name", ["127.0.0.1", "someone-else.example"])
async def test_only_a_certificate_of_the_right_name_gets_the_password(
    name, own_option, server, authority, tmp_path, monkeypatch
):
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(tmp_path / "store.pem")
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    with ValkeyServer(tmp_path / "store.pem") as secure:
        store = open_store(secure.url + (f"?ssl_ca_certs={authority.file}" if own_option else ""))
        await store.put("page:a", 1, 60)
        assert store.shared == (name == "127.0.0.1")
        await store.aclose()


@needs_server
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("127.0.0.1", "ssl_ca_certs={}&ssl_min_version=772"),
        ("someone-else.example", "ssl_ca_certs={}&ssl_check_hostname=false"),
        ("someone-else.example", "ssl_cert_reqs=none"),
    ],
)
async def test_the_urls_tls_options_hold_whatever_pythons_defaults_are(
    name, options, server, authority, tmp_path, monkeypatch
):
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(tmp_path / "store.pem")
    monkeypatch.delattr("ssl.create_default_context")
    with ValkeyServer(tmp_path / "store.pem") as secure:
        store = open_store(f"{secure.url}?{options.format(authority.file)}")
        await store.put("page:a", 1, 60)
        assert store.shared
        await store.aclose()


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
