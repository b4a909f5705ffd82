"""No test here can connect anywhere: `network` records each attempt and leads it to loopback."""

import asyncio
import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.servers import proxy_to, redirect, reply
from webseam.fetch.local import LocalFetch
from webseam.fetch.local._urls import checked_url
from webseam.web import WebError, WebService
from webseam.web._policy.addresses import is_public

PRIVATE = """
    127.0.0.1 127.255.0.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254
    100.64.0.1 100.100.100.200 168.63.129.16 192.0.0.8 192.88.99.1 198.18.0.1 203.0.113.1 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::1 fe80::1 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ::ffff:127.0.0.1
    ::ffff:100.64.0.1 ::127.0.0.1 ::ffff:0:7f00:1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1::
    2001::1 2001:db8::1 3fff::1 5f00::1
"""
SPELLINGS = """
    2130706433 0x7f.1 0x7f000001 127.1 0177.0.0.1 127.0.0.1. 0 １２７.０.０.１ 127。0。0。1
    %31%32%37.0.0.1 127.0.0.1\\@site.test localhost LOCALHOST. app.localhost [0:0:0:0:0:0:0:1]
"""


@pytest.mark.parametrize("address", PRIVATE.split())
async def test_no_private_address_is_reached_directly_or_by_name(address, fetch, network, fails):
    network.names["inner.test"] = [address]
    network.names["mixed.test"] = ["93.184.216.34", address]
    for host in (f"[{address}]" if ":" in address else address, "inner.test", "mixed.test"):
        with fails("WEB_BLOCKED_URL"):
            await fetch(f"http://{host}/")
    assert network.connections == []


@pytest.mark.parametrize("host", SPELLINGS.split())
async def test_no_spelling_of_loopback_gets_through(host, fetch, network, fails):
    with fails("WEB_BLOCKED_URL", "allow_private"):
        await fetch(f"http://{host}/")
    assert network.connections == []


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
async def test_public_addresses_are_reached(address, fetch, public, network):
    network.names["site.test"] = [address]
    assert (await fetch("http://site.test/")).status_code == 404
    assert network.connections == [address]


async def test_a_resolver_that_changes_its_answer_gains_nothing(fetch, public, network, fails):
    answers = iter([["93.184.216.34"], ["127.0.0.1"]])
    network.names["site.test"] = lambda: next(answers)
    public.add("/", redirect("/again", connection="close"))
    with fails("WEB_BLOCKED_URL"):
        await fetch("http://site.test/")
    assert network.lookups == ["site.test", "site.test"]
    assert network.connections == ["93.184.216.34"]


@pytest.mark.parametrize(
    "route",
    [redirect("http://10.0.0.1/"), reply('<meta http-equiv=refresh content="0;//10.0.0.1">')],
)
async def test_every_hop_is_guarded(route, fetch, public, network, fails):
    public.add("/", route)
    with fails("WEB_BLOCKED_URL"):
        await fetch("http://site.test/", redirects="any")
    assert network.connections == ["93.184.216.34"]


async def test_allow_networks_opens_only_those(fetch, public, network, fails):
    await fetch("http://10.1.0.5/", allow_networks=["10.1.0.0/16"])
    with fails("WEB_BLOCKED_URL"):
        await fetch("http://10.2.0.5/", allow_networks=["10.1.0.0/16"])
    with fails("WEB_BLOCKED_URL"):
        await fetch("http://10.1.0.5/", allowed_domains=["10.1.0.5"])
    assert network.connections == ["10.1.0.5"]


async def test_a_fake_ip_range_gets_the_setting_to_add(fetch, public, network, fails, monkeypatch):
    network.names["site.test"] = ["198.18.0.7"]
    with fails("WEB_BLOCKED_URL", "WEBSEAM_LOCAL_ALLOW_NETWORKS=198.18.0.0/15"):
        await fetch("http://site.test/")
    monkeypatch.setenv("WEBSEAM_LOCAL_ALLOW_NETWORKS", "198.18.0.0/15")
    assert (await fetch("http://site.test/")).status_code == 404


async def test_behind_a_proxy_what_can_be_checked_still_is(
    fetch, public, network, sites, monkeypatch, fails
):
    proxy = sites()
    network.ports[proxy.port] = proxy
    network.names["inner.test"] = ["93.184.216.34", "10.0.0.1"]
    network.names["app.localhost"] = ["93.184.216.34"]
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    for host in (
        "10.0.0.1",
        "0x7f.1",
        "[::1]",
        "localhost",
        "app.localhost",
        "inner.test",
        "db.internal",
        "intranet",
    ):
        with fails("WEB_BLOCKED_URL"):
            await fetch(f"http://{host}/")
    assert network.connections == []

    proxy.add("*", reply("by proxy"))
    assert (await fetch("http://known-to-the-proxy.test/")).body.content == "by proxy"
    [local] = [row for row in WebService.load().providers() if row.id == "local"]
    assert "cannot be" in local.detail


async def test_https_goes_through_a_proxy(fetch, tls_site, site, network, monkeypatch):
    network.ports[site.port] = site
    tls_site.add("/", reply("tunnelled"))
    site.add("*", proxy_to(tls_site))
    monkeypatch.setenv("HTTPS_PROXY", site.url)
    page = await fetch("https://site.test/")
    assert (page.body.content, site.heard[0].method) == ("tunnelled", "CONNECT")


@given(st.ip_addresses())
def test_nothing_that_python_calls_private_is_public(address):
    inside = getattr(address, "ipv4_mapped", None) or address
    if inside.is_private or inside.is_multicast or inside.is_link_local:
        assert not is_public(str(address))


@given(
    st.ip_addresses(v=4),
    st.sampled_from(["{n}", "{n:#x}", "0{n:o}", "{a}.{rest}", "[::ffff:{ip}]"]),
)
def test_every_spelling_of_an_address_is_judged_as_that_address(address, form):
    number = int(address)
    host = form.format(n=number, a=number >> 24, rest=number & 0xFFFFFF, ip=address)
    read = checked_url(f"http://{host}/", 100).hostname.strip("[]")
    assert int(ipaddress.ip_address(read)) & 0xFFFFFFFF == number
    assert is_public(read) == is_public(str(address))


PIECES = ["http://", "https:", "/", "\\", "@", ":", "[", "]", ".", "%", "#", "?", "\t", " ", "\0"]
PIECES += ["127", "0x7f", "1", "::1", "localhost", "xn--", "☃", "\ud800", "a" * 64, "99999"]


@pytest.mark.hypothesis  # Its property is nested, so `make fuzz` would not find it unmarked.
def test_any_url_ends_in_a_coded_error_and_no_private_connection(network):
    web = WebService()
    web.register_fetch(LocalFetch())

    @given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
    def check(rest):
        network.connections.clear()
        with pytest.raises(WebError) as caught:
            asyncio.run(web.fetch(f"http://{rest}"))
        assert "Report this" not in caught.value.message
        assert all(ipaddress.ip_address(address).is_global for address in network.connections)

    check()
