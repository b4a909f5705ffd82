import asyncio
import contextlib
import gzip
import random
import threading
import zlib
from http.cookiejar import CookieJar

import psutil
import pytest

from tests.support.servers import after, drip, eventually, in_turn, raw, reply
from webseam.web import WebError
from webseam.web.http import HttpCall, HttpClient


@pytest.fixture
async def client():
    async with HttpClient(max_connections=20) as client:
        yield client


async def get(client, url, limit=10**7, **options):
    async with client.open(HttpCall("GET", url, **options)) as response:
        return (await response.read(limit))[0]


def sockets_to(site):
    connections = psutil.Process().net_connections()
    return [each for each in connections if each.raddr and each.raddr.port == site.port]


async def test_a_connection_is_kept_only_if_its_reply_was_read_whole(client, tls_site):
    url = tls_site.add("/", reply("x" * 500_000))
    for limit in (10**6, 10**6, 10, 10**6):
        await get(client, url, limit)
    first, second, third, fourth = (heard.port for heard in tls_site.heard)
    assert first == second == third != fourth


async def test_the_client_still_works_after_a_storm_of_cancellations(client, tls_site):
    url, chance = tls_site.add("/", after(0.01, reply("calm"))), random.Random(1)

    async def impatient():
        for _ in range(8):
            call = asyncio.create_task(get(client, url))
            await asyncio.sleep(chance.uniform(0, 0.08))
            while call.cancel():  # Again and again, so that the clean-up is cancelled too.
                await asyncio.sleep(0)
            yield call.cancelled()

    async def count():
        return sum([cancelled async for cancelled in impatient()])

    assert sum(await asyncio.gather(*(count() for _ in range(80)))) > 100
    assert await asyncio.gather(*(get(client, url) for _ in range(40))) == [b"calm"] * 40
    await client.aclose()
    await asyncio.sleep(0.05)
    assert sockets_to(tls_site) == []


async def test_leaving_hangs_up(client, site):
    url = site.add("/", route := drip())
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(get(client, url), 0.3)
    assert await asyncio.to_thread(route.left.wait, 10)


async def test_a_kept_connection_that_the_server_drops_costs_no_error(client, site):
    url = site.add("/", in_turn(reply("one"), raw(b""), reply("two")))
    assert [await get(client, url), await get(client, url)] == [b"one", b"two"]


