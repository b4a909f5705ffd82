"""A crawl finds each page under its start once, as the site's owner allows, and ends."""

import gzip
import time
from itertools import pairwise

import httpx
import pytest

from tests.site.pages import page, requested, text
from tests.support.servers import Site, in_turn, redirect, reply
from webseam.read import WebReader
from webseam.site import Crawler
from webseam.site._crawling import crawl as crawl_module
from webseam.site._scope import Scope


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def sitemap(root, *urls):
    return (
        f"<?xml version='1.0'?><{root}>{''.join(f'<x><loc>{u}</loc></x>' for u in urls)}</{root}>"
    )


async def test_pages_are_found_through_menus_sitemaps_and_llms_txt(crawl, site):
    listed = sitemap("urlset", f"{site.url}/docs/b?x=1&amp;y=2", f"<![CDATA[{site.url}/docs/c]]>")
    site.routes = {
        "/robots.txt": text(f"Sitemap: {site.url}/maps.xml"),
        "/maps.xml": text(sitemap("sitemapindex", f"{site.url}/1.gz", f"{site.url}/maps.xml")),
        "/1.gz": reply(gzip.compress(listed.encode()), type="application/gzip"),
        "/sitemap.xml": text(sitemap("urlset", f"{site.url}/docs/d", f"{site.url}/shop")),
        "/llms.txt": text("# Mill\n- [Fees](/docs/fees.csv): a table"),
        "/docs/": page("Home", "a", "/shop", "/docs-old/", "map.png", "mailto:a@e.org"),
        "/docs/fees.csv": reply("a,b\n1,2", type="text/csv"),
        **{f"/docs/{name}": page(name) for name in "abcd"},
    }
    found, report = await crawl("/docs/")
    assert found == ["/docs/", "/docs/a", "/docs/b?x=1&y=2", "/docs/c", "/docs/d", "/docs/fees.csv"]
    assert not {"/shop", "/docs-old/", "/docs/map.png"} & set(requested(site))
    assert (report.read, report.skipped.total(), report.stopped) == (6, 3, None)


ADDRESSES = {
    "a fragment":            ("https://e.org/docs/a#b", "https://e.org/docs/a"),
    "a route":               ("https://e.org/docs/#/a", "https://e.org/docs/#/a"),
    "tracking":              ("https://e.org/docs/a?utm_id=1&p=2", "https://e.org/docs/a?p=2"),
    "a session":             ("https://e.org/docs/a;jsessionid=1", "https://e.org/docs/a"),
    "escapes":               ("https://E.org:443/docs/%7e%c3%a9", "https://e.org/docs/~%C3%A9"),
    "www without TLS":       ("http://www.e.org/docs", "https://e.org/docs"),
    "a longer name":         ("https://e.org/docs-old/", None),
    "a subdomain":           ("https://a.e.org/docs/", None),
    "another port":          ("https://e.org:8443/docs/", None),
    "a way up":              ("https://e.org/docs/%2e%2e/a", None),
    "a way up that hides":   ("https://e.org/docs/..%2Fa", None),
    "another scheme":        ("ftp://e.org/docs/", None),
}  # fmt: skip


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/index.html?a#b"])
@pytest.mark.parametrize(("link", "address"), ADDRESSES.values(), ids=list(ADDRESSES))
def test_a_page_has_one_address_and_only_under_the_start(start, link, address):
    assert Scope.of(f"https://e.org{start}").address(link) == address


COPY, INDEXES = page("C", head=canonical("/b")), ["/b/", "/b/index.html"]
SAME = {
    "parameters in another order": ({"/b": page("B")}, ["/b?x&y", "/b?y&x"], ["/b?x&y"]),
    "a redirect": ({"/old": redirect("/b"), "/b": page("B")}, ["/old", "/b"], ["/b"]),
    "a folder's page": (dict.fromkeys(INDEXES, page("B")), INDEXES, ["/b/"]),
    "a canonical link": ({"/copy": COPY, "/b": page("B")}, ["/copy"], ["/b"]),
    "a broken one": ({"/copy": COPY}, ["/copy"], ["/copy"]),
    "one to the home page": ({"/b": page("B", head=canonical("/"))}, ["/b"], ["/b"]),
    "two that name each other": (
        {"/b": page("B", head=canonical("/c")), "/c": COPY},
        ["/b"],
        ["/b", "/c"],
    ),
}  # fmt: skip


@pytest.mark.parametrize(("routes", "links", "pages"), SAME.values(), ids=list(SAME))
async def test_duplicates_are_one_page_and_no_page_is_lost(routes, links, pages, crawl, site):
    site.routes = {"/": page("Home", *links), **routes}
    assert (await crawl(concurrency=1))[0] == ["/", *pages]


