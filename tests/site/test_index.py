"""The index follows its site, and loses nothing to an outage or an interruption."""

import asyncio
import sqlite3
import threading
from contextlib import closing, suppress

import pytest

from tests.site.pages import page, requested, text
from tests.support.servers import raw, redirect, reply
from webseam.site import SiteIndex
from webseam.web import WebError

pytestmark = pytest.mark.usefixtures("many_runs")


@pytest.fixture
async def refresh(crawler, site):
    """Index a site of three pages, and give a function that changes and indexes it again."""
    site.routes = {
        "/": page("Home", "wheel", "weir"),
        "/wheel": page("Wheel"),
        "/weir": page("Weir"),
    }
    await crawler().index(site.url)

    async def again(routes, **table):
        site.routes |= routes
        return await crawler(**table).index(site.url)

    return again


async def test_a_refresh_takes_in_what_is_new_or_changed(refresh, search):
    await refresh({"/wheel": page("Turbine", "gate"), "/gate": page("Gate")})
    assert [*await search("turbine"), *await search("gate")] == ["/wheel", "/gate"]
    assert await search("wheel") == {}


async def test_a_refresh_takes_in_a_fragment_that_alone_has_changed(refresh, search):
    for name in ("old", "new"):
        body = f'<p>It holds the river back.</p><h2 id="{name}">Sluice</h2><p>Lower it slowly.</p>'
        await refresh({"/weir": page("Weir", body=body)})
        assert list(await search("sluice")) == [f"/weir#{name}"]


GONE = {
    "not found":      {"/weir": reply("", 404)},
    "and unlinked":   {"/weir": reply("", 410), "/": page("Home", "wheel")},
    "only unlinked":  {"/": page("Home", "wheel")},
    "moved":          {"/weir": redirect("/wheel")},
    "now disallowed": {"/robots.txt": text("User-agent: *\nDisallow: /weir")},
}  # fmt: skip


@pytest.mark.parametrize("routes", GONE.values(), ids=list(GONE))
async def test_a_refresh_drops_a_page_that_is_gone(routes, refresh, search):
    assert (await refresh(routes)).removed == 1
    assert await search("weir") == {}


def everywhere(route):
    return dict.fromkeys(("/", "/wheel", "/weir"), route)


TROUBLES = {
    "the page fails":          {"/weir": reply("Oops", 500)},
    "the page wants a login":  {"/weir": reply("Who?", 401)},
    "the way to it fails":     {"/": reply("Oops", 500)},
    "its new way fails":       {"/": page("Home", "wheel", "hub"), "/hub": reply("Oops", 500)},
    "the sitemap fails":       {"/": page("Home", "wheel"), "/sitemap.xml": reply("Oops", 500)},
    "the start is a notice":   {"/": page("Back soon")},
    "a notice has a menu":     everywhere(page("Back soon", "wheel")),
    "the server hangs up":     everywhere(raw(b"")),
    "everything is not found": everywhere(reply("", 404)),
    "a notice is everywhere":  everywhere(page("Back soon")),
    "all leads to a login":    everywhere(redirect("/login.html")) | {"/login.html": page("Who")},
}  # fmt: skip


@pytest.mark.parametrize("routes", TROUBLES.values(), ids=list(TROUBLES))
async def test_a_site_in_trouble_loses_no_page(routes, refresh, search):
    with suppress(WebError):
        await refresh(routes)
    assert list(await search("weir")) == ["/weir"]


async def test_a_page_beyond_the_limit_of_depth_stays(refresh, search):
    routes = {"/": page("Home", "wheel"), "/wheel": page("Wheel", "hub")}
    await refresh(routes | {"/hub": page("Hub", "weir")}, max_depth=1)
    assert list(await search("weir")) == ["/weir"]


async def test_the_index_follows_a_start_that_moves_but_not_to_a_login(crawler, site, search):
    site.routes = {"/login": page("Who")}
    for version in ("/v1/", "/v2/"):
        site.routes |= {version: page("Home", "weir"), f"{version}weir": page("Weir")}
    for target, kept in (("/v1/", "/v1/weir"), ("/login", "/v1/weir"), ("/v2/", "/v2/weir")):
        site.routes["/stable/"] = redirect(target)
        with suppress(WebError):
            await crawler().index(f"{site.url}/stable/")
        assert list(await search("weir")) == [kept]


