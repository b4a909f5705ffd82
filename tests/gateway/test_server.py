"""The gateway as a server: streaming, access, limits, logs and shutdown."""

import asyncio
import json
import logging
import signal
import socket
import sys

import httpx
import pytest

from tests.gateway.clients import CLIENTS, FAILURES, Chat
from tests.gateway.running import as_command, in_process
from tests.gateway.upstream import Say, refuse, search
from webseam.gateway import serve
from webseam.gateway._http import deliver, intake
from webseam.web import Settings, SettingsError

HI = {"messages": [{"role": "user", "content": "Hi"}]}
CHAT = "/v1/chat/completions"
BODIES = {CHAT: HI, "/v1/responses": {"input": "Hi"}, "/v1/messages": HI}
KEEP_ALIVES = {
    CHAT: ": keep-alive",
    "/v1/responses": "response.in_progress",
    "/v1/messages": "ping",
}


def streaming(http, url, path, model="chat-native"):
    return http.stream("POST", url + path, json=BODIES[path] | {"model": model, "stream": True})


async def until(lines, text):
    async for line in lines:
        if text in line:
            return
    pytest.fail(f"The stream ended without {text!r}.")


def waiting_for(event):
    async def wait(_):
        await event.wait()
        event.clear()

    return wait


@pytest.mark.parametrize("model", ["chat-native", "messages-text"])
@pytest.mark.parametrize("path", BODIES)
async def test_every_round_streams_with_keep_alives_between(
    path, model, gateway, http, upstream, web
):
    go_on = asyncio.Event()
    web.pause = wait = waiting_for(go_on)
    upstream.play(Say("One.", [search("a")], then=wait), Say("Two.", then=wait))
    async with streaming(http, await gateway({"keep_alive": 0.01}), path, model) as response:
        lines = response.aiter_lines()
        await until(lines, "One.")
        go_on.set()
        while not web.queries:
            await until(lines, KEEP_ALIVES[path])
        await until(lines, KEEP_ALIVES[path])
        go_on.set()
        await until(lines, "Two.")
        go_on.set()


async def test_a_silent_upstream_does_not_hold_the_headers_for_ever(
    gateway, http, upstream, monkeypatch
):
    monkeypatch.setattr(deliver, "STATUS_WAIT_SECONDS", 0.01)
    upstream.play(lambda exchange: exchange.peer_leaves())
    async with streaming(http, await gateway({"keep_alive": 0.01}), CHAT) as response:
        await until(response.aiter_lines(), ": keep-alive")


async def test_a_request_has_a_deadline(post, upstream, monkeypatch):
    monkeypatch.setattr(deliver, "MAX_REQUEST_SECONDS", 0.05)
    upstream.play(lambda exchange: exchange.peer_leaves())
    assert (await post(CHAT, HI)).json()["error"]["code"] == "request_timeout"


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("during", ["model", "search"])
async def test_a_client_that_leaves_cancels_its_work(during, streamed, connect, upstream, web):
    busy, cancelled = asyncio.Event(), asyncio.Event()

    async def hang(exchange):
        busy.set()
        await exchange.peer_leaves()
        cancelled.set()

    web.pause = hang
    upstream.play(Say("So.", [search("a")], then=hang if during == "model" else None))
    asking = asyncio.create_task((await connect(Chat, streamed=streamed)).ask("Hi"))
    await busy.wait()
    asking.cancel()
    await asyncio.wait_for(cancelled.wait(), 10)
    assert len(upstream.seen) == 1


BROWSERS = {
    "rebound name":   ({"host": "evil.test:8080"},            403),
    "lookalike name": ({"host": "localhost.evil.test"},       403),
    "other site":     ({"origin": "https://evil.test"},       403),
    "sandboxed page": ({"origin": "null"},                    403),
    "localhost":      ({"host": "LOCALHOST:1"},               200),
    "IPv6":           ({"host": "[::1]:1"},                   200),
    "listed host":    ({"host": "llm.corp.test"},             200),
    "listed origin":  ({"origin": "https://chat.corp.test"},  200),
}  # fmt: skip


@pytest.mark.parametrize(("headers", "status"), BROWSERS.values(), ids=list(BROWSERS))
async def test_host_and_origin_are_checked(headers, status, post, upstream):
    table = {"allowed_hosts": ["llm.corp.test"], "allowed_origins": ["https://chat.corp.test/"]}
    response = await post(CHAT, HI, headers=headers, table=table)
    assert (response.status_code, len(upstream.seen)) == (status, status == 200)
    assert ("access-control-allow-origin" in response.headers) == (
        "chat" in headers.get("origin", "")
    )


def bearer(key):
    return {"authorization": f"Bearer {key}"}


