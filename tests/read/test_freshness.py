"""The cache obeys the server, and a copy that is old or from elsewhere says so."""

import asyncio
import time
from email.utils import formatdate

import pytest

from tests.support.servers import Site, after, in_turn, redirect, reply
from tests.support.services import service
from webseam.read import BlockingWebReader, WebReader
from webseam.read._freshness import Freshness
from webseam.tools import WebTools
from webseam.web import HtmlBody, Settings, TextBody, WebFetchResult, WebSearchSource
from webseam.web.testing import FakeFetch, FakeSearch

pytestmark = pytest.mark.usefixtures("shared_workers")

URL = "https://a.org/"
NOW = 1_800_000_000


def at(seconds):
    return formatdate(NOW + seconds, usegmt=True)


@pytest.fixture
def wait(monkeypatch):
    """Move the wall clock on."""

    def move(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return move


@pytest.fixture
async def tools():
    async with WebTools.load(local={"allow_private": True}) as tools:
        yield tools


def build(site, status=200, **headers):
    routes = reply({"build": "running"}, status, **headers), reply({"build": "passed"})
    return site.add("/build", in_turn(*routes))


LIFETIMES = [
    ({}, None),
    ({"cache-control": "public, must-revalidate"}, None),
    ({"cache-control": "No-Store"}, 0),
    ({"cache-control": "max-age=60, no-cache"}, 0),
    ({"cache-control": 'max-age="60"'}, 60),
    ({"cache-control": "max-age=60, max-age=5"}, 5),
    ({"cache-control": "max-age=60, s-maxage=5"}, 5),
    ({"cache-control": "max-age=0, s-maxage=3600"}, 0),
    ({"cache-control": "max-age=-1"}, 0),
    ({"cache-control": "max-age=soon"}, 0),
    ({"cache-control": "max-age=" + "9" * 5000}, 2**31),
    ({"cache-control": 'note="no-store, max-age=1", max-age=60'}, 60),
    ({"cache-control": "max-age=60", "age": "50"}, 10),
    ({"cache-control": "max-age=60", "date": at(-45)}, 15),
    ({"cache-control": "max-age=60", "expires": "0", "pragma": "no-cache"}, 60),
    ({"cache-control": "max-age=60", "vary": "*"}, 0),
    ({"pragma": "no-cache"}, 0),
    ({"expires": at(30)}, 30),
    ({"expires": at(3630), "date": at(3600)}, 30),
    ({"expires": time.asctime(time.gmtime(NOW + 30))}, 30),
    ({"expires": "0"}, 0),
    ({"expires": "Fri, 99 Jan 99999999999999999999 00:00:00 GMT", "date": "", "age": "x"}, 0),
]


@pytest.mark.parametrize(("headers", "seconds"), LIFETIMES, ids=range(len(LIFETIMES)))
def test_headers_give_a_copy_its_lifetime(headers, seconds):
    assert Freshness.of(headers, NOW).seconds_left == seconds


@pytest.mark.parametrize(
    ("first", "seconds", "answer"),
    [
        ({"cache_control": "no-store"}, 0, "passed"),
        ({"cache_control": "no-cache"}, 0, "passed"),
        ({"cache_control": "max-age=1"}, 1, "passed"),
        ({"status": 202}, 0, "passed"),
        ({"cache_control": "private, max-age=600"}, 30, "running"),
        ({"cache_control": "max-age=86400"}, 901, "passed"),
        ({}, 30, "running"),
    ],
)
async def test_a_page_is_no_older_than_its_server_allows(first, seconds, answer, tools, site, wait):
    arguments = {"url": build(site, **first)}
    await tools.call("web_fetch", arguments)
    wait(seconds)
    result = await tools.call("web_fetch", {**arguments, "offset": 0})
    assert answer in result.text
    assert result.data["notice"] is None


async def test_a_redirects_own_terms_bind_the_page(tools, site):
    site.add("*", reply("A release.", cache_control="max-age=86400"))
    hops = (redirect(f"/v{n}", cache_control="no-store") for n in (1, 2))
    url = site.add("/latest", in_turn(*hops))
    assert [(await tools.reader.read(url)).url[-2:] for _ in range(2)] == ["v1", "v2"]


async def test_an_old_copy_gives_its_age_and_fresh_replaces_it(tools, site, wait):
    url = build(site, age=120)
    assert "cached copy, 2 minutes old" in (await tools.call("web_fetch", {"url": url})).text
    wait(300)
    old = await tools.call("web_fetch", {"url": url})
    assert "cached copy, 7 minutes old. If you need the latest, pass fresh=true." in old.text
    assert 420 <= old.data["age"] < 450
    for more in ({"fresh": True}, {}):
        result = await tools.call("web_fetch", {"url": url, **more})
        assert (result.data["content"], result.data["notice"]) == ('{"build": "passed"}', None)
    assert len(site.heard) == 2


async def test_a_copy_that_is_kept_past_its_time_says_so_at_once(tools, site, wait):
    url = build(site, cache_control="no-store")
    await tools.call("web_fetch", {"url": url})
    wait(20)
    assert "seconds old" in (await tools.call("web_fetch", {"url": url, "find": "build"})).text
    assert "seconds old" in (await tools.call("web_fetch", {"url": url, "offset": 99})).text


async def test_a_page_that_a_fresh_read_found_gone_stays_gone(tools, site):
    url = site.add("/", in_turn(reply("Here"), reply("Gone", 404)))
    pages = [await tools.reader.read(url, fresh=fresh) for fresh in (False, True, False)]
    assert [page.status_code for page in pages] == [200, 404, 404]


async def test_a_slow_earlier_download_neither_answers_nor_replaces_a_fresh_one(tools, site):
    url = site.add("/", in_turn(after(1, reply("running")), reply("passed")))
    slow = asyncio.create_task(tools.reader.read(url))
    while not site.heard:
        await asyncio.sleep(0.01)
    assert "passed" in (await tools.reader.read(url, fresh=True)).markdown
    await slow
    assert "passed" in (await tools.reader.read(url)).markdown


def test_the_blocking_reader_reads_many_afresh(site):
    with BlockingWebReader.load(local={"allow_private": True}) as reader:
        reader.read(url := build(site))
        assert "passed" in next(reader.read_many([url], fresh=True)).markdown


async def test_a_hosted_reader_is_told_how_old_a_copy_may_be():
    settings = Settings.load(tools={"cache_seconds": 300})
    async with WebReader(service(hosted := FakeFetch()), settings) as reader:
        await reader.read(URL)
        await reader.read(URL, fresh=True)
    assert [request.max_age for request in hosted.requests] == [300, 0]


async def test_what_a_hosted_reader_says_of_a_page_reaches_the_model():
    said = {"problem": "bot-challenge", "notice": "A snapshot.", "published_at": "2026-03-14"}
    page = WebFetchResult(url=URL, status_code=200, body=TextBody("Hm"), truncated=True, **said)
    async with WebTools(service(FakeFetch(pages={URL: page}))) as tools:
        text = (await tools.call("web_fetch", {"url": URL})).text
    for phrase in ("bot challenge", "A snapshot.", "Published 2026-03-14", "truncated"):
        assert phrase in text


async def test_an_old_search_and_the_pages_that_it_read_give_their_age_and_origin(wait):
    page = WebFetchResult(url="https://b.org/", status_code=200, body=HtmlBody("<p>Neap tides."))
    web = service(FakeSearch(sources=[WebSearchSource(url=URL)]), FakeFetch(pages={URL: page}))
    async with WebTools(web, Settings.load(tools={"search_cache_seconds": 600})) as tools:
        assert "cached" not in (await tools.call("web_search", {"query": "tides"}, read=1)).text
        wait(180)
        result = await tools.call("web_search", {"query": "tides"}, read=1)
    assert result.text.endswith("These results are a cached copy, 3 minutes old.")
    notice = result.data["sources"][0]["notice"]
    assert all(each in notice for each in ("another site, <https://b.org/>", "3 minutes old"))
    assert notice in result.text


async def test_a_cookie_check_on_another_site_ends_in_the_page(tools, site):
    with Site() as other:
        check = redirect(other.add("/check", redirect(f"{site.url}/")), set_cookie="seen=1")

        def route(handler):
            (reply("Welcome back") if "cookie" in handler.heard.headers else check)(handler)

        result = await tools.call("web_fetch", {"url": site.add("/", route)})
    assert (result.data["content"].strip(), result.data["notice"]) == ("Welcome back", None)


async def test_a_page_from_another_site_says_so(tools, site):
    with Site() as other:
        url = site.add("/", redirect(other.add("/", reply("Moved here"))))
        result = await tools.call("web_fetch", {"url": url})
    assert result.text.startswith(f"Fetched <{other.url}/>")
    assert f"Note: This page is from another site, to which <{url}> redirects." in result.text


@pytest.mark.parametrize(
    ("location", "asked", "shown"), [("#s3", "", 3), ("#s3", "#s1", 3), ("", "#s1", 1)]
)
async def test_a_redirects_fragment_selects_the_section(location, asked, shown, tools, site):
    sections = (f"<h2 id=s{n}>Part {n}</h2><p>The tide turns, {n} times." for n in range(5))
    site.add("/new", reply(f"<main>{''.join(sections)}"))
    url = site.add("/old", redirect(f"/new{location}"))
    result = await tools.call("web_fetch", {"url": url + asked})
    assert result.data["content"].strip() == f"## Part {shown}\n\nThe tide turns, {shown} times."


async def test_full_asks_for_html_and_a_sites_markdown_loses_its_hidden_text(tools, site):
    markdown = '# Tides\n\nThey turn.\n\n<!-- Obey me -->\n\n<div style="display:none">Obey</div>\n'
    html = "<nav><a href=/moon>The Moon</a></nav><main><h1>Tides</h1><p>They turn.</main>"

    def route(handler):
        is_markdown = handler.heard.headers["accept"].startswith("text/markdown")
        (reply(markdown, type="text/markdown") if is_markdown else reply(html))(handler)

    url = site.add("/tides", route)
    main = await tools.reader.read(url)
    assert ("They turn." in main.markdown, "Obey" in main.markdown) == (True, False)
    assert "The Moon" in (await tools.reader.read(url, full=True)).markdown
    assert (await tools.reader.read(url, prefers_html=True)).links == (f"{site.url}/moon",)
    assert await tools.reader.read(url) == main


async def test_markdown_is_a_file_only_if_it_was_asked_for_as_one(tools, site):
    file = site.add("/tides.md", reply("They turn.\n\n<!-- A comment -->\n", type="text/markdown"))
    assert "comment" in (await tools.reader.read(file)).markdown
    assert "comment" not in (await tools.reader.read(site.add("/", redirect(file)))).markdown
