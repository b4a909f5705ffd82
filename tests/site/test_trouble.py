"""A site in trouble loses no page, in an index or in a folder, while real changes are stored."""

import asyncio
from contextlib import suppress
from itertools import product

import pytest

from tests.site.pages import page, text
from tests.site.shelves import Folder, Index
from tests.site.troubles import (
    LOGIN,
    LONG,
    NOTICES,
    catalogue,
    layout,
    name_of,
    prose,
    routes_of,
    saying,
)
from tests.support.servers import Site, drip, redirect, reply
from webseam.site import SiteIndex
from webseam.web import WebError

pytestmark = pytest.mark.usefixtures("many_runs")

MILL, SMALL = layout("ab", 9), layout("ab", 2)


@pytest.fixture
def index(crawler, site, index_file):
    return Index(crawler(), site, index_file)


@pytest.fixture(params=["index", "folder"])
def kept(request, index, crawler, site, tmp_path):
    return index if request.param == "index" else Folder(crawler(), site, tmp_path / "out")


async def fill(kept, links=MILL, write=prose):
    kept.site.routes = routes_of(links, write)
    await kept.run()
    assert kept.pages().keys() == links.keys()
    return kept.pages()


def under(prefix, route, links=MILL):
    return {path: route for path in links if path.startswith(prefix)} | LOGIN


def but_the_start(route):
    return under("/a", route) | under("/b", route)


NOT_FOUND, NGINX = reply("", 404), saying(prose("nginx"), title="Welcome to nginx!")
TROUBLES = {
    "a notice everywhere":         under("/", NOTICES["the page's own title"]),
    "a login everywhere":          under("/", NOTICES["a login that has the path"]),
    "a login but for the start":   but_the_start(redirect("/login")),
    "an echo but for the start":   but_the_start(NOTICES["an echo"]),
    "a new server":                under("/", NOT_FOUND) | {"/": NGINX},
    "404 but for the start":       but_the_start(NOT_FOUND),
    "a notice in one folder":      under("/a/", saying("Back soon")),
    "a notice for the start":      {"/": saying(LONG)},
    "new notices beside the old":  under("/", saying("Back soon {id}", "/status", "/help"))
                                   | dict.fromkeys(["/status", "/help"], saying("Back soon")),
}  # fmt: skip


async def assert_each_is_refused(troubles, kept, links):
    """A refused run changes nothing, so one first run serves them all."""
    before = await fill(kept, links)
    sound, codes = kept.site.routes, dict.fromkeys(troubles)
    for name, trouble in troubles.items():
        kept.site.routes = sound | trouble
        try:
            await kept.run()
        except WebError as error:
            codes[name] = "--force" in error.message and error.code
        assert kept.pages() == before, name
    assert codes == dict.fromkeys(troubles, "WEB_SITE_CHANGED")


async def test_a_run_that_would_lose_much_is_refused(kept):
    await assert_each_is_refused(TROUBLES, kept, SMALL)


async def test_any_notice_on_every_page_is_refused(index):
    troubles = {name: under("/", notice) for name, notice in NOTICES.items()}
    await assert_each_is_refused(troubles, index, layout("ab", 1))


TINY = {size: {"/": [f"/{n}" for n in range(1, size)]} for size in (1, 2, 3, 5)}
TINY = {size: links | {path: [] for path in links["/"]} for size, links in TINY.items()}
TINY_TROUBLES = {
    "one page, a notice":      (1, {"/": saying("Back soon")}),
    "one page, a long one":    (1, {"/": saying(LONG)}),
    "one page, a login":       (1, {"/": redirect("/login"), "/login": saying(LONG)}),
    "two, a long notice":      (2, under("/", saying(LONG + " {path}"), TINY[2])),
    "two, a new server":       (2, {"/": NGINX, "/1": NOT_FOUND}),
    "two, one behind a login": (2, {"/1": redirect("/login"), **LOGIN}),
    "three, two not found":    (3, {"/": NGINX, "/1": NOT_FOUND, "/2": reply("", 500)}),
    "five, two notices":       (5, dict.fromkeys(["/1", "/2"], saying(LONG))),
}  # fmt: skip


@pytest.mark.parametrize("size", TINY)
async def test_a_tiny_site_is_guarded_too(size, kept):
    troubles = {name: routes for name, (pages, routes) in TINY_TROUBLES.items() if pages == size}
    await assert_each_is_refused(troubles, kept, TINY[size])