GUARDED = {"host": "0.0.0.0", "client_key": "gate-key"}
KEYS = {
    "forwarded": ({}, None, bearer("mine"), 200, "Bearer mine"),
    "none to forward": ({}, None, {}, 200, None),
    "the route's own": ({}, "ROUTE_KEY", bearer("mine"), 200, "Bearer route-key"),
    "never ours": (GUARDED, None, bearer("gate-key"), 200, None),
    "ours and theirs": (
        GUARDED,
        None,
        bearer("gate-key") | {"x-api-key": "mine"},
        200,
        "Bearer mine",
    ),
    "wrong": (GUARDED, "ROUTE_KEY", bearer("guess"), 401, None),
    "missing": (GUARDED, "ROUTE_KEY", {}, 401, None),
}


@pytest.mark.parametrize(
    ("table", "variable", "headers", "status", "sent"), KEYS.values(), ids=list(KEYS)
)
async def test_which_key_goes_upstream(
    table, variable, headers, status, sent, post, upstream, monkeypatch
):
    monkeypatch.setenv("ROUTE_KEY", "route-key\n")
    route = {"api_key_env": variable, "forward_headers": ["X-Copy"]}
    response = await post(
        CHAT, HI, headers=headers | {"x-copy": "gate-key" if table else ""}, table=table, **route
    )
    assert response.status_code == status
    assert [seen.headers.get("authorization") for seen in upstream.seen] == [sent] * (status == 200)
    assert not any("gate-key" in str(seen.headers) for seen in upstream.seen)


async def test_only_listed_headers_are_forwarded(post, upstream):
    headers = {"user-agent": "codex/1", "cookie": "a=b"}
    await post(CHAT, HI, headers=headers, forward_headers=["User-Agent"])
    assert (
        upstream.seen[0].headers["user-agent"] == "codex/1"
        and "cookie" not in upstream.seen[0].headers
    )


def chat(**fields):
    return json.dumps({"model": "chat-native", **HI, **fields})


BAD = {
    "not JSON":       ("{",                                     400, "not valid"),
    "not UTF-8":      (b"\xff",                                 400, "not valid"),
    "not an object":  ("[]",                                    400, "object"),
    "not finite":     (chat(temperature=float("nan")),          400, "finite"),
    "deep":           (chat()[:-1] + f', "x": {"[" * 200}{"]" * 200}}}', 400, "nested"),
    "very deep":      ("[" * 100_000,                           400, "nested"),
    "too many values": ("[" + "1," * 1_500_000, 400, "commas"),
    "obsolete": (chat(functions=[{"name": "f"}]), 400, "`tools`"),
    "no messages":    (chat(messages=[]),                       400, "no message"),
    "wrong type":     (chat(messages="Hi"),                     400, "`messages` must be a list"),
    "several":        (chat(n=2),                               400, "`n` must be 1"),
    "absent tool":    (chat(tool_choice={"function": {"name": "x"}}), 400, "not among the tools"),
    "unknown model":  (chat(model="gpt"),                       404, "chat-native"),
}  # fmt: skip


@pytest.mark.parametrize(("body", "status", "reason"), BAD.values(), ids=list(BAD))
async def test_a_bad_request_is_refused_with_its_cause(body, status, reason, gateway, http):
    response = await http.post(await gateway() + CHAT, content=body)
    assert response.status_code == status and reason in response.json()["error"]["message"]


async def test_a_client_that_sends_a_large_body_still_reads_the_refusal(connect):
    with pytest.raises(FAILURES, match="32 MB"):
        await (await connect(Chat)).ask("a" * 2**25)


async def test_a_large_body_is_refused_before_it_is_sent(gateway):
    reader, writer = await asyncio.open_connection(
        "127.0.0.1", (await gateway()).rpartition(":")[2]
    )
    writer.write(
        b"POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: 33554433\r\n\r\n"
    )
    assert b" 413 " in await reader.readline()
    assert await reader.readuntil(b"request_too_large")
    writer.close()


@pytest.mark.parametrize(
    ("limit", "value", "status"), [("MAX_BODY_BYTES", 10, 413), ("MAX_BODY_SECONDS", 0.01, 408)]
)
async def test_a_body_of_no_stated_size_is_bounded(
    limit, value, status, gateway, http, monkeypatch
):
    async def dripping():
        for _ in range(3):
            yield b" " * 8
            await asyncio.sleep(0.05)

    monkeypatch.setattr(intake, limit, value)
    assert (await http.post(await gateway() + CHAT, content=dripping())).status_code == status


async def test_other_paths(gateway, http):
    url = await gateway(GUARDED)
    assert (await http.get(f"{url}/healthz", headers={"host": "10.0.0.7"})).json() == {
        "status": "ok"
    }
    assert (await http.get(f"{url}/v1/models")).status_code == 401
    assert (await http.get(url + CHAT)).status_code == 405
    assert "/v1" in (await http.post(f"{url}/chat/completions")).json()["error"]["message"]


