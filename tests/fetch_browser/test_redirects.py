"""The browser follows redirects as the local fetcher does."""

import pytest

from tests.support.servers import redirect, reply
from webseam.web import WebFetchRequest

PAGE = "<h1>Tides</h1><p>The moon pulls the sea."


async def test_a_read_passes_a_cookie_check_elsewhere_and_takes_no_login_there(
    browser, sites, fails
):
    home, checker = sites(), sites()
    check = redirect(checker.add("/", redirect(home.url)), set_cookie="checked=1")
    home.add("/", lambda h: (reply(PAGE) if "cookie" in h.heard.headers else check)(h))
    provider = browser(headers={home.url: {"x-api-key": "s3cret-t0ken"}})
    page = await provider.download(WebFetchRequest(home.url, may_leave_site=True))
    assert "The moon" in page.content
    assert "x-api-key" in home.heard[0].headers
    assert "s3cret" not in repr(checker.heard)
    with fails("WEB_REDIRECT_BLOCKED"):
        await provider.download(WebFetchRequest(home.url))


@pytest.mark.parametrize("route", [reply(PAGE), reply("%PDF-1.7", type="application/pdf")])
async def test_a_redirect_gives_its_fragment_and_its_limit_on_caching(route, render, site):
    site.add("/new", route)
    page = await render(site.add("/old", redirect("/new#s3", cache_control="no-store")) + "#s1")
    assert (page.url, page.headers["cache-control"]) == (f"{site.url}/new#s3", "no-store")