async def test_a_run_that_is_cut_short_removes_nothing(refresh, search):
    routes = {"/": page("Home", "weir", "wheel", "gate"), "/weir": reply("", 404)}
    report = await refresh(routes, max_pages=2, concurrency=1)
    assert (report.failed, report.removed) == ({"HTTP 404": 1}, 0)
    assert list(await search("weir")) == ["/weir"]


async def test_an_interrupted_run_can_be_searched_and_goes_on(crawler, site, search, index_file):
    reached = threading.Event()
    site.routes = {"/": page("Home", "wheel"), "/wheel": page("Wheel", "weir")}
    site.routes["/weir"] = lambda handler: (reached.set(), handler.server.closing.wait())
    run = asyncio.create_task(crawler().index(site.url))
    await asyncio.to_thread(reached.wait, 60)
    assert list(await search("wheel")) == ["/wheel"]
    run.cancel()
    await asyncio.wait([run])
    assert SiteIndex(index_file).sites()[0].is_unfinished

    site.routes["/weir"] = page("Weir")
    report = await crawler().index(site.url)
    assert (report.resumed, report.read, requested(site).count("/wheel")) == (2, 1, 1)
    assert list(await search("weir")) == ["/weir"]


async def test_an_index_holds_several_sites_that_may_overlap(crawler, site, search, index_file):
    site.routes = {"/": page("Home", "docs/"), "/docs/": page("Wheel")}
    for path in ("/", "/docs/index.html", "/absent/"):
        site.routes["/docs/index.html"] = redirect("/docs/")
        with suppress(WebError):
            await crawler().index(site.url + path)
    index = SiteIndex(index_file)
    assert [(each.url.removeprefix(site.url), each.pages) for each in index.sites()] == [
        ("/", 2), ("/docs/", 1),
    ]  # fmt: skip
    assert index.remove(site.url) == 2
    assert list(await search("home wheel")) == ["/docs/"]


async def test_a_killed_refresh_shows_the_old_pages_and_goes_on(refresh, site, search):
    reached = threading.Event()
    more = "<p>All that a visitor needs to know about the Wheel is on this page. It is of oak.</p>"
    stuck = lambda handler: (reached.set(), handler.server.closing.wait())  # noqa: E731
    run = asyncio.create_task(refresh({"/wheel": page("Wheel", "gate", body=more), "/gate": stuck}))
    await asyncio.to_thread(reached.wait, 60)
    run.cancel()
    await asyncio.wait([run])
    assert (list(await search("wheel")), await search("oak")) == (["/wheel"], {})

    await refresh({"/gate": page("Gate")})
    assert (list(await search("oak")), requested(site).count("/wheel")) == (["/wheel"], 2)


def test_a_databases_url_is_not_taken_for_a_path(crawler, fails):
    for make in (SiteIndex, lambda path: crawler(path=path)):
        with fails("WEB_INVALID_SETTINGS", "[site] url") as caught:
            make("postgresql://mill:sesame@127.0.0.1/db")
        assert "sesame" not in caught.value.message


def run_sql(file, statement):
    with closing(sqlite3.connect(file)) as database:
        database.execute(statement)


SPOILED = {
    "a later version":     (lambda file: run_sql(file, "PRAGMA user_version = 3"), "version 3"),
    "another's database":  (lambda file: run_sql(file, "PRAGMA application_id = 0"), "another"),
    "no database":         (lambda file: file.write_text("Dear diary" * 99), "not a database"),
}  # fmt: skip


@pytest.mark.sqlite
@pytest.mark.parametrize(("spoil", "cause"), SPOILED.values(), ids=list(SPOILED))
async def test_a_file_of_another_format_is_refused_and_left_alone(
    spoil, cause, refresh, search, index_file, fails
):
    spoil(index_file)
    before = index_file.read_bytes()
    for attempt in (search("weir"), refresh({})):
        with fails("WEB_INDEX_UNUSABLE", cause):
            await attempt
    assert index_file.read_bytes() == before
