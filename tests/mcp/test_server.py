"""Both transports of the real command, through the SDK's own client."""

import asyncio
import base64
import contextlib
import os
import subprocess

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from tests.support.command import WEBSEAM, webseam
from tests.support.pictures import opened, saved, sign
from tests.support.servers import drip, reply
from webseam.mcp import create_server
from webseam.mcp._http import McpSettings, http_app
from webseam.tools import WebTools


@pytest.fixture(autouse=True)
def _vendor(site, monkeypatch):
    site.add("/search", reply({"results": [{"url": "https://a.org/", "title": "Tides"}]}))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)
    monkeypatch.setenv("WEBSEAM_LOCAL_ALLOW_PRIVATE", "1")


@contextlib.contextmanager
def over_http():
    command = [WEBSEAM, "mcp", "--http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stderr if "Serving" in line).split()[-1]
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def over_stdio():
    server = StdioServerParameters(command=WEBSEAM, args=["mcp"], env=dict(os.environ))
    return contextlib.nullcontext(server)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", [over_stdio, over_http])
async def test_a_client_sees_what_the_tools_give_and_can_cancel(transport, mode, site):
    calls = [
        ("web_search", {"query": "tides"}),
        ("web_fetch", {"url": site.add("/", reply("<h1>Tides</h1><p>Twice a day."))}),
        ("web_fetch", {"url": "ftp://a.org/"}),
        ("web_search", {}),
    ]
    with transport() as server:
        async with Client(server, mode=mode) as client, WebTools.load() as tools:
            assert client.instructions == tools.guidance
            listed = (await client.list_tools()).tools
            for tool, schema in zip(listed, tools.schemas("anthropic"), strict=True):
                assert {key: getattr(tool, key) for key in schema} == schema
                assert tool.annotations.read_only_hint
            assert "fresh" in listed[1].input_schema["properties"]

            arguments = {"url": site.add("/slow", route := drip())}
            download = asyncio.create_task(client.call_tool("web_fetch", arguments))
            assert await asyncio.to_thread(route.started.wait, 20)
            download.cancel()
            assert await asyncio.to_thread(route.left.wait, 10)

            outputs = {tool.name: tool.output_schema["properties"] for tool in listed}
            for number, (name, arguments) in enumerate(calls):
                got, expected = (
                    await client.call_tool(name, arguments),
                    await tools.call(name, arguments),
                )
                assert (got.content[0].text, got.structured_content) == (
                    expected.text,
                    expected.data,
                )
                assert got.is_error == (number >= 2)
                assert got.is_error or set(got.structured_content) == set(outputs[name]) - {"error"}

            with pytest.raises(MCPError, match="web_search, web_fetch") as unknown:
                await client.call_tool("web_browse", {})
            assert unknown.value.code == -32602


@pytest.mark.parametrize(("name", "has_data"), [("mine", True), ("codex-mcp-client", False)])
async def test_a_picture_has_no_data_beside_it_for_a_client_that_would_drop_it(
    name, has_data, site
):
    url = site.add("/", reply(saved(sign()), type="image/png"))
    info = Implementation(name=name, version="1")
    async with WebTools.load() as tools, Client(create_server(tools), client_info=info) as client:
        result = await client.call_tool("web_fetch", {"url": url})
    text, image = result.content
    assert "480 by 90" in text.text and (result.structured_content is not None) == has_data
    assert (image.mime_type, opened(base64.b64decode(image.data)).size) == ("image/png", (480, 90))


def test_the_start_tells_when_searches_go_to_the_fallback():
    assert "Warning: Searches go to tavily-keyless." in webseam("mcp").stderr
    assert webseam("mcp", TAVILY_API_KEY="tvly-secret").stderr == ""


async def test_a_failed_search_is_a_warning_for_the_operator(site, tmp_path):
    site.add("/search", reply({"detail": "No such key: tvly-secret"}, 401))
    environ = {**os.environ, "TAVILY_API_KEY": "tvly-secret"}
    server = StdioServerParameters(command=WEBSEAM, args=["mcp"], env=environ)
    with (tmp_path / "log").open("w") as log:
        async with Client(stdio_client(server, log)) as client:
            assert (await client.call_tool("web_search", {"query": "tides"})).is_error
    [line] = (tmp_path / "log").read_text().splitlines()
    assert all(word in line for word in ("WARNING", "WEB_PROVIDER_AUTH", "provider=tavily"))
    assert "tvly-secret" not in line


async def test_the_structured_content_alone_tells_a_model_how_to_go_on(site):
    url = site.add("/", reply("The tide turns twice a day.\n\n" * 2000, type="text/plain"))
    async with WebTools.load() as tools, Client(create_server(tools)) as client:
        first = (await client.call_tool("web_fetch", {"url": url})).structured_content
        unmatched = await client.call_tool("web_fetch", {"url": url, "find": "zeppelin"})
    assert f"offset={first['next_offset']}" in first["hint"]
    assert "No passage" in unmatched.structured_content["hint"]


async def test_http_checks_token_host_and_origin(monkeypatch):
    monkeypatch.setenv("WEBSEAM_MCP_TOKEN", "sesame")
    token = {"authorization": "Bearer sesame"}
    refusals = [
        ({}, 401),
        ({"authorization": "Bearer sesam"}, 401),
        ({**token, "host": "evil.test"}, 421),
        ({**token, "origin": "https://evil.test"}, 403),
    ]
    with over_http() as url:
        async with httpx2.AsyncClient() as http:
            for headers, status in refusals:
                assert (await http.post(url, json={}, headers=headers)).status_code == status
            http.headers.update(token)
            async with Client(streamable_http_client(url, http_client=http)) as client:
                assert len((await client.list_tools()).tools) == 2


async def test_metrics_need_the_token_and_count_only_listed_tools(monkeypatch):
    monkeypatch.setenv("WEBSEAM_MCP_TOKEN", "sesame")
    with over_http() as url:
        async with httpx2.AsyncClient(base_url=url.removesuffix("/mcp")) as http:
            assert (await http.get("/healthz")).json() == {"status": "ok"}
            assert (await http.get("/metrics")).status_code == 401
            http.headers["authorization"] = "Bearer sesame"
            async with Client(streamable_http_client(url, http_client=http)) as client:
                await client.call_tool("web_search", {"query": "tides"})
                await client.call_tool("web_fetch", {})
                with pytest.raises(MCPError):
                    await client.call_tool("invented", {})
            scraped = (await http.get("/metrics")).text
    assert 'webseam_mcp_calls_total{outcome="ok",tool="web_search"} 1.0' in scraped
    assert 'webseam_mcp_calls_total{outcome="error",tool="web_fetch"} 1.0' in scraped
    assert 'webseam_searches_total{outcome="ok",provider="tavily-keyless"} 1.0' in scraped
    assert "invented" not in scraped


def in_process(**settings):
    transport = httpx2.ASGITransport(http_app(WebTools.load(), McpSettings(**settings)))
    return httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1")


async def test_without_a_token_metrics_are_refused_to_a_foreign_host():
    async with in_process() as http:
        assert (await http.get("/metrics")).status_code == 200
        assert (await http.get("/metrics", headers={"host": "evil.test"})).status_code == 421


ORIGINS = {
    "https://app.test":           True,
    "https://any-port.test:8443": True,
    "moz-extension://1234":       True,
    "http://localhost:6274":      True,
    "https://app.test:8443":      False,
    "https://app.test.evil.test": False,
    "https://evil.test":          False,
    "null":                       False,
}  # fmt: skip


@pytest.mark.parametrize(("origin", "is_allowed"), ORIGINS.items(), ids=list(ORIGINS))
async def test_browsers_are_admitted_from_allowed_origins_only(origin, is_allowed):
    allowed = ("https://App.test/", "https://any-port.test:*", "moz-extension://*", "https://*")
    wanted = "authorization,content-type,mcp-session-id,mcp-param-region"
    asking = {"access-control-request-method": "POST", "access-control-request-headers": wanted}
    async with in_process(token="sesame", allowed_origins=allowed) as http:
        http.headers["origin"] = origin
        preflight = await http.options("/mcp", headers=asking)
        refusal = await http.post("/mcp")
    assert (preflight.is_success, refusal.status_code) == (is_allowed, 401)
    for each in (preflight, refusal):
        assert each.headers.get("access-control-allow-origin") == (origin if is_allowed else None)
    if is_allowed:
        assert preflight.headers["access-control-allow-headers"] == wanted
        assert "Mcp-Session-Id" in refusal.headers["access-control-expose-headers"]


def test_another_address_needs_a_token(fails):
    with fails("WEB_INVALID_SETTINGS", "WEBSEAM_MCP_TOKEN"):
        http_app(WebTools.load(), McpSettings(host="0.0.0.0"))


def test_a_port_in_use_is_explained(site):
    done = webseam("mcp", "--http", "--port", site.port)
    assert done.returncode == 2
    assert "--port" in done.stderr