async def test_one_folder_of_a_large_site_is_guarded(index, site, fails):
    links = layout("abcde", 4)
    before = await fill(index, links)
    for route in (NOT_FOUND, saying(LONG)):
        site.routes |= under("/c/", route, links)
        with fails("WEB_SITE_CHANGED", f"So {site.url}/c/ may be down"):
            await index.run()
        assert index.pages() == before


async def test_a_few_notices_replace_no_page_and_the_rest_is_stored(kept, site):
    before = await fill(kept)
    site.routes = routes_of(MILL, edition=2) | LOGIN
    site.routes |= dict.fromkeys(["/a/1", "/b/2"], NOTICES["a link to a login"])
    assert (await kept.run()).kept == [f"{site.url}/a/1", f"{site.url}/b/2"]
    after = kept.pages()
    assert sorted(path for path in after if after[path] == before[path]) == ["/a/1", "/b/2"]


@pytest.mark.parametrize(
    ("path", "route", "is_kept"),
    [
        ("/", saying(LONG, "/a/", "/b/"), True),
        ("/a/1", saying("Back soon"), True),
        ("/", saying(LONG, "/a/", "/b/", title="{name}"), False),
        ("/a/1", saying("Sold out", title="{name}"), False),
        ("/a/1", saying(LONG), False),
    ],
)
async def test_a_page_alone_is_judged_by_its_title(path, route, is_kept, index, site):
    before = await fill(index, SMALL)
    site.routes[path] = route
    assert (await index.run()).kept == [site.url + path] * is_kept
    assert (index.pages() == before) == is_kept


@pytest.mark.parametrize("route", [NOTICES["an id"], NOTICES["a login that has the path"]])
async def test_no_new_page_is_added_that_is_only_one_more_notice(route, index, site):
    links = layout("ab", 4)
    await fill(index, links)
    site.routes = routes_of(links | {"/a/": [*links["/a/"], "/a/8", "/a/9"], "/a/8": []}) | LOGIN
    site.routes |= dict.fromkeys(["/a/1", "/a/2", "/a/9"], route)
    await index.run()
    assert index.pages().keys() == {*links, "/a/8"}


async def test_a_run_that_is_cut_by_a_limit_stores_no_notice(kept, site):
    before = await fill(kept, SMALL)
    for limit in (1, 2, 3):
        trouble = under("/", saying(LONG, "/a/")) if limit == 1 else but_the_start(saying(LONG))
        site.routes = routes_of(SMALL) | trouble
        with suppress(WebError):
            await kept.run(max_pages=limit)
        assert kept.pages() == before, limit


async def test_force_stores_a_notice_and_later_runs_need_none(kept, site):
    await fill(kept, TINY[3])
    site.routes = {"/": saying("The mill has closed for good.")}
    await kept.run(force=True)
    assert "closed for good" in kept.pages()["/"]
    assert len(kept.pages()) == 1
    await kept.run()


@pytest.mark.parametrize("write", [prose, catalogue])
async def test_a_real_edit_of_every_page_is_stored(write, kept, site):
    before = await fill(kept, SMALL, write)
    site.routes = routes_of(SMALL, write, edition=2)
    assert (await kept.run()).kept == []
    assert [path for path, now in kept.pages().items() if now == before[path]] == []


async def test_two_versions_of_a_page_may_become_one_text(index, site):
    await fill(index, SMALL)
    for ending in ("", prose("more")):
        site.routes["/a/1"] = page("Gate", body=f"<p>{LONG} {ending} {prose(ending)}</p>")
        site.routes["/b/1"] = page("Gate", body=f"<p>{LONG} {prose('more')} {prose(ending)}</p>")
        report = await index.run(force=not ending)
    assert (report.kept, index.pages()["/a/1"]) == ([], index.pages()["/b/1"])


async def test_a_few_pages_that_are_gone_are_removed_amid_an_edit(index, site):
    await fill(index)
    gone = {"/a/1": NOT_FOUND, "/a/2": reply("", 410), "/b/3": redirect("/")}
    site.routes = routes_of(MILL, edition=2) | gone
    assert (await index.run()).removed == 3
    assert index.pages().keys() == MILL.keys() - gone.keys()


async def test_every_page_may_move_by_a_redirect(index, site):
    await fill(index, SMALL)
    for path in SMALL.keys() - {"/"}:
        site.routes |= {f"/new{path}": site.routes[path], path: redirect(f"/new{path}", 301)}
    assert (await index.run()).removed == 6
    assert index.pages().keys() == {"/", *(f"/new{path}" for path in SMALL if path != "/")}


