"""A server that browsers read is read, but never with a key, and its connection is not kept."""

import datetime
import gzip
import io
import ssl
import sys
import tracemalloc
import zlib

import brotli
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from tests.support.servers import raw, reply
from webseam.web import WebError, WebService
from webseam.web.http import HttpCall, HttpClient
from webseam.web.http._codings import Decoder
from webseam.web.http._transport.mending import HeadMender

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

OK = b"HTTP/1.1 200 OK\r\n"
SIZED = b"content-length: 2\r\n\r\nhi"
CHUNKS = b"\r\n2\r\nhi\r\n0\r\n\r\n"

BAD_HEADERS = {
    "space before the colon": OK + b"X-A : b\r\n" + SIZED,
    "space in a name": OK + b"X A: b\r\n" + SIZED,
    "name beyond ASCII": OK + "X-é: b\r\n".encode() + SIZED,
    "no colon": OK + b"oops\r\n" + SIZED,
    "no name": OK + b": b\r\n" + SIZED,
    "control in a value": OK + b"X-A: b\0c\r\n" + SIZED,
    "indented first line": OK + b" X-A: b\r\n" + SIZED,
    "length before a space": OK + b"Content-Length : 2\r\n\r\nhi",
    "chunked twice": OK + b"Transfer-Encoding: chunked\r\n" * 2 + CHUNKS,
    "chunked in a list": OK + b"Transfer-Encoding: identity, Chunked\r\n" + CHUNKS,
    "chunks and a bad length": OK + b"Transfer-Encoding: chunked\r\nContent-Length: x\r\n" + CHUNKS,
}
BAD_OTHERWISE = {
    "blank line first": b"\r\n" + OK + SIZED,
    "byte order mark first": b"\xef\xbb\xbf" + OK + SIZED,
    "two spaces": b"HTTP/1.1  200  OK\r\n" + SIZED,
    "lower case": b"http/1.1 200\r\n" + SIZED,
    "no number for a length": OK + b"Content-Length: abc\r\n\r\nhi",
    "a negative length": OK + b"Content-Length: -1\r\n\r\nhi",
    "identity": OK + b"Transfer-Encoding: identity\r\n\r\nhi",
    "hints, then sloppy": b"HTTP/1.1 103 Hints\r\nlink: <a>\r\n\r\n" + OK + b"oops\r\n" + SIZED,
}
SLOPPY = BAD_HEADERS | BAD_OTHERWISE
SOUND = {
    "200 kB of headers": OK + (b"x-a: " + b"b" * 993 + b"\r\n") * 200 + SIZED,
    "30,000 headers": OK + b"a: b\r\n" * 30_000 + SIZED + b"surplus",
    "bare line feeds": b"HTTP/1.1 200 OK\ncontent-length: 2\n\nhi",
    "one length twice": OK + b"content-length: 2\r\n" + SIZED,
    "a folded header": OK + b"x-a: b\r\n c\r\n" + SIZED,
}


@pytest.fixture
def get(fetch, site):
    async def run(route, **local):
        return (await fetch(site.add("/", route), allow_private=True, **local)).body.content

    return run


async def read_strictly(url):
    async with HttpClient() as client, client.open(HttpCall("GET", url)) as response:
        return await response.read(10**6)


@pytest.mark.parametrize("data", (SLOPPY | SOUND).values(), ids=list(SLOPPY | SOUND))
async def test_a_page_is_read(data, get):
    assert await get(raw(data)) == "hi"


@pytest.mark.parametrize("data", SLOPPY.values(), ids=list(SLOPPY))
async def test_a_request_with_a_key_stays_strict(data, get, site, fails):
    with fails("WEB_PROVIDER_ERROR", "valid HTTP"):
        await get(raw(data), headers={site.url: {"x-key": "secret"}})
    with fails("WEB_PROVIDER_ERROR", "valid HTTP"):
        await read_strictly(site.url)


