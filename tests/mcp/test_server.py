"""Both transports of the real command, through the SDK's own client."""

import asyncio
import base64
import os
import re
import subprocess
from collections import Counter

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from tests.gateway.running import clean_environment, new_client
from tests.support.command import WEBSEAM
from tests.support.pictures import opened, saved, sign
from tests.support.servers import Site, drip, reply
from webseam.mcp import create_server, serve
from webseam.mcp._http import McpSettings, http_app
from webseam.tools import WebTools
from webseam.web import Settings

pytestmark = pytest.mark.usefixtures("shared_workers")

FOUND = {"results": [{"url": "https://a.org/", "title": "Tides"}]}
TOKEN = {"authorization": "Bearer sesame"}


@pytest.fixture(autouse=True)
def _vendor(site, monkeypatch):
    site.add("/search", reply(FOUND))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)
    monkeypatch.setenv("WEBSEAM_LOCAL_ALLOW_PRIVATE", "1")


@pytest.fixture(scope="module")
def served():
    """The command over HTTP, with a token. It takes over a second to start, so tests share it."""
    with Site() as vendor:
        vendor.add("/search", reply(FOUND))
        environ = clean_environment(
            WEBSEAM_TAVILY_BASE_URL=vendor.url,
            WEBSEAM_LOCAL_ALLOW_PRIVATE="1",
            WEBSEAM_SEMANTIC_ENABLED="false",
            WEBSEAM_TOOLS_SEARCH_CACHE_SECONDS="0",
            WEBSEAM_MCP_TOKEN="sesame",
        )
        command = [WEBSEAM, "mcp", "--http", "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environ) as server:
            try:
                yield next(line for line in server.stderr if "Serving" in line).split()[-1]
            finally:
                server.terminate()
            assert "Traceback" not in server.stderr.read()


@pytest.fixture
async def http(served):
    async with new_client(base_url=served.removesuffix("/mcp")) as client:
        yield client


def with_token(http):
    http.headers.update(TOKEN)
    return streamable_http_client(str(http.base_url.join("/mcp")), http_client=http)


async def use_every_feature(client, site):
    """Check that a client sees what the tools give, and can cancel."""
    calls = [
        ("web_search", {"query": "tides"}),
        ("web_fetch", {"url": site.add("/", reply("<h1>Tides</h1><p>Twice a day."))}),
        ("web_fetch", {"url": "ftp://a.org/"}),
        ("web_search", {}),
    ]
    async with WebTools.load() as tools:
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
            got = await client.call_tool(name, arguments)
            expected = await tools.call(name, arguments)
            assert (got.content[0].text, got.structured_content) == (expected.text, expected.data)
            assert got.is_error == (number >= 2)
            assert got.is_error or set(got.structured_content) == set(outputs[name]) - {"error"}

    with pytest.raises(MCPError, match="web_search, web_fetch") as unknown:
        await client.call_tool("web_browse", {})
    assert unknown.value.code == -32602


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_every_feature_works_over_http(mode, http, site):
    async with Client(with_token(http), mode=mode) as client:
        await use_every_feature(client, site)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_over_stdio_too_where_the_log_has_only_the_failures(
    mode, site, tmp_path, monkeypatch
):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret")
    server = StdioServerParameters(command=WEBSEAM, args=["mcp"], env=dict(os.environ))
    with (tmp_path / "log").open("w") as log:
        async with Client(stdio_client(server, log), mode=mode) as client:
            await use_every_feature(client, site)
            site.add("/search", reply({"detail": "No such key: tvly-secret"}, 401))
            assert (await client.call_tool("web_search", {"query": "moon"})).is_error
    said = (tmp_path / "log").read_text()
    codes = [re.search(r"WARNING .*?WEB_(\w+)", line)[1] for line in said.splitlines()]
    assert codes == ["INVALID_ARGUMENTS", "UNKNOWN_TOOL", "PROVIDER_AUTH"]
    assert "provider=tavily" in said and "tvly-secret" not in said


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


async def test_the_structured_content_alone_tells_a_model_how_to_go_on(site):
    url = site.add("/", reply("The tide turns twice a day.\n\n" * 2000, type="text/plain"))
    async with WebTools.load() as tools, Client(create_server(tools)) as client:
        first = (await client.call_tool("web_fetch", {"url": url})).structured_content
        unmatched = await client.call_tool("web_fetch", {"url": url, "find": "zeppelin"})
    assert f"offset={first['next_offset']}" in first["hint"]
    assert "No passage" in unmatched.structured_content["hint"]


async def test_http_checks_token_host_and_origin(http):
    refusals = [
        ({}, 401),
        ({"authorization": "Bearer sesam"}, 401),
        ({**TOKEN, "host": "evil.test"}, 421),
        ({**TOKEN, "origin": "https://evil.test"}, 403),
    ]
    for headers, status in refusals:
        assert (await http.post("/mcp", json={}, headers=headers)).status_code == status


async def test_metrics_need_the_token_and_count_only_listed_tools(http):
    async def counts():
        lines = (await http.get("/metrics", headers=TOKEN)).text.splitlines()
        samples = (line.rpartition(" ") for line in lines if line.startswith("webseam_"))
        return Counter({name: float(value) for name, _, value in samples})

    assert (await http.get("/healthz")).json() == {"status": "ok"}
    assert (await http.get("/metrics")).status_code == 401
    before = await counts()
    async with Client(with_token(http)) as client:
        await client.call_tool("web_search", {"query": "tides"})
        await client.call_tool("web_fetch", {})
        with pytest.raises(MCPError):
            await client.call_tool("invented", {})
    added = await counts() - before
    assert added['webseam_mcp_calls_total{outcome="ok",tool="web_search"}'] == 1
    assert added['webseam_mcp_calls_total{outcome="error",tool="web_fetch"}'] == 1
    assert added['webseam_searches_total{outcome="ok",provider="tavily-keyless"}'] == 1
    assert "invented" not in str(added)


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


def test_the_start_tells_of_a_fallback_and_of_a_port_in_use(site, fails, capsys):
    with fails("WEB_INVALID_SETTINGS", "--port"):
        serve(Settings.load(mcp={"port": site.port}), http=True)
    assert "Warning: Searches go to tavily-keyless." in capsys.readouterr().err
