import datetime
import re

import pytest

from tests.support.servers import drip, reply
from tests.support.services import service
from webseam.tools import WebTools
from webseam.web import Settings, WebError, WebSearchSource
from webseam.web.testing import FakeFetch, FakeSearch

pytestmark = pytest.mark.usefixtures("shared_workers")

FILLER = "<p>The harbour office keeps the usual hours, and the staff are glad to help." * 200
ANSWER = "<h2>Fees</h2><p>A visitor's <a href=/buoys>mooring</a> costs 14 crowns a night."


def finding(tools, *urls):
    sources = [WebSearchSource(url=url, snippet="A snippet.") for url in urls]
    tools.web.register_search(FakeSearch(sources=sources))
    return lambda arguments, **terms: tools.call("web_search", arguments, provider="fake", **terms)


async def test_the_top_pages_add_their_best_passages_and_failures_keep_their_snippets(tools, site):
    urls = [
        site.add("/good", reply(f"<main>{FILLER}{ANSWER}")),
        site.add("/gone", reply("<p>No mooring costs here.", 404)),
        "file:///etc/hostname",
        site.add("/beyond", reply(ANSWER)),
    ]
    result = await finding(tools, *urls)({"query": "mooring costs", "read": 3})
    assert "   > A visitor's mooring costs 14 crowns a night.\n2. " in result.text
    assert result.text.count("A snippet.") == 4
    assert result.data["sources"][1]["notice"] == "The page was not read: HTTP 404."
    assert [len(source["passages"]) for source in result.data["sources"]] == [1, 0, 0, 0]
    assert sorted(heard.path for heard in site.heard) == ["/gone", "/good"]

    [offset] = re.findall(r"offset=(\d+)", result.text)
    further = await tools.call("web_fetch", {"url": urls[0], "offset": offset})
    assert further.data["content"].startswith("A visitor's [mooring](")


async def test_all_the_pages_share_one_budget(tools, site):
    site.add("*", reply(FILLER))
    search = finding(tools, *(f"{site.url}/{n}" for n in range(7)))
    result = await search({"query": "harbour"}, read=9)
    sizes = [len("".join(source["passages"])) for source in result.data["sources"]]
    assert [size > 1000 for size in sizes] == [True] * 5 + [False] * 2
    assert sum(sizes) <= 8000


async def test_a_page_that_never_ends_keeps_its_snippet(load, site):
    search = finding(load(fetch_timeout=0.2), site.add("/", drip()))
    assert (await search({"query": "tides", "read": 1})).text.endswith("A snippet.")


async def test_reading_obeys_the_guard(site):
    async with WebTools.load() as tools:
        result = await finding(tools, site.add("/", reply(ANSWER)))({"query": "mooring", "read": 1})
    assert (result.is_error, result.data["sources"][0]["passages"], site.heard) == (False, [], [])
    assert "The page was not read" in result.text and "private" in result.text


async def test_without_fetching_a_search_cannot_read():
    tools = WebTools(service(fetch := FakeFetch()), Settings.load(tools={"fetch": False}))
    search = finding(tools, "https://a.org/")
    assert "read" not in tools.schemas("anthropic")[0]["input_schema"]["properties"]
    assert (await search({"query": "q", "read": 1})).error.code == "WEB_INVALID_ARGUMENTS"
    assert not (await search({"query": "q"}, read=1)).is_error
    assert not fetch.requests


async def test_recency_drops_old_sources_and_a_filter_that_was_not_applied_is_named():
    dates = {"old": "2001-01-01", "new": datetime.date.today().isoformat(), "undated": None}
    sources = [WebSearchSource(url=f"https://{k}.org/", published_at=v) for k, v in dates.items()]
    tools = WebTools(service(FakeSearch(sources=sources)))
    result = await tools.call("web_search", {"query": "q", "recency": "Week"}, country="CH")
    assert [source.url for source in result.search.sources] == [s.url for s in sources[1:]]
    assert "could not filter by date or country" in result.text
    assert result.data["hint"] in result.text


@pytest.mark.parametrize(("seconds", "searches"), [(None, 4), (60, 3)])
async def test_searches_are_cached_only_when_asked_and_by_all_their_terms(seconds, searches):
    fake = FakeSearch(sources=[WebSearchSource(url="https://a.org/")])
    tools = WebTools(service(fake), Settings.load(tools={"search_cache_seconds": seconds}))
    terms = [{}, {}, {"blocked_domains": ["a.org"]}, {"language": "de"}]
    results = [await tools.call("web_search", {"query": "q"}, **each) for each in terms]
    assert [len(result.search.sources) for result in results] == [1, 1, 0, 1]
    assert results[0] == results[1]
    assert len(fake.requests) == searches


FAILURES = {
    "a refused key": ([FakeSearch(error=WebError("No.", "WEB_AUTH"))], {}, "fake WEB_AUTH"),
    "no provider": ([], {}, "none WEB_PROVIDER_UNAVAILABLE"),
    "two providers": ([FakeSearch("a"), FakeSearch("b")], {}, "none WEB_PROVIDER_AMBIGUOUS"),
    "a bad filter": ([FakeSearch()], {"published_after": "soon"}, "none WEB_INVALID_ARGUMENTS"),
    "a bad list": ([FakeSearch()], {"allowed_domains": ["a*b"]}, "none WEB_INVALID_ARGUMENTS"),
}


@pytest.mark.parametrize("seconds", [0, 60])
@pytest.mark.parametrize(("providers", "terms", "told"), FAILURES.values(), ids=list(FAILURES))
async def test_a_failed_search_is_one_warning(providers, terms, told, seconds, caplog):
    tools = WebTools(service(*providers), Settings.load(tools={"search_cache_seconds": seconds}))
    await tools.call("web_search", {"query": "q"}, **terms)
    [warning] = (each.getMessage() for each in caplog.records if each.levelname == "WARNING")
    assert warning.startswith(f"search failed: provider={told}")