@pytest.mark.parametrize("kind", CLIENTS[1:])
async def test_models_come_from_routes_and_upstreams(kind, connect, upstream):
    routes = [{"base_url": upstream.url, "models": ["mine", "qwen*"]}]
    client = await connect(kind, table={"routes": routes})
    assert [model.id async for model in client.sdk.models.list()] == ["mine", "qwen3"]


@pytest.mark.parametrize(("vendors", "is_sent"), [("a", True), ("ab", False)])
async def test_listing_models_sends_a_key_only_where_it_can_be_meant(
    vendors, is_sent, connect, upstream
):
    routes = [{"base_url": f"{upstream.url}/{v}", "forward_headers": ["api-key"]} for v in vendors]
    client = await connect(Chat, table={"routes": routes})
    await client.sdk.models.list(extra_headers={"api-key": "sk-client"})
    counts = [str(listing.headers).count("sk-client") for listing in upstream.listings]
    assert counts == [2 if is_sent else 0] * len(vendors)


async def test_one_log_line_a_request_with_no_key_or_prompt(connect, upstream, caplog):
    client = await connect(Chat, "x\n\x1b[2J", models=["*"])
    caplog.clear()
    caplog.set_level(logging.DEBUG, "webseam")
    upstream.play(Say(calls=[search("private")]), refuse(401, "Bad key sk-client for private"))
    with pytest.raises(Exception, match="Bad key"):
        await client.ask("private")
    await asyncio.sleep(0.05)
    (line,) = [record.getMessage() for record in caplog.records if record.name == "webseam.gateway"]
    assert "status=401" in line and "rounds=2 searches=1" in line and "total_ms=" in line
    assert line.isprintable() and "private" not in line and "sk-client" not in line


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
async def test_the_command_serves_and_sigterm_lets_a_stream_finish(upstream, web, http):
    go_on = asyncio.Event()
    upstream.play(Say("One.", [search("a")], then=waiting_for(go_on)), Say("Two."))
    async with as_command(
        web.url, "--upstream", f"{upstream.url}/v1", "--tool-mode", "text"
    ) as served:
        async with streaming(http, served.url, CHAT, "any-text") as response:
            lines = response.aiter_lines()
            await until(lines, "One.")
            served.process.send_signal(signal.SIGTERM)
            await asyncio.sleep(0.3)
            go_on.set()
            await until(lines, "Two.")
            await until(lines, "[DONE]")
        assert await served.process.wait() == 0
        await served.log
    _, route, request = served.lines
    assert "search: tavily-keyless" in route and "status=200" in request


async def test_the_command_bounds_a_head_and_not_a_body(upstream, web, http):
    async with as_command(web.url, "--upstream", f"{upstream.url}/v1") as served:
        large = await http.post(served.url + CHAT, content=chat() + " " * 1_000_000)
        reader, writer = await asyncio.open_connection("127.0.0.1", served.url.rpartition(":")[2])
        writer.write(b"GET /healthz HTTP/1.1\r\nx-endless: " + b"a" * 70_000)
        assert large.status_code == 200 and b" 400 " in await reader.readline()
        writer.close()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        table = {"upstream": "http://127.0.0.1:1", "port": taken.getsockname()[1]}
        with pytest.raises(SettingsError, match="--port"):
            serve(Settings.load(gateway=table))


@pytest.mark.parametrize("flags", [(), ("--verbose",)])
async def test_the_command_tells_of_a_failed_search_once(flags, upstream, web, http):
    upstream.play(Say(calls=[search("fail"), search("tides")]), Say("Done."))
    async with as_command(web.url, "--upstream", f"{upstream.url}/v1", *flags) as served:
        await Chat(served.url, http, "chat-native").ask("Hi")
        served.process.terminate()
        await served.log
    (warning,) = [line for line in served.lines if "WARNING" in line]
    assert "WEB_PROVIDER_ERROR" in warning and "tavily-keyless" in warning
    assert sum("status=200" in line for line in served.lines) == 1
    assert sum("tides" in line for line in served.lines) == len(flags)


async def test_a_wrapped_transport_carries_every_request(upstream, web, http):
    class Recording(httpx.AsyncBaseTransport):
        def __init__(self, ours):
            self.ours = ours

        async def handle_async_request(self, request):
            paths.append(request.url.path)
            return await self.ours.handle_async_request(request)

        async def aclose(self):
            await self.ours.aclose()

    paths = []
    upstream.play(Say(calls=[search("tides")]), Say("Done."))
    settings = Settings.load(
        gateway={"upstream": f"{upstream.url}/v1"}, tavily={"base_url": web.url}
    )
    async with in_process(settings, wrap_transport=Recording) as url:
        assert (await Chat(url, http, "chat-native", streamed=True).ask("Hi")).text == "Done."
    assert paths == [CHAT, "/search", CHAT]
