import functools
import gzip

import pytest

from tests.support.servers import after, drip, redirect, reply
from webseam.fetch.local import LocalFetch
from webseam.web import Download, HtmlBody, PdfBody, TextBody

PDF = b"%PDF-1.7\n\x00\x01" + b"x" * 3000


@pytest.fixture
def get(fetch, site):
    return lambda route, **local: fetch(site.add("/", route), allow_private=True, **local)


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("file:///etc/passwd", "WEB_INVALID_URL"),
        ("ftp://me:secret@site.test/", "WEB_INVALID_URL"),
        ("site.test/page", "WEB_INVALID_URL"),
        ("http://", "WEB_INVALID_URL"),
        ("http://site.test:99999/", "WEB_INVALID_URL"),
        pytest.param("http://site.test/" + "a" * 8192, "WEB_INVALID_URL", id="too long"),
        ("http://me:secret@site.test/", "WEB_BLOCKED_URL"),
        ("http://secret@site.test/", "WEB_BLOCKED_URL"),
    ],
)
async def test_a_bad_url_is_refused_unsent(url, code, fetch, network, fails):
    with fails(code) as caught:
        await fetch(url)
    assert "secret" not in caught.value.message
    assert network.lookups == []


async def test_it_says_who_it_is_and_asks_for_markdown_first(get, site):
    await get(reply())
    assert site.heard[0].headers["user-agent"].startswith("webseam/")
    assert site.heard[0].headers["accept"].startswith("text/markdown,")


@pytest.mark.parametrize("status", [404, 429, 500])
async def test_any_status_is_a_result_and_is_not_retried(status, get, site):
    page = await get(reply("sorry", status, retry_after=7))
    assert (page.status_code, page.body, page.retry_after) == (status, HtmlBody("sorry"), 7)
    assert len(site.heard) == 1


KINDS = [
    ("application/xhtml+xml", b"<html/>", "html"),
    ("TEXT/HTML ; charset=UTF-8", b"hi", "html"),
    ("text/plain", b"<html>", "text/plain"),
    ("text/markdown", b"# Hi", "text/markdown"),
    ("application/ld+json", b"{}", "application/ld+json"),
    ("application/atom+xml", b"<feed/>", "application/atom+xml"),
    ("application/pdf", PDF, "pdf"),
    ("text/html", PDF, "pdf"),
    ("application/pdf", b"<!DOCTYPE html>Sign in", "html"),
    ("application/octet-stream", PDF, "pdf"),
    ("binary/octet-stream", b"\xef\xbb\xbf\n <!doctype HTML>", "html"),
    (None, "<html>".encode("utf-16"), "html"),
    (None, b'{"a": 1}', "application/json"),
    (None, b"<?xml version='1.0'?><rss/>", "application/xml"),
    (None, b"<stdio.h> is a header", "text/plain"),
    ("", b"", "text/plain"),
]


@pytest.mark.parametrize(("type", "data", "kind"), KINDS, ids=range(len(KINDS)))
async def test_the_kind_comes_from_the_header_or_the_first_bytes(type, data, kind, get):
    body = (await get(reply(data, type=type))).body
    assert getattr(body, "media_type", body.kind) == kind


@pytest.mark.parametrize(
    ("type", "data"),
    [("image/png", b"png"), ("application/zip", b"PK\3\4"), (None, b"\x89PNG\r\n\x1a\n\0\0")],
)
async def test_other_kinds_are_refused(type, data, get, fails):
    with fails("WEB_UNSUPPORTED_CONTENT_TYPE"):
        await get(reply(data, type=type))


async def test_text_is_decoded_as_a_browser_would(get):
    page = await get(reply("镕 €".encode("gb18030"), type="text/plain; charset=gb2312"))
    assert page.body == TextBody("镕 €")


@pytest.mark.parametrize(
    ("type", "start"),
    [
        ("text/html", '<meta charset="koi8-r">'),
        ("text/xml", '<?xml version="1.0" encoding="koi8-r"?>'),
    ],
)
async def test_html_and_xml_may_name_their_own_encoding(type, start, get):
    assert (await get(reply(f"{start}я".encode("koi8-r"), type=type))).body.content.endswith("я")


