"""A rendered page's own requests go through `wrap_transport` too."""

import httpx
import pytest

from webseam.web import WebService

PAGES = {
    "/": ("text/html", '<p id="p">Loading</p><script src="/app.js"></script>'),
    "/app.js": ("text/javascript", "fetch('/tide').then(r => r.text()).then(t => p.innerText = t)"),
    "/tide": ("text/plain", "High water at noon"),
}


@pytest.mark.browser
async def test_the_page_and_all_that_it_asks_for_come_from_the_transport(browser, network):
    def answer(request):
        kind, text = PAGES.get(request.url.path, ("text/plain", ""))
        return httpx.Response(200, headers={"Content-Type": kind}, text=text)

    web = WebService.load(wrap_transport=lambda ours: httpx.MockTransport(answer))
    web.remove_fetch("browser")
    web.register_fetch(browser())
    page = await web.fetch("https://site.test/", provider="browser")
    assert "High water at noon" in page.body.content
    assert network.connections == []
