"""Sites on loopback, and a crawler whose reader the tests share."""

import asyncio

import pytest

from tests.site.savings import converts_in_process, many_runs  # noqa: F401
from webseam.site import Crawler, CrawlReport, SiteSearch
from webseam.web import Settings, WebService


@pytest.fixture(scope="module")
def shared_reader(tmp_path_factory):
    (empty := tmp_path_factory.mktemp("site") / "empty.toml").touch()
    reader = Crawler.load(
        empty,
        fetch_provider="local",
        local={"allow_private": True},
        read={"render": "never"},
        tools={"workers": 1},
    ).reader
    yield reader
    asyncio.run(reader.aclose())


@pytest.fixture
def index_file(tmp_path):
    return tmp_path / "new folder" / "sites.db"


@pytest.fixture
def crawler(shared_reader, index_file):
    return lambda **table: Crawler(
        shared_reader, Settings.load(site={"path": str(index_file), **table})
    )


@pytest.fixture
def crawl(crawler, site):
    """The paths that are found under a path of the site, and the report."""

    async def run(path="/", **table):
        report = CrawlReport()
        urls = [url async for url in crawler(**table).map(site.url + path, report=report)]
        return sorted(url.removeprefix(site.url) for url in urls), report

    return run


@pytest.fixture
def search(index_file, site):
    """The sources for a query, by their addresses less the site's."""

    async def run(query, **options):
        web = WebService()
        web.register_search(SiteSearch(path=str(index_file)))
        found = await web.search(query, provider="site", **options)
        return {source.url.removeprefix(site.url): source for source in found.sources}

    return run