@pytest.mark.parametrize("name", [*BAD_HEADERS, "two spaces", "chunks and a length", "sound"])
async def test_a_connection_is_kept_only_if_no_header_was_mended(name, site):
    both = OK + b"transfer-encoding: chunked\r\ncontent-length: 9\r\n" + CHUNKS
    data = {**SLOPPY, "chunks and a length": both, "sound": OK + SIZED}[name]
    url = site.add("/", lambda handler: handler.wfile.write(data))
    async with WebService.load(local={"allow_private": True}) as web:
        assert [(await web.fetch(url)).body.content for _ in range(2)] == ["hi", "hi"]
    assert (site.heard[0].port == site.heard[1].port) is (name in ("sound", "two spaces"))


@pytest.mark.parametrize("data", SLOPPY.values(), ids=list(SLOPPY))
def test_a_head_is_mended_alike_when_it_comes_a_byte_at_a_time(data):
    mender = HeadMender()
    head = next(filter(None, (mender.feed(bytes([byte])) for byte in data)))
    assert HeadMender().feed(data).startswith(head)


UNREADABLE = {
    "two lengths": OK + b"content-length: 3\r\n" + SIZED,
    "300 kB of headers": OK + b"a: b\r\n" * 50_000 + SIZED,
    "endless blank lines": b"\r\n" * 200_000 + OK + SIZED,
    "endless hints": b"HTTP/1.1 100 Continue\r\n\r\n" * 20_000 + OK + SIZED,
    "not HTTP": b"SSH-2.0-OpenSSH\r\n",
}


@pytest.mark.parametrize("data", UNREADABLE.values(), ids=list(UNREADABLE))
async def test_what_no_browser_reads_is_an_error_that_advises_no_retry(data, get, fails):
    with fails("WEB_PROVIDER_ERROR", "valid HTTP") as caught:
        await get(raw(data))
    assert "again" not in caught.value.message


def named_gzip(data):
    with gzip.GzipFile("page.html", "wb", fileobj=(packed := io.BytesIO())) as file:
        file.write(data)
    return packed.getvalue()


TEXT = b"".join(b"tide %d " % n for n in range(20_000))
GZIP = gzip.compress(TEXT)
FORGIVEN = {
    "no trailer": ("gzip", GZIP[:-8]),
    "short trailer": ("gzip", named_gzip(TEXT)[:-3]),
    "wrong trailer": ("gzip", GZIP[:-8] + bytes(8)),
    "deflate, no trailer": ("deflate", zlib.compress(TEXT)[:-4]),
    "deflate, wrong trailer": ("deflate", zlib.compress(TEXT)[:-4] + bytes(4)),
    "brotli": ("br", brotli.compress(TEXT, quality=1)),
    "zstd": ("zstd", zstd.compress(TEXT[:7]) + zstd.compress(TEXT[7:])),
    "two layers": ("gzip, br", brotli.compress(GZIP, quality=1)),
}
WHOLE = {
    "two members": ("gzip", gzip.compress(TEXT[:7]) + named_gzip(TEXT[7:]) + b"\0\0\0"),
    "bare deflate": ("deflate", zlib.compress(TEXT, wbits=-15)),
}


@pytest.mark.parametrize(("coding", "data"), FORGIVEN.values(), ids=list(FORGIVEN))
async def test_whole_data_is_read_from_a_page_alone(coding, data, get, site, fails):
    assert await get(reply(data, content_encoding=coding)) == TEXT.decode()
    with fails("WEB_PROVIDER_ERROR"):
        await read_strictly(site.url)