async def test_the_start_may_move_but_no_other_redirect_leaves_the_site(crawl, site):
    site.routes = {"/old/": redirect("/new/"), "/new/": page("Home", "a"), "/new/a": redirect("/b")}
    found, report = await crawl("/old/")
    assert (found, report.skipped.total(), "/b" in requested(site)) == (["/new/"], 1, False)


async def test_a_start_that_redirects_to_another_host_moves_the_site(crawl, site):
    with Site() as other:
        other.routes = {"/docs/": page("Home", "a"), "/docs/a": page("A")}
        there = other.url.replace("127.0.0.1", "localhost")
        site.routes = {"/docs/": redirect(f"{there}/docs/")}
        assert (await crawl("/docs/"))[0] == [f"{there}/docs/", f"{there}/docs/a"]


async def test_a_site_may_check_a_cookie_elsewhere_before_each_page(crawl, site):
    def checked(route):
        def answer(handler):
            there = redirect(f"/check?for={handler.heard.path}", set_cookie="seen=1; Path=/")
            (route if "cookie" in handler.heard.headers else there)(handler)

        return answer

    site.routes = {"/docs/": checked(page("Home", "a")), "/docs/a": checked(page("A"))}
    site.routes["/check"] = lambda handler: redirect(handler.heard.params["for"])(handler)
    assert (await crawl("/docs/"))[0] == ["/docs/", "/docs/a"]


async def test_a_crawl_asks_for_html_which_alone_has_the_menu(crawl, site):
    def negotiated(handler):
        wants_markdown = handler.heard.headers["accept"].startswith("text/markdown")
        plain = reply("# Mill", type="text/markdown")
        (plain if wants_markdown else page(handler.heard.path, *"abcde"))(handler)

    site.routes = {f"/{name}": negotiated for name in ["", *"abcde"]}
    assert len((await crawl())[0]) == 6


async def test_a_crawl_takes_no_page_from_its_readers_cache(site):
    site.routes = {"/": in_turn(page("Old"), page("New"))}
    async with Crawler(WebReader.load(local={"allow_private": True})) as crawler:
        await crawler.reader.read(f"{site.url}/", allowed_domains=["127.0.0.1"], prefers_html=True)
        assert [each.title async for each in crawler.crawl(site.url)] == ["New"]


async def test_every_request_goes_through_the_users_transport(site):
    heard = []

    def answer(request):
        heard.append(request.url.path)
        return httpx.Response(200 if request.url.path == "/" else 404, text="The mill")

    async with Crawler.load(wrap_transport=lambda _: httpx.MockTransport(answer)) as crawler:
        assert [url async for url in crawler.map(site.url)] == [f"{site.url}/"]
    assert (heard[:4], site.heard) == (["/robots.txt", "/", "/sitemap.xml", "/llms.txt"], [])


async def test_a_robots_txt_on_another_host_counts_whole(crawl, site):
    with Site() as other:
        other.routes = {"/rules": text(f"Sitemap: {site.url}/map\nUser-agent: *\nDisallow: /no")}
        site.routes = {"/robots.txt": redirect(f"{other.url}/rules"), "/": page("Home", "no")}
        site.routes |= {"/map": text(f"{site.url}/a"), "/a": page("A"), "/no": page("No")}
        assert (await crawl())[0] == ["/", "/a"]


async def test_robots_txt_binds_links_and_redirects_by_our_own_group(crawl, site):
    site.routes = {
        "/robots.txt": text("User-agent: web\nDisallow: /\n\nUser-agent: webseam\nDisallow: /no"),
        "/": page("Home", "/no1", "/yes", "/hop"),
        "/hop": redirect("/no2"),
        "*": page("Any"),
    }
    found, report = await crawl()
    assert (found, report.skipped["disallowed by robots.txt"]) == (["/", "/yes"], 1)
    assert not {"/no1", "/no2"} & set(requested(site))
    assert requested(site).count("/robots.txt") == 1


async def test_a_rule_for_paths_leaves_robots_txt_in_force(site):
    site.routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /docs/no"),
        "/docs/": page("Home", "no", "yes"),
        "*": page("Any"),
    }
    settings = {"allowed_domains": ["127.0.0.1/docs"], "local": {"allow_private": True}}
    async with Crawler.load(**settings) as crawler:
        found = [url async for url in crawler.map(f"{site.url}/docs/")]
    assert found == [f"{site.url}/docs/", f"{site.url}/docs/yes"]


