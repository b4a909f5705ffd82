"""Both transports of the real command, through the SDK's own client."""

import asyncio
import contextlib
import os
import subprocess

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.command import WEBSEAM, webseam
from tests.support.servers import drip, reply
from webseam.mcp._http import McpSettings, http_app
from webseam.mcp._server import create_server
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
            yield server.stderr.readline().split()[-1]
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
        ("web_browse", {}),
    ]
    with transport() as server:
        async with Client(server, mode=mode) as client, WebTools.load() as tools:
            assert client.instructions == tools.guidance
            listed = (await client.list_tools()).tools
            for tool, schema in zip(listed, tools.schemas("anthropic"), strict=True):
                assert {key: getattr(tool, key) for key in schema} == schema
                assert tool.annotations.read_only_hint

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


def test_another_address_needs_a_token(fails):
    with fails("WEB_INVALID_SETTINGS", "WEBSEAM_MCP_TOKEN"):
        http_app(create_server(WebTools.load()), McpSettings(host="0.0.0.0"))


def test_a_port_in_use_is_explained(site):
    done = webseam("mcp", "--http", "--port", site.port)
    assert done.returncode == 2
    assert "--port" in done.stderr
