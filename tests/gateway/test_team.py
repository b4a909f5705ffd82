"""Running it for a team: named keys, limits, metrics, load, and replicas that share a store."""

import asyncio
import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.gateway.clients import CLIENTS, FAILURES, Chat, Messages
from tests.gateway.upstream import Say, chunk, refuse, search
from webseam.gateway import _limits
from webseam.gateway._http import intake
from webseam.gateway._protocols.reply import Reply

CHAT = "/v1/chat/completions"
HI = {"model": "chat-native", "messages": [{"role": "user", "content": "Hi"}]}
MIXED_TURN = Say("So.", [search("tides"), ("shell", {"cmd": "ls"})], "Hm.")


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    monkeypatch.setenv("ANN_KEY", "sk-ann-secret")
    monkeypatch.setenv("BOB_KEY", "sk-bob-secret")


def keys(**limits):
    """Only Ann has limits."""
    ann, bob = ({"name": name, "key_env": f"{name.upper()}_KEY"} for name in ("ann", "bob"))
    return {"keys": [ann | limits, bob]}


def client_of(name, url, http, kind=Chat):
    return kind(url, http, "chat-native", key=f"sk-{name}-secret")


async def test_only_a_listed_key_is_admitted_and_none_goes_upstream(gateway, http, upstream):
    url = await gateway(keys() | {"host": "0.0.0.0"}, forward_headers=["x-copy"])
    both = {"x-api-key": "sk-bob-secret", "x-copy": "sk-bob-secret"}
    await client_of("ann", url, http).ask("Hi", extra_headers=both)
    with pytest.raises(FAILURES, match="missing or wrong"):
        await client_of("eve", url, http).ask("Hi")
    assert ["secret" in str(seen.headers) for seen in upstream.seen] == [False]


@pytest.mark.parametrize("kind", CLIENTS)
async def test_past_its_requests_a_key_gets_429(kind, gateway, http, upstream):
    url = await gateway(keys(requests_per_minute=1))
    await client_of("ann", url, http, kind).ask("Hi")
    with pytest.raises(FAILURES) as caught:
        await client_of("ann", url, http, kind).ask("Hi")
    await client_of("bob", url, http, kind).ask("Hi")
    response = caught.value.response
    assert (response.status_code, response.json()["error"]["type"]) == (429, "rate_limit_error")
    assert 1 <= int(response.headers["retry-after"]) <= 60 and len(upstream.seen) == 2


async def test_a_window_ends(gateway, http, monkeypatch):
    monkeypatch.setattr(_limits, "MINUTE_SECONDS", 0.01)
    ann = client_of("ann", await gateway(keys(requests_per_minute=1)), http)
    for _ in range(2):
        assert (await ann.ask("Hi")).text == "Hello."
        await asyncio.sleep(0.02)


async def test_past_its_searches_the_model_is_told(gateway, http, upstream, web):
    upstream.play(Say(calls=[search("a"), search("b")]), Say("Done."))
    ann = client_of("ann", await gateway(keys(searches_per_day=1)), http, Messages)
    assert (await ann.ask("Hi")).searches == [True, False]
    assert web.queries == ["a"] and "WEB_SEARCH_LIMIT" in upstream.prompt()


async def test_a_waiting_turn_is_not_for_another_key(gateway, http, upstream):
    upstream.play(MIXED_TURN, Say("Done."))
    client = client_of("ann", url := await gateway(keys()), http)
    await client.ask("Hi")
    client.connect(url, http, "sk-bob-secret")
    await client.report("a.txt")
    assert "Fact about" not in upstream.prompt()