@pytest.mark.parametrize("surplus", [b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nstale", b"junk"])
async def test_the_surplus_of_one_reply_never_answers_the_next_request(surplus, client, site):
    def chatty(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\none" + surplus)

    url = site.add("/", in_turn(chatty, reply("two")))
    assert [await get(client, url), await get(client, url)] == [b"one", b"two"]
    assert site.heard[0].port != site.heard[1].port


async def test_a_connection_serves_only_its_own_origin(client, sites):
    urls = [sites().add("/", reply(name)) for name in "ab"]
    assert [await get(client, url) for url in urls] == [b"a", b"b"]


async def test_what_arrives_on_an_idle_connection_answers_no_request(client, site):
    answered = threading.Event()

    def late_surplus(handler):
        reply("one")(handler)
        answered.wait(30)
        reply("stale")(handler)

    url = site.add("/", in_turn(late_surplus, reply("two")))
    await get(client, url)
    answered.set()
    [kept] = client._ours._pools[asyncio.get_running_loop()]._idle
    await asyncio.to_thread(eventually, lambda: not kept._socket.is_quiet)
    assert await get(client, url) == b"two"


async def test_a_strict_call_never_takes_a_lenient_ones_connection(client, site):
    url = site.add("/", reply("hi"))
    async with client.open(HttpCall("GET", url), lenient=True) as response:
        await response.read(9)
    await get(client, url)
    assert site.heard[0].port != site.heard[1].port


async def test_a_reply_sets_no_more_cookies_than_a_browser_keeps(client, site):
    values = [f"big={'x' * 5000}", *(f"c{n}=1" for n in range(400))]
    url, jar = site.add("/", reply(set_cookie="\r\nset-cookie: ".join(values))), CookieJar()
    async with client.open(HttpCall("GET", url), cookies=jar):
        assert {cookie.name for cookie in jar} == {f"c{n}" for n in range(180)}


@pytest.mark.parametrize("repeatable", [True, False])
async def test_a_post_is_sent_twice_only_if_it_may_be(repeatable, client, site):
    url = site.add("/", in_turn(reply("one"), raw(b""), reply("two")))
    await get(client, url)
    with contextlib.suppress(WebError):
        async with client.open(HttpCall("POST", url, json={}, repeatable=repeatable)):
            pass
    assert len(site.heard) == 2 + repeatable


async def test_a_body_may_be_read_by_steps(client, site):
    async with client.open(HttpCall("GET", site.add("/", reply("abcdef")))) as response:
        steps = [await response.read(limit) for limit in (0, 2, 1, 6, 9)]
    assert steps == [(b"", True), (b"ab", True), (b"a", True), *[(b"abcdef", False)] * 2]


def test_a_client_may_outlive_its_event_loop(site):
    client, url = HttpClient(), site.add("/", reply("hi", connection="close"))
    assert [asyncio.run(get(client, url)) for _ in range(2)] == [b"hi", b"hi"]


TEXT = b"tide " * 100_000
CODINGS = {
    "gzip": ("gzip", gzip.compress(TEXT)),
    "two members": ("gzip", gzip.compress(TEXT[:7]) + gzip.compress(TEXT[7:])),
    "padded": ("GZIP", gzip.compress(TEXT) + b"\0\0\0"),
    "deflate": ("deflate", zlib.compress(TEXT)),
    "bare deflate": ("deflate", zlib.compress(TEXT, wbits=-15)),
    "a charset by mistake": ("utf-8", TEXT),
}


@pytest.mark.parametrize(("coding", "data"), CODINGS.values(), ids=list(CODINGS))
async def test_bodies_are_decompressed(coding, data, client, site):
    assert await get(client, site.add("/", reply(data, content_encoding=coding))) == TEXT


EMPTY_BLOCKS = b"\0\0\0\xff\xff" * 400_000 + zlib.compress(b"hi", wbits=-15)
FAULTS = {
    "twice compressed": (reply(b"x", content_encoding="gzip, gzip"), "not offered"),
    "brotli": (reply(b"x", content_encoding="br"), "not offered"),
    "cut gzip": (reply(gzip.compress(TEXT)[:-20], content_encoding="gzip"), "damaged"),
    "empty blocks": (reply(EMPTY_BLOCKS, content_encoding="deflate"), "damaged"),
    "short body": (reply("abc", content_length=10), "broke off"),
    "not HTTP": (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), "valid HTTP"),
    "endless headers": (raw(b"HTTP/1.1 200 OK\r\n" + b"a: b\r\n" * 100_000), "valid HTTP"),
    "silence": (raw(b""), "broke off"),
}


@pytest.mark.parametrize(("route", "phrase"), FAULTS.values(), ids=list(FAULTS))
async def test_a_faulty_reply_is_a_coded_error(route, phrase, client, site, fails):
    with fails("WEB_PROVIDER_ERROR", phrase):
        await get(client, site.add("/", route))


async def test_a_header_cannot_be_split_nor_shown(client, site, fails):
    with fails("WEB_PROVIDER_ERROR", "header") as caught:
        await get(client, site.url, headers={"x-key": "secret\r\nx-evil: 1"})
    assert "secret" not in caught.value.message
    assert not site.heard


async def test_certificates_are_checked(client, tls_site, network, monkeypatch, fails):
    network.names["other.test"], network.ports[443] = ["127.0.0.1"], tls_site
    with fails("WEB_PROVIDER_ERROR", "certificate", "other.test"):
        await get(client, "https://other.test/")
    monkeypatch.delenv("SSL_CERT_FILE")
    with fails("WEB_PROVIDER_ERROR", "SSL_CERT_FILE"):
        await get(client, "https://127.0.0.1/")
    monkeypatch.setenv("SSL_CERT_FILE", "/no/such.pem")
    with fails("WEB_INVALID_SETTINGS", "/no/such.pem"):
        await get(client, "https://127.0.0.1/")


async def test_the_next_address_is_tried_when_one_is_down(client, site, network, fails):
    network.names["site.test"] = ["2a00::1", "2a00::2", "93.184.216.34"]
    network.ports[80], network.down = site, {"2a00::1"}
    await get(client, "http://site.test/")
    assert network.connections == ["2a00::1", "93.184.216.34"]
    with fails("WEB_PROVIDER_ERROR", "could not be resolved"):
        await get(client, "http://unknown.test/")