@pytest.mark.parametrize("links", [TINY[1], SMALL], ids=len)
async def test_a_redirect_to_a_login_host_loses_nothing(links, kept, site, fails):
    before = await fill(kept, links)
    with Site() as login:
        login.routes = {"/": saying(LONG, "/help"), "/authorize": saying(LONG), "/help": NGINX}
        for landing, table in product(["/", "/authorize?state=1"], [{}, {"max_pages": 1}]):
            site.routes = {"*": redirect(login.url + landing)}
            with fails("WEB_SITE_CHANGED", "--force"):
                await kept.run(**table)
    assert kept.pages() == before


async def test_a_site_that_moves_to_another_host_takes_its_pages_along(index, site):
    await fill(index, SMALL)
    with Site() as new:
        new.routes, site.routes = site.routes, {"*": redirect(new.url)}
        assert (await index.run()).removed == 7
    assert index.pages().keys() == {new.url + path for path in SMALL}


UNREADABLE = {
    "401":          reply("Who?", 401),
    "403":          reply("No", 403),
    "408":          reply("Slow", 408),
    "500":          reply("Oops", 500),
    "too large":    reply(b"%PDF-", type="application/pdf", content_length=10**9),
    "no body":      reply(""),
    "no document":  reply(b"\x89PNG\r\n\x1a\n", type="image/png"),
}  # fmt: skip


async def test_a_hub_that_cannot_be_read_may_have_hidden_links(index, site):
    before = await fill(index, layout("abc", 1))
    for name, site.routes["/a/"] in UNREADABLE.items():
        assert ((await index.run()).removed, index.pages()) == (0, before), name


async def test_a_hub_that_is_cut_at_the_limit_of_size_may_have_hidden_links(index, site):
    await fill(index, layout("abcde", 1))
    words = prose("/a/ 1")
    padding = f"<!--{' ' * 30_000_000}-->"
    site.routes["/a/"] = page("Part a", body=f'<p>{words}</p>{padding}<a href="0">On</a>')
    assert (await index.run()).removed == 0


async def test_a_sitemap_that_cannot_be_read_may_have_hidden_links(index, site):
    site.routes = routes_of(TINY[2] | {"/listed": []})
    site.routes["/robots.txt"] = text(f"Sitemap: {site.url}/sitemap.xml")
    site.routes["/sitemap.xml"] = text(f"<urlset><loc>{site.url}/listed</loc></urlset>")
    await index.run()
    for name, site.routes["/sitemap.xml"] in (UNREADABLE | {"a page": NGINX}).items():
        report = await index.run()
        assert (report.removed, report.failed.total()) == (0, 1), name
        assert "/listed" in index.pages()


@pytest.mark.parametrize("missing", [reply("No", 403), NGINX], ids=["403", "a page"])
async def test_a_sitemap_hides_links_only_once_it_has_existed(missing, index, site):
    site.routes = routes_of(TINY[5]) | {"*": missing}
    await index.run()
    site.routes |= routes_of({"/": ["/1", "/2", "/3"]})
    report = await index.run()
    assert (report.removed, report.failed.total()) == (1, 0)
    for sitemap in (text(f"<urlset><loc>{site.url}/4</loc></urlset>"), missing):
        site.routes["/sitemap.xml"] = sitemap
        await index.run()
        assert "/4" in index.pages()


async def test_sites_that_overlap_lose_and_edit_a_page_together(index, site, search, index_file):
    await fill(index)
    await index.run("/a/")
    site.routes |= {"/a/3": reply("", 410), "/a/4": page("Turbine", body=f"<p>{prose(0)}</p>")}
    assert (await index.run()).removed == 1
    assert [each.pages for each in SiteIndex(index_file).sites()] == [20, 9]
    assert await search("a3 a4") == {}


async def test_a_site_that_is_added_in_trouble_harms_none_that_overlaps(index, site, search):
    await fill(index, SMALL)
    site.routes |= under("/a/", saying("Back soon {id}", "0", "1"))
    for _ in range(2):
        await index.run("/a/")
    assert list(await search("a1")) == ["/a/1"]


async def test_an_interrupted_crawl_keeps_its_new_pages_and_the_old_texts(crawler, site, tmp_path):
    folder = Folder(crawler(concurrency=1), site, tmp_path / "out")
    before = await fill(folder, TINY[2])
    longer = page(name_of("/"), "new", "stuck", body=f"<p>{prose('/ 1')} And more.</p>")
    site.routes |= {"/": longer, "/new": page("New"), "/stuck": (stuck := drip())}
    run = asyncio.create_task(folder.run())
    await asyncio.to_thread(stuck.started.wait, 60)
    run.cancel()
    await asyncio.wait([run])
    after = folder.pages()
    assert ("# New" in after.pop("/new"), after) == (True, before)
