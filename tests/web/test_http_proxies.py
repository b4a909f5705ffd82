"""HTTP and SOCKS proxies. Each is a server on loopback that leads only to another there."""

import contextlib
import urllib.request

import pytest

from tests.support.servers import NOWHERE, proxy_to, reply, serve_socks
from webseam.web import WebError, WebService
from webseam.web.http import AddressGuard, HttpCall, HttpClient, proxy_in_use


async def get(url, **options):
    async with HttpClient(**options) as client, client.open(HttpCall("GET", url)) as response:
        return (await response.read(1000))[0]


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_proxy_variables_work(scheme, sites, tls_site, monkeypatch):
    origin, proxy = tls_site if scheme == "https" else sites(), sites()
    origin.add("/", reply("through"))
    proxy.add("*", proxy_to(origin))
    monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"me:p%40ss@127.0.0.1:{proxy.port}")
    assert await get(f"{scheme}://site.test/") == b"through"
    assert proxy.heard[0].headers["proxy-authorization"] == "Basic bWU6cEBzcw=="
    assert scheme == "http" or "proxy-authorization" not in origin.heard[0].headers


@pytest.mark.parametrize(
    ("scheme", "target"), [("http", "http://[2a00::1]:8080/x"), ("https", "[2a00::1]:8080")]
)
async def test_an_ipv6_address_keeps_its_brackets_at_a_proxy(scheme, target, site, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", site.url)
    with contextlib.suppress(WebError):
        await get(f"{scheme}://[2a00::1]:8080/x")
    assert (site.heard[0].target, site.heard[0].headers["host"]) == (target, "[2a00::1]:8080")


async def test_a_proxy_may_itself_speak_tls(tls_site, monkeypatch):
    tls_site.add("/", reply("from the proxy"))
    monkeypatch.setenv("ALL_PROXY", tls_site.url)
    assert await get("http://site.test/") == b"from the proxy"


@pytest.mark.parametrize(
    ("no_proxy", "host", "direct"),
    [
        ("*", "site.test", True),
        ("a.org, .SITE.test", "www.site.test", True),
        ("site.test:80", "site.test", True),
        ("site.test:81", "site.test", False),
        ("ite.test", "site.test", False),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("2a00::1/128", "[2a00::1]", True),
        ("[2a00::1]", "[2a00::1]", True),
    ],
)
async def test_no_proxy_works(no_proxy, host, direct, sites, network, monkeypatch):
    proxy = sites()
    network.ports = {80: sites(), proxy.port: proxy}
    network.names[host] = ["127.0.0.1"]
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    await get(f"http://{host}/")
    assert len(network.ports[80 if direct else proxy.port].heard) == 1


async def test_a_proxy_that_cannot_serve_is_named_but_not_its_password(site, monkeypatch, fails):
    site.add("*", reply(status=407))
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:secret@127.0.0.1:{site.port}")
    with fails("WEB_PROVIDER_ERROR", "407", site.url) as caught:
        await get("https://site.test/")
    assert "secret" not in caught.value.message


@pytest.mark.parametrize("written", ["socks4://me:secret@{}", "ftp://{}", "socks5://"])
async def test_another_kind_of_proxy_is_refused(written, network, monkeypatch, fails):
    monkeypatch.setenv("ALL_PROXY", written.format(NOWHERE))
    with fails("WEB_INVALID_SETTINGS", "ALL_PROXY", "socks5://HOST") as caught:
        await get("http://site.test/")
    assert "secret" not in caught.value.message
    assert not network.connections


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize(
    "host", ["127.0.0.1", "127.1.2.3", "[::1]", "0.0.0.0", "localhost", "LLM.localhost."]
)
async def test_this_machine_is_reached_directly(host, scheme, sites, network, monkeypatch):
    proxy = sites()
    network.ports = {8000: sites(), proxy.port: proxy}
    network.names = {"localhost": ["127.0.0.1"], "llm.localhost.": ["127.0.0.1"]}
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.port}")
    await get(f"http://{host}:8000/")
    assert (len(network.ports[8000].heard), proxy.heard) == (1, [])


