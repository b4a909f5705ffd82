"""One real search or page per provider that is set up. Only `make test-live` runs these."""

import os

import pytest

from webseam.web import WebService

pytestmark = pytest.mark.live
PROVIDERS = (
    "bocha brave deepseek exa glm ollama perplexity qwen searxng serper tavily tavily-keyless"
)


@pytest.mark.parametrize("name", PROVIDERS.split())
async def test_a_real_search_finds_sources(name):
    async with WebService.load() as web:
        [status] = [row for row in web.providers() if (row.kind, row.id) == ("search", name)]
        assert not status.failed, status.detail
        if not status.usable:
            pytest.skip(f"{name}: {status.detail}")
        # It needs no key, so only naming it shows that its user means a query to go out.
        if name == "tavily-keyless" and name not in os.environ.get("WEBSEAM_SEARCH_PROVIDER", ""):
            pytest.skip(f"{name}: set WEBSEAM_SEARCH_PROVIDER={name} to try it.")
        found = await web.search("how do tides work", max_results=3, provider=name, timeout=90)
    assert 1 <= len(found.sources) <= 3
    assert all(source.url.startswith("http") for source in found.sources)


@pytest.mark.parametrize("name", ["exa", "firecrawl", "jina", "ollama", "tavily"])
async def test_a_hosted_reader_reads_a_real_page(name):
    if name not in os.environ.get("WEBSEAM_FETCH_PROVIDER", ""):
        pytest.skip(f"{name}: name it in WEBSEAM_FETCH_PROVIDER to try it.")
    async with WebService.load() as web:
        page = await web.fetch("https://example.com/", provider=name)
    assert page.status_code == 200
    assert "domain" in page.body.content.lower()
