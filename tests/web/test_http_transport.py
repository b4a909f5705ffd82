"""Our transport under httpx's own client, and other transports under ours."""

import asyncio
import gzip
import logging

import httpx
import pytest

from tests.support.servers import after, drip, raw, redirect, reply
from webseam.web import WebError
from webseam.web.http import AddressGuard, HttpCall, HttpClient, Transport


async def test_httpxs_client_works_over_one_kept_connection(site):
    site.add("/old", redirect("/new", set_cookie="seen=1"))
    site.add("/new", reply(gzip.compress(b"tides"), content_encoding="gzip"))
    async with httpx.AsyncClient(transport=Transport(), follow_redirects=True) as client:
        got = await client.get(f"{site.url}/old")
        await client.post(f"{site.url}/new", json={"a": 1})
    assert (got.text, got.http_version, got.reason_phrase) == ("tides", "HTTP/1.1", "Status")
    assert (site.heard[2].json, site.heard[2].headers["cookie"]) == ({"a": 1}, "seen=1")
    assert len({heard.port for heard in site.heard}) == 1


@pytest.mark.parametrize("host", ["10.0.0.1", "0x7f.1", "inner.test"])
async def test_the_guard_serves_a_plugins_own_client(host, site, network, fails):
    network.names = {"site.test": ["93.184.216.34"], "inner.test": ["10.0.0.1"]}
    network.ports[80] = site
    site.add("/", redirect(f"http://{host}/"))
    async with httpx.AsyncClient(transport=Transport(guard=AddressGuard())) as client:
        with fails("WEB_BLOCKED_URL"):
            await client.get("http://site.test/", follow_redirects=True)
    assert network.connections == ["93.184.216.34"]


FAILURES = {
    "no head in time": (after(30, reply()), httpx.ReadTimeout),
    "no body in time": (lambda h: h.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n"), httpx.ReadTimeout),
    "a short body": (reply("abc", content_length=10), httpx.ReadError),
    "not HTTP": (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), httpx.RemoteProtocolError),
}


@pytest.mark.parametrize(("route", "error"), FAILURES.values(), ids=list(FAILURES))
async def test_failures_are_httpxs_own(route, error, site):
    timeout = httpx.Timeout(None, read=0.1 if error is httpx.ReadTimeout else None)
    async with httpx.AsyncClient(transport=Transport(), timeout=timeout) as client:
        with pytest.raises(error):
            await client.get(site.add("/", route))


async def test_failures_to_connect_are_httpxs_own(site, network):
    network.ports[site.port] = site
    site.RequestHandlerClass = type(
        "Mute", (site.RequestHandlerClass,), {"handle": after(30, raw(b""))}
    )
    async with httpx.AsyncClient(transport=Transport(), timeout=0.1) as client:
        with pytest.raises(httpx.ConnectTimeout):
            await client.get(site.url.replace("http", "https"))
        with pytest.raises(httpx.ConnectError):
            await client.get("http://10.0.0.1/", timeout=None)
        with pytest.raises(httpx.UnsupportedProtocol):
            await client.get("ftp://site.test/")


async def test_a_slot_is_held_until_its_reply_is_closed(site):
    endless, url = site.add("/endless", drip()), site.add("/", reply("hi"))
    async with httpx.AsyncClient(transport=Transport(max_connections=1)) as client:
        async with client.stream("GET", endless):
            with pytest.raises(httpx.PoolTimeout):
                await client.get(url, timeout=0.05)
        assert (await client.get(url)).text == "hi"


async def test_a_wrapper_that_fails_after_the_reply_loses_no_slot(site):
    class Fails(httpx.AsyncBaseTransport):
        def __init__(self, inner):
            self.inner = inner

        async def handle_async_request(self, request):
            await self.inner.handle_async_request(request)
            raise httpx.ReadError("quoting the secret")

    call = HttpCall("GET", site.add("/", reply("hi")))
    async with HttpClient(max_connections=1, wrap_transport=Fails) as client, asyncio.timeout(20):
        for _ in range(3):
            with pytest.raises(WebError, match="ReadError") as caught:
                await client.open(call).__aenter__()
            assert "secret" not in caught.value.message
            del caught


async def test_each_request_is_logged_without_its_keys(site, network, caplog, fails):
    network.ports[site.port] = site
    caplog.set_level(logging.INFO, "webseam.http")
    url = site.url.replace("//", "//me:secret-one@") + "/v1/secret-two/find?key=secret-three"
    async with HttpClient() as client:
        async with client.open(HttpCall("POST", url, headers={"x-login": "secret-two"})):
            pass
        with fails("WEB_PROVIDER_ERROR"):
            await client.open(HttpCall("GET", "http://unknown.test/a\nb")).__aenter__()
    assert [line.rpartition(" in ")[0] for line in caplog.messages] == [
        f"POST {site.url}/v1/[secret]/find?... 404",
        "GET http://unknown.test/ab WEB_PROVIDER_ERROR",
    ]
