"""The real firecrawl-py and LangChain's SearXNG client, against `webseam serve`."""

import asyncio
import re

import pytest

from tests.gateway.running import as_command
from tests.support.command import ROOT
from tests.support.servers import reply

pytestmark = pytest.mark.recipes

KEY = "made-up"


@pytest.fixture
def page(site):
    url = site.add("/tides", reply((ROOT / "docs/examples/site/tides.html").read_bytes()))
    hits = [
        {"url": url, "title": "About tides", "content": "Twice a day."},
        {"url": f"{site.url}/gone"},
    ]
    site.add("/search", reply({"results": hits, "answer": "The Moon."}))
    return url


@pytest.fixture
async def url(site):
    variables = {"WEBSEAM_LOCAL_ALLOW_PRIVATE": "true", "WEBSEAM_GATEWAY_CLIENT_KEY": KEY}
    async with as_command(site.url, **variables) as served:
        yield served.url


async def test_the_documented_example_runs(site, page, capsys):
    text = (ROOT / "docs/gateway-apps.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", text, re.S)
    async with as_command(site.url, WEBSEAM_LOCAL_ALLOW_PRIVATE="true") as served:
        await asyncio.to_thread(exec, example.replace("http://127.0.0.1:8080", served.url), {})
    assert "Moon" in capsys.readouterr().out


async def test_langchain_searches(url, page):
    from langchain_community.utilities import SearxSearchWrapper

    searx = SearxSearchWrapper(searx_host=url.replace("//", f"//app:{KEY}@"))
    first = {"link": page, "title": "About tides", "snippet": "Twice a day."}
    expected = [first | {"engines": ["webseam"], "category": "general"}]
    assert searx.results("tides", num_results=1, time_range="year") == expected
    assert await searx.aresults("tides", num_results=1) == expected
    assert searx.run("tides", engines=["google"]).strip() == "Twice a day."
    with pytest.raises(ValueError, match="invalid_api_key"):
        SearxSearchWrapper(searx_host=url).run("tides")


def test_firecrawl_searches_and_scrapes(url, page, site):
    from firecrawl import Firecrawl
    from firecrawl.v2.types import ScrapeOptions

    firecrawl = Firecrawl(api_url=url, api_key=KEY)
    document = firecrawl.scrape(page, formats=["markdown", "rawHtml"], max_age=0, timeout=30_000)
    assert "Moon" in document.markdown
    assert (document.metadata.source_url, document.metadata.status_code) == (page, 200)
    assert firecrawl.scrape(f"{site.url}/gone").metadata.status_code == 404

    [hit] = firecrawl.search("tides", limit=1, tbs="qdr:w", sources=["web"]).web
    assert (hit.url, hit.title, hit.description) == (page, "About tides", "Twice a day.")
    read, gone = firecrawl.search("tides", scrape_options=ScrapeOptions(formats=["markdown"])).web
    assert (read.markdown, read.metadata.source_url) == (document.markdown, page)
    assert gone.url == f"{site.url}/gone"


def test_firecrawl_is_told_what_is_not_supported(url, page):
    from firecrawl import Firecrawl
    from firecrawl.v2.utils.error_handler import BadRequestError, UnauthorizedError

    firecrawl = Firecrawl(api_url=url, api_key=KEY)
    with pytest.raises(BadRequestError, match="markdown"):
        firecrawl.scrape(page, formats=["screenshot"])
    with pytest.raises(BadRequestError, match="actions"):
        firecrawl.scrape(page, actions=[{"type": "wait", "milliseconds": 1}])
    for call in (firecrawl.map, firecrawl.crawl):
        with pytest.raises(BadRequestError, match="/v2/scrape"):
            call(page)
    with pytest.raises(UnauthorizedError):
        Firecrawl(api_url=url, api_key="wrong").scrape(page)
