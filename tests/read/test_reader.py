# ruff: noqa: E501
import asyncio
import json
import subprocess
import sys
from pathlib import Path

import attrs
import httpx
import pytest

from tests.support.servers import drip, redirect, reply
from tests.support.services import service
from webseam.extract import Anchor, Heading
from webseam.read import BlockingWebReader, WebPage, WebReader
from webseam.tools import BlockingWebTools
from webseam.web import HtmlBody, Settings, WebError, WebFetchResult
from webseam.web.testing import FakeFetch

pytestmark = pytest.mark.usefixtures("shared_workers")

URL = "https://a.org/"
ARTICLE = "<title>Tides</title><p>Spring tides are the strongest, and neap tides the weakest."
SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
CHALLENGE = "<title>Just a moment...</title><p>Checking your browser before accessing the site."


async def test_a_long_page_comes_whole_and_goes_to_json_and_back(reader, site):
    sections = (f"<h2 id=s{n}>Part {n}</h2><p>{'The tide turns. ' * 50}" for n in range(60))
    site.add("/tides", reply(f"<html lang=en><title>Tides</title><main>{''.join(sections)}"))
    asked = site.add("/old", redirect("/tides"))
    page = await reader.read(asked)
    assert (page.requested_url, page.url) == (asked, f"{site.url}/tides")
    assert (page.status_code, page.title, page.provider) == (200, "Tides", "local")
    assert page.markdown.count("The tide turns.") == 3000
    assert (page.author, page.published_at, page.page_count) == (None, None, None)
    assert page.markdown[page.outline[-1].offset :].startswith("## Part 59")
    assert WebPage.from_json(page.to_json()) == page


def test_a_page_that_the_first_release_wrote_opens_whole():
    written = Path(__file__).with_name("page_of_0.1.0.json").read_text(encoding="utf-8")
    page = WebPage.from_json(written)
    assert json.loads(written).items() <= json.loads(page.to_json()).items()
    assert page.markdown[page.section(page.fragment).start :].startswith("## Terms")


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"url": 1, "outline": 2}', "[" * 100_000])
def test_other_json_is_no_page(text):
    with pytest.raises(ValueError):
        WebPage.from_json(text)


PAGE = WebPage(
    url=URL,
    status_code=200,
    markdown="x" * 100,
    outline=(Heading(1, "Manual", 0), Heading(2, "Good to know!", 40), Heading(2, "Last", 80)),
    anchors=(
        Anchor("Type", 1, 2),
        Anchor("type", 2, 3),
        Anchor("größe", 3, 4),
        Anchor("user-content-setup", 4, 5),
        Anchor("page=2", 5, 6),
    ),
)


@pytest.mark.parametrize(
    ("fragment", "extent"),
    [
        ("type", (2, 3)),
        ("#Type", (1, 2)),
        ("gr%C3%B6%C3%9Fe", (3, 4)),
        ("Setup", (4, 5)),
        ("page=2&zoom=50", (5, 6)),
        ("good-to-know", (40, 80)),
        ("manual", (0, 100)),
        ("absent", None),
        ("-", None),
    ],
)
def test_a_fragment_leads_to_its_section(fragment, extent):
    section = PAGE.section(fragment)
    assert (section and (section.start, section.end)) == extent


@pytest.mark.parametrize(
    ("written", "downloaded", "fragment"),
    [
        ("#tag/users", "", "tag/users"),
        ("#/guide#setup", "#/guide", "setup"),
        ("#!about", "#!about", None),
        ("#:~:text=tide", "", None),
    ],
)
async def test_a_route_is_part_of_the_address_and_a_place_is_not(written, downloaded, fragment):
    async with WebReader(service(fake := FakeFetch())) as reader:
        assert (await reader.read(URL + written)).fragment == fragment
    assert fake.requests[0].url == URL + downloaded


async def test_one_callers_abort_leaves_a_shared_download_to_the_others(reader, site, fails):
    url, abort = site.add("/", route := drip()), asyncio.Event()
    patient = asyncio.create_task(reader.read(url))
    leaving = asyncio.create_task(reader.read(url, abort=abort))
    await asyncio.to_thread(route.started.wait, 30)
    abort.set()
    with fails("WEB_ABORTED"):
        await leaving
    assert not patient.done()
    patient.cancel()


async def test_the_keys_of_the_tools_table_bind_the_reader(site, fails):
    tables = {"tools": {"fetch_timeout": 0.2, "max_results": 3}, "local": {"allow_private": True}}
    async with WebReader.load(**tables) as reader:
        with fails("WEB_FETCH_TIMEOUT"):
            await reader.read(site.add("/", drip()))


def serving(name, html, status=200, **options):
    page = WebFetchResult(url=URL, status_code=status, body=HtmlBody(html))
    return FakeFetch(name, pages={URL: page}, **options)


def failing(name, code="WEB_PROVIDER_ERROR"):
    return FakeFetch(name, error=WebError("It broke.", code))


