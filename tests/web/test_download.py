import attrs
import pytest

from tests.support.services import service
from webseam.web import Download, HtmlBody, PdfBody, TextBody, WebError, WebFetchResult
from webseam.web.testing import FakeFetch

URL = "https://a.org/"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (HtmlBody("<p>Hi"), "text/html"),
        (TextBody("# Hi", "text/markdown"), "text/markdown"),
        (PdfBody(b"%PDF-"), "application/pdf"),
    ],
)
async def test_any_fetch_serves_as_a_download(body, content_type):
    facts = {"url": URL, "status_code": 429, "truncated": True, "retry_after": 7}
    web = service(FakeFetch(pages={URL: WebFetchResult(body=body, **facts)}))
    assert await web.download(URL) == Download(
        content=body.content, content_type=content_type, provider="fake", **facts
    )


class Downloads(FakeFetch):
    async def download(self, request):
        return Download(url="https://b.org/", status_code=200, content=b"raw")


class OverridesFetch(Downloads):
    async def fetch(self, request):
        return attrs.evolve(await super().fetch(request), body=TextBody("its own"))


class NamesItsArgumentOtherwise(FakeFetch):
    async def download(self, req):
        return Download(url=req.url, status_code=200, content=b"raw")


@pytest.mark.parametrize(
    ("provider", "content"),
    [(Downloads, b"raw"), (OverridesFetch, "its own"), (NamesItsArgumentOtherwise, b"raw")],
)
async def test_a_providers_download_is_used_unless_that_gets_round_its_fetch(provider, content):
    download = await service(provider()).download(URL)
    assert (download.content, download.provider) == (content, "fake")


async def test_a_download_is_held_to_the_rules_at_its_final_url(fails):
    with fails("WEB_BLOCKED_URL"):
        await service(Downloads()).download(URL, blocked_domains=["b.org"])


@pytest.mark.parametrize("method", ["fetch", "download"])
async def test_when_all_fail_the_error_also_says_why_one_was_not_tried(method, fails):
    web = service(FakeFetch("a", usable=False), FakeFetch("b", error=WebError("Down.")))
    with fails("WEB_PROVIDER_ERROR", "[a] Complete its settings", "[b] WEB_PROVIDER_ERROR: Down."):
        await getattr(web, method)("https://a.org/", provider="a,b")
