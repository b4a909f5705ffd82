"""With no setting, a crawl finds the pages that were meant, and accounts for other links."""

import gzip

import pytest

from tests.site.pages import page, requested, text
from tests.support.servers import redirect, reply
from webseam.site import CrawlReport, SiteIndex
from webseam.site._crawling import judge


def meta(content, name="robots"):
    return f'<meta name="{name}" content="{content}">'


def urlset(site, *paths):
    return text(f"<urlset>{''.join(f'<loc>{site.url}{path}</loc>' for path in paths)}</urlset>")


def linked(*paths):
    """Pages that all link to each other."""
    return {path: page(path, *paths) for path in paths}


@pytest.fixture
def read(crawler, site):
    """As `crawl`, but every page is read and converted."""

    async def run(path="/", table=None, **options):
        report = CrawlReport()
        pages = crawler(**table or {}).crawl(site.url + path, report=report, **options)
        return sorted([each.url.removeprefix(site.url) async for each in pages]), report

    return run


STARTS = {
    "no suffix":        ("/ref/a", ["/ref/a", "/ref/b", "/ref/c/d"], ["/shop"]),
    "a slash":          ("/ref/a/", ["/ref/a/", "/ref/b/"], ["/shop"]),
    "a folder's page":  ("/ref/a/index.html", ["/ref/a/index.html", "/ref/b/"], ["/shop"]),
    "at the top":       ("/a", ["/", "/a", "/b", "/c/d"], []),
    "after a script":   ("/index.php/A", ["/index.php/A", "/index.php/B"], ["/shop"]),
    "pages beneath it": ("/guide", ["/guide", "/guide/a"], ["/shop", "/"]),
    "none beside it":   ("/jobs/", ["/jobs/"], ["/job/1", "/"]),
    "a file":           ("/ref/a/b.html", ["/ref/a/b.html"], ["/ref/c"]),
}  # fmt: skip


@pytest.mark.parametrize(("start", "inside", "outside"), STARTS.values(), ids=list(STARTS))
@pytest.mark.parametrize("has_sitemap", [False, True])
async def test_a_lone_start_means_its_folder(start, inside, outside, has_sitemap, read, site):
    site.routes = linked(*inside, *outside)
    site.routes |= {"/sitemap.xml": urlset(site, *inside, *outside)} if has_sitemap else {}
    found, report = await read(start)
    assert (found, report.skipped["outside the folder"]) == (inside, len(outside))
    assert not set(outside) & set(requested(site))


async def test_a_start_that_redirects_to_a_lone_page_means_its_folder_and_says_so(read, site):
    site.routes = linked("/manual/intro", "/manual/use") | {"/docs": redirect("/manual/intro")}
    found, report = await read("/docs")
    assert found == ["/manual/intro", "/manual/use"]
    assert report.notes[0].endswith(f"so the site is {site.url}/manual/.")


async def test_a_page_beneath_the_start_counts_if_only_the_sitemap_has_it(read, site):
    site.routes = linked("/guide", "/shop") | {"/guide/a": page("A")}
    site.routes["/sitemap.xml"] = urlset(site, "/shop", "/guide/a")
    assert (await read("/guide"))[0] == ["/guide", "/guide/a"]


@pytest.mark.parametrize("start", [page("/ref/a", "/ref/a/new", "/ref/b"), reply("", 404)])
async def test_a_site_that_was_widened_stays_so(start, crawler, site, index_file):
    site.routes = linked("/ref/a", "/ref/b", "/ref/c", "/ref/d") | {"/ref/a/new": page("New")}
    await crawler().index(f"{site.url}/ref/a")
    site.routes["/ref/a"] = start
    report = await crawler().index(f"{site.url}/ref/a")
    assert set(report.changes.removed) <= {f"{site.url}/ref/a"}
    assert [each.url for each in SiteIndex(index_file).sites()] == [f"{site.url}/ref/"]