# fmt: off
ATTEMPTS = {
    "a static page starts no browser":
        ("auto", [serving("local", ARTICLE), serving("browser", ARTICLE)], ["local"], "local"),
    "a shell is rendered":
        ("auto", [serving("local", SHELL), serving("browser", ARTICLE)], ["local", "browser"], "browser"),
    "unless rendering is off":
        ("never", [serving("local", SHELL), serving("browser", ARTICLE)], ["local"], "local"),
    "or the browser is not usable":
        ("auto", [serving("local", SHELL), serving("browser", ARTICLE, usable=False)], ["local"], "local"),
    "or another provider fetched it":
        ("auto", [serving("acme", SHELL), serving("browser", ARTICLE)], ["acme"], "acme"),
    "a challenge is not rendered":
        ("auto", [serving("local", CHALLENGE, 403), serving("browser", ARTICLE)], ["local"], "local"),
    "a render that adds nothing is dropped":
        ("auto", [serving("local", SHELL), serving("browser", SHELL)], ["local", "browser"], "local"),
    "and so is one that leaves only the title":
        ("auto", [serving("local", SHELL), serving("browser", "<title>App</title>")], ["local", "browser"], "local"),
    "always means the browser alone":
        ("always", [serving("local", ARTICLE), serving("browser", ARTICLE)], ["browser"], "browser"),
    "a 403 moves on":
        ("auto", [serving("local", "No", 403), serving("jina", ARTICLE)], ["local", "jina"], "jina"),
    "a challenge moves on":
        ("auto", [serving("local", CHALLENGE), serving("jina", ARTICLE)], ["local", "jina"], "jina"),
    "a shell that could not be rendered moves on":
        ("auto", [serving("local", SHELL), failing("browser"), serving("jina", ARTICLE)], ["local", "browser", "jina"], "jina"),
    "unless a guard stopped its script":
        ("auto", [serving("local", SHELL), failing("browser", "WEB_BLOCKED_URL"), serving("jina", ARTICLE)], ["local", "browser"], "local"),
    "a rendered shell does not":
        ("auto", [serving("local", SHELL), serving("browser", ARTICLE), serving("jina", ARTICLE)], ["local", "browser"], "browser"),
    "nor does a 404":
        ("auto", [serving("local", "Gone", 404), serving("jina", ARTICLE)], ["local"], "local"),
    "a later failure leaves the page in hand":
        ("auto", [serving("local", "No", 403), failing("jina")], ["local", "jina"], "local"),
}
# fmt: on


def reader_of(providers, render="auto"):
    named = [each.id for each in providers if each.id != "browser"]
    web = service(*providers, fetch_provider=named)
    return WebReader(web, Settings.load(read={"render": render}))


@pytest.mark.parametrize(
    ("render", "providers", "asked", "answer"), ATTEMPTS.values(), ids=list(ATTEMPTS)
)
async def test_further_providers_are_asked_only_when_they_may_help(
    render, providers, asked, answer
):
    async with reader_of(providers, render) as reader:
        assert (await reader.read(URL)).provider == answer
    assert [each.id for each in providers if each.requests] == asked


async def test_a_guards_refusal_is_final(fails):
    providers = [failing("local", "WEB_BLOCKED_URL"), serving("jina", ARTICLE)]
    async with reader_of(providers) as reader:
        with fails("WEB_BLOCKED_URL"):
            await reader.read(URL)
    assert not providers[1].requests


async def test_a_named_browser_renders_a_shell_once():
    async with reader_of([serving("local", SHELL), browser := failing("browser")]) as reader:
        await reader.read(URL, provider="local,browser")
    assert len(browser.requests) == 1


async def test_a_failed_render_is_told_and_tried_again():
    browser = serving("browser", ARTICLE, error=WebError("It crashed."))
    async with reader_of([serving("local", SHELL), browser]) as reader:
        page = await reader.read(URL)
        assert (page.problem, page.notice) == ("script-shell", "Rendering it failed: It crashed.")
        browser.error = None
        assert "strongest" in (await reader.read(URL)).markdown


async def test_a_placeholder_that_stays_is_told_and_tried_again():
    browser = serving("browser", "<div id=app>Loading...</div>")
    async with reader_of([serving("local", SHELL), browser]) as reader:
        page = await reader.read(URL)
        await reader.read(URL)
    assert (page.problem, len(browser.requests)) == ("script-shell", 2)
    assert "did not load its content" in page.notice


async def test_a_page_is_frozen(reader, site):
    page = await reader.read(site.add("/", reply(ARTICLE)))
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        page.markdown = "changed for the next caller"


async def test_a_rendered_page_is_not_kept_for_a_reader_with_another_browser():
    async with reader_of([serving("local", SHELL), serving("browser", ARTICLE)]) as reader:
        assert (await reader.read(URL)).provider == "browser"
        reader.web.remove_fetch("browser")
        assert (await reader.read(URL)).problem == "script-shell"


def test_the_reader_and_the_tools_send_through_the_callers_transport(site):
    mock = httpx.MockTransport(lambda request: httpx.Response(200, html=ARTICLE))
    options = {"wrap_transport": lambda ours: mock, "local": {"allow_private": True}}
    with BlockingWebReader.load(**options) as reader, BlockingWebTools.load(**options) as tools:
        assert reader.read(site.url).title == "Tides"
        assert "strongest" in tools.call("web_fetch", {"url": site.url}).text
    assert site.heard == []


def test_importing_the_tools_loads_no_converter():
    program = "import sys, webseam.tools, webseam.read; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = ("numpy", "selectolax", "webseam.extract._formats", "webseam.read._views", "sqlite3")
    assert [name for name in loaded if name.startswith(heavy)] == []


async def test_a_read_keeps_to_the_provider_that_it_chose_first():
    web = service(FakeFetch())
    async with WebReader(web) as reader:
        reading = asyncio.create_task(reader.read(URL))
        await asyncio.sleep(0)
        web.register_fetch(FakeFetch(id="later"))  # A second choice would be ambiguous.
        assert (await reading).provider != "later"