async def test_the_systems_proxy_applies_with_its_exceptions(sites, network, monkeypatch):
    proxy = sites()
    network.ports = {80: sites(), proxy.port: proxy}
    network.names["wiki.corp"] = ["10.0.0.1"]
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"http": proxy.url})
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == "wiki.corp")
    await get("http://site.test/")
    await get("http://wiki.corp/")
    hosts = {port: [h.headers["host"] for h in site.heard] for port, site in network.ports.items()}
    assert hosts == {proxy.port: ["site.test"], 80: ["wiki.corp"]}
    assert proxy_in_use()


@pytest.mark.parametrize("spelling", ["socks5", "socks5h", "socks"])
@pytest.mark.parametrize(("scheme", "port"), [("http", 80), ("https", 443)])
async def test_a_socks_proxy_is_given_the_name(
    spelling, scheme, port, sites, tls_site, monkeypatch
):
    origin, proxy = tls_site if scheme == "https" else sites(), sites()
    origin.add("/", reply("through"))
    address = serve_socks(proxy, origin, login=(b"me", b"p@ss"))
    monkeypatch.setenv("ALL_PROXY", f"{spelling}://me:p%40ss@{address}")
    assert await get(f"{scheme}://site.test/") == b"through"
    assert proxy.heard == [("site.test", port)]
    assert origin.heard[0].target == "/"
    assert "proxy-authorization" not in origin.heard[0].headers


@pytest.mark.parametrize("bound", [b"\4" + bytes(16), b"\3\5proxy"], ids=["IPv6", "a name"])
async def test_socks_takes_any_kind_of_address(bound, site, sites, monkeypatch):
    site.add("/", reply("through"))
    address = serve_socks(proxy := sites(), site, answer=b"\5\0\0" + bound + b"\0\0")
    monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
    assert await get("http://[2a00::1]:81/") == b"through"
    assert proxy.heard == [("2a00::1", 81)]


SOCKS_FAULTS = {
    "no login":       ("",           {"login": (b"me", b"right")},         "want of a login"),
    "a wrong one":    ("me:secret@", {"login": (b"me", b"right")},         "wrong user name"),
    "no such host":   ("",           {"answer": b"\5\4\0\1" + bytes(6)},   "HOST_UNREACHABLE"),
    "another tongue": ("",           {"answer": b"HTTP/1.1 400 Bad\r\n"},  "other than SOCKS5"),
}  # fmt: skip


@pytest.mark.parametrize(("login", "how", "phrase"), SOCKS_FAULTS.values(), ids=list(SOCKS_FAULTS))
async def test_a_socks_refusal_says_why(login, how, phrase, site, sites, monkeypatch, fails):
    address = serve_socks(sites(), site, **how)
    monkeypatch.setenv("ALL_PROXY", f"socks5://{login}{address}")
    with fails("WEB_PROVIDER_ERROR", phrase, address) as caught:
        await get("http://site.test/")
    assert "secret" not in caught.value.message


async def test_a_name_too_long_for_socks_is_an_error_of_ours(site, sites, monkeypatch, fails):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{serve_socks(sites(), site)}")
    with fails("WEB_PROVIDER_ERROR", "255 bytes"):
        await get(f"http://{'long.' * 60}test/")


@pytest.fixture(params=["http", "socks5"])
def proxy(request, site, sites, network, monkeypatch):
    proxy = sites()
    network.ports[proxy.port] = proxy
    site.add("*", reply("by proxy"))
    proxy.add("*", proxy_to(site))
    if request.param == "socks5":
        serve_socks(proxy, site)
    monkeypatch.setenv("ALL_PROXY", f"{request.param}://127.0.0.1:{proxy.port}")
    return proxy


async def test_behind_a_proxy_a_fake_address_is_no_answer(proxy, network):
    network.names["site.test"] = ["198.18.0.7"]
    async with WebService.load() as web:
        assert (await web.fetch("http://site.test/")).body.content == "by proxy"


@pytest.mark.parametrize(
    "host", ["10.0.0.1", "198.18.0.7", "0x7f.1", "localhost", "inner.test", "db.internal", "nas"]
)
async def test_behind_a_proxy_the_guard_refuses_what_it_can_see(host, proxy, network, fails):
    network.names = {
        "localhost": ["127.0.0.1"],
        "inner.test": ["198.18.0.7", "10.0.0.1"],
        "db.internal": ["198.18.0.8"],
    }
    with fails("WEB_BLOCKED_URL"):
        await get(f"http://{host}/", guard=AddressGuard())
    assert network.connections == []