async def test_pages_that_were_once_included_do_not_widen_a_site(crawler, site):
    site.routes = linked("/docs/", "/docs/a", "/docs/b", "/faq", "/shop")
    await crawler().index(f"{site.url}/docs/", include=["/faq"])
    report = await crawler().index(f"{site.url}/docs/", include=[])
    assert (report.changes.added, report.changes.removed) == ([], [f"{site.url}/faq"])


async def test_the_summary_tells_how_to_read_what_lies_outside(read, site):
    site.routes = linked("/papers/", "/papers/a", "/files/1/m", "/files/2/m", "/logo.png")
    _, report = await read("/papers/")
    assert report.skipped == {"outside the folder": 2, "not a page or document": 1}
    assert "--include '/files/*'" in report.notes[0]


SHOP = {
    "/docs/": page("Home", "hub", "old/a", "/files/a", "/blog/a", "hub?print=1"),
    "/docs/hub": page("Hub", "api/a", "api/b%20c"),
    "*": page("Any"),
}
PATTERNS = {
    "a part":          (["/docs/api/*"], [], ["api/a", "api/b%20c"]),
    "anywhere":        (["*/api/*"], [], ["api/a", "api/b%20c"]),
    "a folder's name": (["api"], ["b c"], ["api/a"]),
    "the whole URL":   (["http://127.0.0.1:*/docs/old/"], [], ["old/a"]),
    "a part outside":  (["/files/*"], ["api", "*?print=*"], ["hub", "old/a", "/files/a"]),
    "a hub":           ([], ["/docs/hub*"], ["old/a"]),
}  # fmt: skip


@pytest.mark.parametrize(("include", "exclude", "pages"), PATTERNS.values(), ids=list(PATTERNS))
async def test_patterns_narrow_and_widen(include, exclude, pages, read, site):
    site.routes = SHOP
    found, _ = await read("/docs/", include=include, exclude=exclude)
    assert found == ["/docs/", *(each if each[0] == "/" else f"/docs/{each}" for each in pages)]
    assert "/blog/a" not in requested(site)


async def test_what_is_excluded_is_counted_and_never_requested(read, site):
    site.routes = SHOP
    _, report = await read("/docs/", exclude="old")
    assert (report.skipped["matched by --exclude"], "/docs/old/a" in requested(site)) == (1, False)


MARKS = {
    "noindex":          (meta("NoIndex"), None, ["/b"]),
    "nofollow":         (meta("index, nofollow"), None, ["/a"]),
    "none":             (meta("none"), None, []),
    "for us":           (meta("noindex", "webseam"), None, ["/b"]),
    "for another":      (meta("none", "googlebot"), None, ["/a", "/b"]),
    "another meaning":  (meta("max-image-preview:none"), None, ["/a", "/b"]),
    "a header":         ("", "max-snippet: 0, noindex", ["/b"]),
    "another's header": ("", "otherbot: noindex, nofollow", ["/a", "/b"]),
}  # fmt: skip


@pytest.mark.parametrize(("head", "header", "pages"), MARKS.values(), ids=list(MARKS))
async def test_robots_tags_are_heeded(head, header, pages, read, crawl, site):
    marked = page("A", "b", head=head, x_robots_tag=header)
    site.routes = {"/": page("Home", "a"), "/a": marked, "/b": page("B")}
    assert (await read())[0] == (await crawl())[0] == ["/", *pages]
    assert (await read(table={"heed_robots_tags": False}))[0] == ["/", "/a", "/b"]


async def test_a_nofollow_link_is_followed_only_if_another_is_plain(read, site):
    marked = "".join(
        f'<a rel="noopener nofollow" href="{to}">Do</a>' for to in ("a", "b", "del?id=1")
    )
    site.routes = {"/": page("Home", "a", body=marked), "/a": page("A", "b"), "*": page("Any")}
    found, report = await read()
    assert (found, list(report.examples.values())) == (
        ["/", "/a", "/b"],
        [[f"{site.url}/del?id=1"]],
    )
    assert "/del?id=1" not in requested(site)


