"""`download` gives whatever could be a document, as it came."""

import pytest

from tests.support.servers import drip, redirect, reply
from webseam.web import WebService

ZIP = b"PK\x03\x04\x14\x00" + bytes(3000)
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


@pytest.fixture
def download(site):
    async def run(route, **local):
        async with WebService.load(local={"allow_private": True, **local}) as web:
            return await web.download(site.add("/", route))

    return run


@pytest.mark.parametrize(
    ("type", "data"),
    [
        (DOCX, ZIP),
        ("application/gzip", b"\x1f\x8b\x08"),
        ("application/vnd.ms-excel", b"a,b"),
        ("text/html; charset=latin1", b"caf\xe9"),
        (None, b"\0\1\2"),
    ],
    ids=range(5),
)
async def test_nothing_is_decoded(type, data, download):
    got = await download(reply(data, type=type), max_chars=2)
    assert (got.content, got.content_type, got.max_chars, got.truncated) == (data, type, 2, False)


@pytest.mark.parametrize("type", ["audio/mpeg", "video/mp4", "font/woff2"])
async def test_what_is_never_a_document_is_refused_unread(type, download, fails):
    with fails("WEB_UNSUPPORTED_CONTENT_TYPE", type):
        await download(drip(f"HTTP/1.1 200 OK\r\ncontent-type: {type}\r\n\r\n".encode()))


@pytest.mark.parametrize(
    ("type", "length"), [(DOCX, len(ZIP)), (DOCX, None), (None, None), ("text/plain", None)]
)
async def test_a_file_has_its_own_limit_and_is_never_cut(type, length, download, fails):
    route = reply(ZIP, type=type, content_length=length)
    assert (await download(route, max_bytes=100, max_pdf_bytes=100)).content == ZIP
    with fails("WEB_FETCH_TOO_LARGE", "2,000", "max_document_bytes"):
        await download(route, max_document_bytes=2000)


@pytest.mark.parametrize(
    ("type", "data"), [(DOCX, ZIP), ("text/rtf", b"{\\rtf1" + b" " * 3000)], ids=["docx", "rtf"]
)
async def test_of_two_equal_limits_the_right_one_is_named(type, data, download, fails):
    with fails("WEB_FETCH_TOO_LARGE", "max_document_bytes"):
        await download(reply(data, type=type), max_pdf_bytes=2000, max_document_bytes=2000)


@pytest.mark.parametrize("start", [b"%PDF-1.7\n", ZIP], ids=["pdf", "office"])
async def test_a_file_of_50_mb_is_fetched(start, download):
    got = await download(reply(start.ljust(50_000_000, b"\0"), type=None))
    assert (len(got.content), got.truncated) == (50_000_000, False)


async def test_text_of_no_stated_type_gets_no_more_room_than_other_text(download):
    got = await download(reply("a,b\n" * 999, type=None), max_bytes=2000)
    assert (len(got.content), got.truncated) == (2000, True)


async def test_the_headers_of_caching_are_kept_and_a_redirect_adds_its_own(site, download):
    site.add(
        "/v3", reply(Cache_Control="max-age=9", ETag='"a"', set_cookie="a=1", x_robots_tag="none")
    )
    got = await download(redirect("/v3", cache_control="no-store"))
    assert got.headers == {
        "cache-control": "max-age=9, no-store",
        "etag": '"a"',
        "x-robots-tag": "none",
    }


async def test_the_request_says_whether_html_and_a_fresh_copy_are_wanted(site):
    async with WebService.load(local={"allow_private": True}) as web:
        await web.download(site.url, max_age=60)
        await web.download(site.url, prefers_html=True, max_age=0)
    usual, asked = (heard.headers for heard in site.heard)
    assert ("markdown" in usual["accept"], usual.get("cache-control")) == (True, None)
    assert ("markdown" in asked["accept"], asked.get("cache-control")) == (False, "no-cache")


async def test_text_is_cut(download):
    got = await download(reply("a,b\n" * 999, type="text/csv", content_length=None), max_bytes=8)
    assert (got.content, got.truncated) == (b"a,b\na,b\n", True)