async def test_the_log_and_the_metrics_tell_who_used_what(gateway, http, upstream, caplog):
    caplog.set_level(logging.INFO, "webseam.gateway")
    no_tools = refuse(400, "It does not support tools")
    upstream.play(refuse(503, "Busy."), Say(calls=[search("a")]), no_tools, Say("Done."))
    url = await gateway(keys(), models=["c*"])
    await Chat(url, http, "chosen-by-a-client", key="sk-ann-secret").ask("Hi")
    await http.get(f"{url}/chosen-by-a-client")
    assert (await http.get(f"{url}/metrics")).status_code == 401
    text = (await http.get(f"{url}/metrics", headers={"x-api-key": "sk-bob-secret"})).text
    samples = {
        (sample.name.removeprefix("webseam_gateway_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("requests_total", "ann", CHAT, "c*", "200"): 1,
        ("requests_total", "", "other", "", "404"): 1,
        ("rounds_total", "c*"): 2,
        ("tokens_total", "ann", "input", "c*"): 20,
        ("retries_total", "c*"): 1,
        ("repairs_total", "text_mode", "c*"): 1,
        ("time_to_first_token_seconds_count", "c*"): 1,
        ("open_requests",): 0,
    }
    assert {name: samples.get(name) for name in expected} == expected
    assert "webseam_searches_total" in text and "chosen" not in text and "secret" not in text
    assert "key=ann" in caplog.text and "secret" not in caplog.text
    assert "input_tokens=20 output_tokens=10 retries=1 repairs=text_mode" in caplog.text


@pytest.fixture
async def replicas(gateway, valkey_server):
    table = keys(requests_per_minute=3, searches_per_day=1)
    return [await gateway(table, valkey_server.url) for _ in range(2)]


async def start_a_mixed_turn(replicas, http, upstream):
    upstream.play(MIXED_TURN, Say("Done."))
    ann = client_of("ann", replicas[0], http)
    await ann.ask("Hi")
    ann.connect(replicas[1], http, "sk-ann-secret")
    return ann


@pytest.mark.valkey
async def test_replicas_share_waiting_turns_and_limits(
    replicas, valkey_server, http, upstream, web
):
    ann = await start_a_mixed_turn(replicas, http, upstream)
    await ann.report("a.txt")
    assert "Fact about tides." in upstream.prompt() and "Hm." in upstream.prompt()

    upstream.play(Say(calls=[search("moon")]), Say("Done."))
    await ann.ask("More")
    assert web.queries == ["tides"]
    with pytest.raises(FAILURES, match="3 requests a minute"):
        await client_of("ann", replicas[0], http).ask("Hi")

    with valkey_server.client() as store:
        store.config_set("rdbcompression", "no")
        entries = {name: store.dump(name) for name in store.scan_iter()}
        assert "secret" not in str(entries)
        assert all(store.pttl(name) > 0 for name in store.scan_iter("*turn:*"))


@pytest.mark.valkey
async def test_a_long_conversation_costs_the_store_one_round_trip(
    gateway, valkey_server, http, upstream
):
    upstream.play(MIXED_TURN, Say("Done."))
    client = Chat(await gateway(None, valkey_server.url), http, "chat-native")
    for number in range(300):
        call = {"id": f"c{number}", "function": {"name": "shell", "arguments": "{}"}}
        client.history.append({"role": "assistant", "tool_calls": [call]})
        client.history.append({"role": "tool", "tool_call_id": call["id"], "content": "a.txt"})
    await client.ask("Hi")
    with valkey_server.client() as store:
        store.config_resetstat()
        await client.report("a.txt")
        socket_reads = store.info("stats")["total_reads_processed"]
    assert socket_reads < 20 and "Fact about tides." in upstream.prompt()


SPOILED = {
    "not JSON": b"\x80",
    "another shape": [1],
    "a later version": {"version": 2, "messages": [{"parts": []}]},
    "a bad part": {"version": 1, "messages": [{"parts": [{"type": "call", "id": 7}]}]},
    "the server is gone": None,
}


@pytest.mark.valkey
@pytest.mark.parametrize("value", SPOILED.values(), ids=list(SPOILED))
async def test_a_spoiled_store_costs_only_the_findings(
    value, replicas, valkey_server, http, upstream
):
    ann = await start_a_mixed_turn(replicas, http, upstream)
    with valkey_server.client() as store:
        (name,) = store.scan_iter("*turn:*")
        entry = value if isinstance(value, bytes) else json.dumps({"version": 1, "value": value})
        store.set(name, entry)
    if value is None:
        valkey_server.stop()
    assert (await ann.report("a.txt")).text == "Done." and "Fact about" not in upstream.prompt()


async def connection_to(url):
    return await asyncio.open_connection("127.0.0.1", url.rpartition(":")[2])


def head(size):
    return f"POST {CHAT} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {size}\r\n\r\n".encode()


async def until_status(status, ask):
    while (response := await ask()).status_code != status:
        await asyncio.sleep(0.01)
    return response


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_HELD_BYTES", 300_000), ("MAX_OPEN_REQUESTS", 1)]
)
async def test_an_overloaded_gateway_refuses_at_once_and_recovers(
    limit, value, gateway, http, monkeypatch
):
    monkeypatch.setattr(intake, limit, value)
    url = await gateway()
    _, unfinished = await connection_to(url)
    unfinished.write(head(400_000) + b" " * 399_000)
    while "open_requests 1" not in (await http.get(f"{url}/metrics")).text:
        await asyncio.sleep(0.01)

    def large():
        return http.post(url + CHAT, content=json.dumps(HI) + " " * 300_000)

    assert (await until_status(503, large)).headers["retry-after"] == "2"
    small = await http.post(url + CHAT, json=HI)
    assert small.status_code == (200 if limit == "MAX_HELD_BYTES" else 503)
    unfinished.close()
    await until_status(200, large)


async def test_a_client_that_stops_reading_pauses_the_upstream_and_loses_nothing(
    gateway, upstream, monkeypatch
):
    piece, held, sent = "x" * 60_000, [], 0
    paused = asyncio.Event()
    take = Reply.take
    monkeypatch.setattr(Reply, "take", lambda reply: held.append(take(reply)) or held[-1])

    async def endless(exchange):
        nonlocal sent
        exchange.start()
        while not paused.is_set():
            exchange.event(chunk(content=piece))
            sent += 1
            try:
                await asyncio.wait_for(exchange.writer.drain(), 0.3)
            except TimeoutError:
                paused.set()
        exchange.event(chunk("stop"))
        exchange.end()

    upstream.play(endless)
    reader, writer = await connection_to(await gateway())
    body = json.dumps(HI | {"stream": True}).encode()
    writer.write(head(len(body)).replace(b"host:", b"connection: close\r\nhost:") + body)
    await paused.wait()
    received = await reader.read()
    writer.close()
    assert received.count(piece.encode()) == sent and b"[DONE]" in received
    assert max(map(len, held)) < 1_000_000