async def test_a_kind_of_address_that_is_always_marked_is_given_up(read, site, monkeypatch):
    monkeypatch.setattr(judge, "MAX_DEAD_ENDS", 2)
    tools = [f"tool?page={number}&do=edit" for number in range(9)]
    site.routes = {"/": page("Home", *tools), "/tool": page("Edit", head=meta("none"))}
    found, report = await read(table={"concurrency": 1})
    assert (found, report.skipped.total()) == (["/"], 9)
    assert sum("tool" in target for target in requested(site)) == 2


async def test_a_frame_within_the_site_is_a_link(read, site):
    frames = '<iframe src="/site/home.html"></iframe><iframe src="http://ads.invalid/"></iframe>'
    site.routes = {"/": reply(frames), **linked("/site/home.html", "/site/a.html")}
    found, report = await read()
    assert (found[-2:], report.failed) == (["/site/a.html", "/site/home.html"], {})


LISTINGS = {
    "/sitemap_index.xml": "<sitemapindex><loc>{}/more</loc></sitemapindex>",
    "/sitemap-index.xml": "<sitemapindex><loc>{}/more</loc></sitemapindex>",
    "/wp-sitemap.xml":    "<urlset><loc>{}&#x2F;lone</loc></urlset>",
    "/linked":            "\ufeff{}/lone\r\n",
    "/named.rss":         "<rss><channel><item><link>{}/lone</link></item></channel></rss>",
    "/named.atom":        '<feed><link rel="self" href="/no"/><entry><link href="{}/lone"/></feed>',
}  # fmt: skip


@pytest.mark.parametrize("path", LISTINGS)
async def test_a_listing_of_any_usual_name_and_form_is_read(path, read, site):
    head = '<link rel="sitemap" href="/linked">' * (path == "/linked")
    site.routes = {
        "/": page("Home", head=head),
        "/lone": page("Lone"),
        "/more": urlset(site, "/lone"),
    }
    site.routes[path] = text(LISTINGS[path].format(site.url))
    site.routes["/robots.txt"] = text(f"Sitemap: {site.url}{path}" * ("named" in path))
    found, report = await read()
    assert (found, report.failed) == (["/", "/lone"], {})


async def test_a_sitemap_may_be_larger_than_a_page(read, site):
    large = f"<urlset>{' ' * 21_000_000}<loc>{site.url}/lone</loc></urlset>".encode()
    site.routes = {"/": page("Home"), "/lone": page("Lone")}
    site.routes["/sitemap.xml"] = reply(
        gzip.compress(large, 1), type="text/xml", content_encoding="gzip"
    )
    assert (await read())[0] == ["/", "/lone"]
    assert "/wp-sitemap.xml" not in requested(site)


TWINS = {"/a": "/a.md", "/b.html": "/b.html.md", "/c/": "/c/index.md", "/": "/index.html.md"}


async def test_a_page_and_its_markdown_twin_are_the_page(read, site):
    listed = [*TWINS.values(), "/only.md"]
    site.routes = linked(*TWINS) | dict.fromkeys(listed, reply("# Text", type="text/markdown"))
    site.routes["/llms.txt"] = text("".join(f"- [A]({path})\n" for path in listed))
    assert (await read())[0] == sorted([*TWINS, "/only.md"])


async def test_map_takes_a_whole_sitemap_at_its_word_and_downloads_no_document(crawl, site):
    site.routes = {"/": page("Home", "a"), "/a": page("A", "b.pdf", "c"), "/c": page("C")}
    site.routes["/sitemap.xml"] = urlset(site, "/a", "/c")
    assert ((await crawl())[0], "/a" in requested(site)) == (["/", "/a", "/c"], False)
    site.routes["/sitemap.xml"] = urlset(site, "/c")
    assert ((await crawl())[0], "/b.pdf" in requested(site)) == (["/", "/a", "/b.pdf", "/c"], False)


async def test_map_converts_nothing(crawl, site, monkeypatch):
    monkeypatch.delattr("webseam.read._workers.jobs.convert")
    site.routes = linked("/", "/a")
    assert (await crawl())[0] == ["/", "/a"]