@pytest.mark.parametrize(
    "type", ["application/json", "text/markdown", "text/plain", "text/csv", "text/xml"]
)
async def test_other_text_obeys_no_meta_that_it_quotes(type, get):
    text = '{"html": "<meta charset=gbk>", "word": "café 潮汐"}'
    assert (await get(reply(text, type=type))).body.content == text


@pytest.mark.parametrize("type", ["image/png", "application/pdf"])
async def test_an_error_status_is_a_result_whatever_its_body(type, get):
    page = await get(reply(b"", 429, type=type, retry_after=7))
    assert (page.status_code, page.retry_after, page.body) == (429, 7, TextBody(""))


async def test_a_maze_of_tags_is_not_searched_for_a_refresh(get):
    maze = "<svg>" + "<g>" * 500_000 + "</x>" * 500_000 + '<meta http-equiv=refresh content="0;/x">'
    assert (await get(reply(maze))).body.content == maze


async def test_a_file_whose_declared_length_is_over_the_cap_is_refused_unread(get, fails):
    with fails("WEB_FETCH_TOO_LARGE", "50,000,000", "max_pdf_bytes"):
        await get(drip(b"HTTP/1.1 200 OK\r\ncontent-length: 50000001\r\n\r\n" + PDF))


async def test_a_specification_of_12_mb_is_read_whole(get):
    page = await get(reply("<p>The user agent must.\n" * 500_000))
    assert (len(page.body.content), page.truncated) == (12_000_000, False)


async def test_a_cut_inside_a_character_garbles_nothing_before_it(get):
    page = await get(reply("潮汐是海水的涨落。" * 500, type="text/plain"), max_bytes=2701)
    assert page.body.content.startswith("潮汐是海水的涨落。" * 100)


@pytest.mark.parametrize("sent", [{}, {"content_length": None}], ids=["declared", "undeclared"])
@pytest.mark.parametrize(
    ("limits", "length", "truncated"),
    [
        ({"max_bytes": 5000}, 5000, False),
        ({"max_bytes": 50}, 50, True),
        ({"max_chars": 9}, 9, True),
    ],
)
async def test_other_bodies_are_cut_and_marked(limits, length, truncated, sent, get):
    page = await get(reply("x" * 5000, **sent), **limits)
    assert (len(page.body.content), page.truncated) == (length, truncated)


@pytest.mark.parametrize("type", ["application/pdf", "application/octet-stream"])
@pytest.mark.parametrize("length", [len(PDF), None])
async def test_a_pdf_has_its_own_cap_and_is_never_cut(type, length, get, fails):
    route = reply(PDF, type=type, content_length=length)
    assert (await get(route, max_bytes=100)).body == PdfBody(PDF)
    with fails("WEB_FETCH_TOO_LARGE", "max_pdf_bytes"):
        await get(route, max_pdf_bytes=2000)


async def test_a_compression_bomb_is_cut_like_any_long_body(get):
    bomb = gzip.compress(b"a" * 50_000_000) * 100
    page = await get(reply(bomb, type="text/plain", content_encoding="gzip"))
    assert (len(page.body.content), page.truncated) == (20_000_000, True)


SLOW = {
    "a dripping body": drip,
    "dripping headers": functools.partial(drip, b"HTTP/1.1 200 OK\r\nx-slow: "),
    "slow hops": lambda: after(0.2, redirect("/")),
}


@pytest.mark.parametrize("route", SLOW.values(), ids=list(SLOW))
async def test_one_deadline_covers_everything(route, get, fails):
    with fails("WEB_FETCH_TIMEOUT", "0.5 s"):
        await get(route(), timeout=0.5)


async def test_decoding_keeps_what_a_subclass_says_of_a_page():
    rendered = Download(
        url="https://a.org/", status_code=200, content="<p>Ebb", notice="It goes on."
    )
    assert (await LocalFetch().decode(rendered)).notice == "It goes on."
