"""A crawl renders the pages that need it, with their scripts, wherever those lie."""

import pytest

from tests.site.pages import page, requested
from tests.support.servers import redirect, reply
from tests.support.services import service
from webseam.fetch.local import LocalFetch
from webseam.read import WebReader
from webseam.site import Crawler, CrawlReport
from webseam.web import HtmlBody, Settings, WebFetchResult

SHELL = '<!doctype html><div id="root"></div><script src="/assets/app.js"></script>'
RENDERED = '<h1>App</h1><p>A script wrote this, with a way to the <a href="weir">weir</a>.</p>'


class Browser:
    """Like the real one, it loads a script only if the request's rules permit it."""

    id = "browser"
    named_only = True

    def __init__(self, script):
        self.script = script

    def available(self):
        return True

    async def fetch(self, request):
        request.check(self.script)
        return WebFetchResult(url=request.url, status_code=200, body=HtmlBody(RENDERED))


async def crawl_docs(site, *providers):
    web = service(LocalFetch(allow_private=True), *providers)
    report, settings = CrawlReport(), Settings.load(tools={"workers": 1}, site={"concurrency": 1})
    async with Crawler(WebReader(web, settings), settings) as crawler:
        pages = crawler.crawl(f"{site.url}/docs/", report=report)
        return {each.url.removeprefix(site.url): each.provider async for each in pages}, report


@pytest.mark.parametrize("shell", ["/docs/", "/docs/app"])
async def test_a_shell_is_rendered_with_a_script_from_outside_the_folder(shell, site):
    site.routes = {"/docs/": page("Home", "app"), "/docs/weir": page("Weir"), shell: reply(SHELL)}
    providers, _ = await crawl_docs(site, Browser(f"{site.url}/assets/app.js"))
    assert providers == {"/docs/": "local", shell: "browser", "/docs/weir": "local"}


async def test_with_no_browser_a_shell_fails_and_redirects_stay_in_the_site(site):
    site.routes = {
        "/docs/": page("Home", "app", "away"),
        "/docs/app": reply(SHELL),
        "/docs/away": redirect("/shop"),
    }
    _, report = await crawl_docs(site)
    assert report.failed == {"empty until a browser runs its scripts": 1}
    assert "/shop" not in requested(site)