def timed(route, times):
    def timing(handler):
        times.append(time.monotonic())
        route(handler)

    return timing


async def test_a_crawl_delay_comes_between_all_pages(crawl, site):
    times = []
    site.routes = {
        path: timed(page(path, "a", "b", "c"), times) for path in ("/", "/a", "/b", "/c")
    }
    site.routes["/robots.txt"] = text("User-agent: *\nCrawl-delay: 0.05")
    await crawl()
    assert [later - earlier >= 0.05 for earlier, later in pairwise(times)] == [True] * 3


async def test_a_page_is_asked_for_again_after_the_pause_that_the_site_wants(crawl, site):
    times = []
    busy_once = in_turn(reply("Busy", 429, retry_after=1), page("A"))
    site.routes = {"/": page("Home", "a"), "/a": timed(busy_once, times)}
    assert (await crawl())[0] == ["/", "/a"]
    assert times[1] - times[0] >= 1


async def test_no_more_requests_are_open_than_the_limit(crawl, site):
    open_now, counts = [], []

    def slow(handler):
        open_now.append(handler)
        counts.append(len(open_now))
        time.sleep(0.02)
        open_now.remove(handler)
        page(handler.heard.path)(handler)

    site.routes = {"/": page("Home", *"abcdefgh"), **{f"/{name}": slow for name in "abcdefgh"}}
    await crawl(concurrency=2)
    assert (len(counts), max(counts) <= 2) == (8, True)


def calendar(handler):
    month = int(handler.heard.params.get("month", 0))
    page(f"Month {month}", f"?month={month + 1}", f"?month={month - 1}")(handler)


async def test_an_endless_calendar_ends_at_the_limit_of_pages(crawl, site):
    site.routes = {"/": calendar}
    found, report = await crawl(max_pages=5)
    assert (len(found), "5 pages" in report.stopped) == (5, True)
    assert sum("month" in target for target in requested(site)) == 4


async def test_an_endless_calendar_ends_at_the_limit_of_depth(crawl, site):
    site.routes = {"/": calendar}
    found, report = await crawl(max_depth=1)
    assert found == ["/", "/?month=-1", "/?month=1"]
    assert report.skipped == {"deeper than [site] max_depth": 3}


async def test_a_site_that_just_fits_is_not_cut_short(crawl, site):
    site.routes = {"/": page("Home", "a", "b.png"), "/a": page("A")}
    assert (await crawl(max_pages=2))[1].stopped is None


STOPS = {
    "a long pause": (reply("Busy", 503, retry_after=9_000), "pause of 9,000 s"),
    "an outage":    (reply("Down", 502), "in a row failed"),
}  # fmt: skip


@pytest.mark.parametrize(("route", "reason"), STOPS.values(), ids=list(STOPS))
async def test_a_site_in_trouble_is_left_alone(route, reason, crawl, site, monkeypatch):
    monkeypatch.setattr(crawl_module, "MAX_OUTAGES", 2)
    site.routes = {"/": page("Home", *"abcd"), **{f"/{name}": route for name in "abcd"}}
    found, report = await crawl(concurrency=1)
    assert (found, reason in report.stopped, "/c" in requested(site)) == (["/"], True, False)


UNAVAILABLE = {
    "no page":           ({}, {}, "HTTP 404"),
    "a ban":             ({"/robots.txt": text("User-agent: *\nDisallow: /")}, {}, "robots.txt"),
    "a start led above": ({"/docs/": redirect("/"), "/": page("Home")}, {}, "redirected out"),
    "no time":           ({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.1"),
                           "/docs/": page("Home")}, {"max_seconds": 0.1}, "it took 0.1 s"),
    "a delay of a day":  ({"/robots.txt": text("User-agent: *\nCrawl-delay: 86400")}, {},
                          "86,400 s between requests"),
    "a server that is down": ({"*": reply("Down", 500)}, {}, "HTTP 500"),
}  # fmt: skip


@pytest.mark.parametrize(("routes", "table", "cause"), UNAVAILABLE.values(), ids=list(UNAVAILABLE))
async def test_a_site_with_nothing_to_read_says_why(routes, table, cause, crawl, site, fails):
    site.routes = routes
    with fails("WEB_SITE_UNAVAILABLE", cause):
        await crawl("/docs/", **table)


async def test_the_address_guard_binds_a_crawl(site, fails):
    async with Crawler.load() as guarded:
        with fails("WEB_BLOCKED_URL"):
            await anext(guarded.crawl(site.url))
    assert site.heard == []