@pytest.mark.parametrize(("coding", "data"), FORGIVEN.values(), ids=list(FORGIVEN))
async def test_data_that_is_cut_midway_is_an_error(coding, data, get, fails):
    with fails("WEB_PROVIDER_ERROR", "damaged"):
        await get(reply(data[: len(data) // 2], content_encoding=coding))


def zstd_with_window(log):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: log})
    return packer.compress(b"hi") + packer.flush()


@pytest.mark.parametrize(
    ("coding", "data"),
    [("zstd", zstd_with_window(27)), ("gzip, gzip, gzip", gzip.compress(gzip.compress(GZIP)))],
    ids=["a window of 128 MB", "three layers"],
)
async def test_compression_that_asks_too_much_is_refused(coding, data, get, fails):
    with fails("WEB_PROVIDER_ERROR", "compress"):
        await get(reply(data, content_encoding=coding))


@given(st.sampled_from(sorted(FORGIVEN | WHOLE)), st.integers(0, 60), st.integers(1, 30))
def test_a_body_may_be_split_anywhere(name, bytewise, last):
    coding, data = (FORGIVEN | WHOLE)[name]
    packets = [*(data[n : n + 1] for n in range(bytewise)), data[bytewise:-last], data[-last:]]
    decoder = Decoder(coding, lenient=True)
    assert b"".join(piece for packet in packets for piece in decoder.feed(packet)) == TEXT
    decoder.finish()


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_a_bomb_is_opened_only_as_far_as_it_is_read(coding):
    pack = {
        "gzip": gzip.compress,
        "br": lambda d: brotli.compress(d, quality=1),
        "zstd": zstd.compress,
    }
    pieces = Decoder(coding, lenient=True).feed(pack[coding](bytes(30_000_000)))
    tracemalloc.start()
    next(pieces)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000


@pytest.fixture
def secure(sites, authority, monkeypatch):
    """A site with the given certificate, which speaks only TLS 1.2 if given ciphers."""
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)

    def start(name="127.0.0.1", ciphers=None, key_type=trustme.KeyType.ECDSA, **dates):
        site = sites(authority.issue_cert(name, key_type=key_type, **dates))
        if ciphers:
            site.socket.context.maximum_version = ssl.TLSVersion.TLSv1_2
            site.socket.context.set_ciphers(ciphers)
        return site.add("/", reply("hi"))

    return start


@pytest.mark.parametrize("cipher", ["ECDHE-RSA-AES128-SHA", "AES128-GCM-SHA256"])
async def test_older_ciphers_serve_for_a_page_alone(cipher, secure, fetch):
    url = secure(ciphers=cipher, key_type=trustme.KeyType.RSA)
    assert (await fetch(url, allow_private=True)).body.content == "hi"
    with pytest.raises(WebError):
        await read_strictly(url)


async def test_a_proxy_is_held_to_the_usual_ciphers(secure, fetch, fails, monkeypatch):
    proxy = secure(ciphers="AES128-GCM-SHA256", key_type=trustme.KeyType.RSA)
    monkeypatch.setenv("HTTP_PROXY", proxy)
    with fails("WEB_PROVIDER_ERROR", "cipher in common"):
        await fetch("http://site.test/", allow_private=True)


PAST = {"not_before": datetime.datetime(2001, 1, 1), "not_after": datetime.datetime(2002, 1, 1)}
TLS_FAULTS = {
    "expired": (PAST, "clock"),
    "another name": ({"name": "other.test"}, "another name"),
    "anonymous": ({"ciphers": "aNULL:@SECLEVEL=0"}, "cipher in common"),
    "unencrypted": ({"ciphers": "eNULL:@SECLEVEL=0"}, "cipher in common"),
}


@pytest.mark.parametrize(("how", "advice"), TLS_FAULTS.values(), ids=list(TLS_FAULTS))
async def test_the_advice_fits_what_is_wrong_with_tls(how, advice, secure, fetch, fails):
    with fails("WEB_PROVIDER_ERROR", advice) as caught:
        await fetch(secure(**how), allow_private=True)
    assert "SSL_CERT_FILE" not in caught.value.message


async def test_https_to_a_plain_port_says_so(site, fetch, fails):
    site.RequestHandlerClass = type(
        "Greets", (site.RequestHandlerClass,), {"handle": raw(OK + SIZED)}
    )
    with fails("WEB_PROVIDER_ERROR", "serves HTTPS"):
        await fetch(site.url.replace("http", "https"), allow_private=True)
