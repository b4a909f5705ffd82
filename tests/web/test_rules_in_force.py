"""The caller's lists reach a provider wherever it runs, and only ever add up."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.services import service
from webseam.web import (
    BlockingWebService,
    DomainRules,
    TextBody,
    WebError,
    WebFetchRequest,
    WebFetchResult,
    WebSearchSource,
    WebService,
)
from webseam.web.testing import FakeFetch, FakeSearch

START, HOP = "https://a.org/", "https://b.org/hop"
OTHER = service(FakeFetch())


class Plugin:
    """A provider that takes one hop, by the function `hop`, and reports the first URL."""

    id = "plugin"

    def __init__(self, hop):
        self.hop = hop

    def available(self):
        return True

    async def fetch(self, request):
        await self.hop(request)
        return WebFetchResult(url=request.url, status_code=200, body=TextBody("page"))


async def in_own_thread(function, *args):
    with ThreadPoolExecutor(1) as thread:
        return await asyncio.wrap_future(thread.submit(function, *args))


def fetch_blocking(url):
    with BlockingWebService(service(FakeFetch())) as web:
        web.fetch(url)


WAYS = {
    "the request, in its task": lambda request: asyncio.sleep(0, request.check(HOP)),
    "the request, in any thread": lambda request: in_own_thread(request.check, HOP),
    "another service": lambda _: service(FakeFetch()).fetch(HOP),
    "a service that allows it": lambda _: service(FakeFetch(), allowed_domains="b.org").fetch(HOP),
    "a blocking service": lambda _: asyncio.to_thread(fetch_blocking, HOP),
}


@pytest.mark.parametrize("hop", WAYS.values(), ids=list(WAYS))
async def test_the_lists_reach_a_hop_however_it_is_checked(hop, fails):
    web = service(Plugin(hop))
    with fails("WEB_BLOCKED_URL", "b.org/hop"):
        await web.fetch(START, blocked_domains=["b.org"])
    assert (await web.fetch(START)).status_code == 200


@pytest.mark.parametrize("hop", WAYS.values(), ids=list(WAYS))
async def test_fetches_side_by_side_keep_their_own_lists(hop):
    together = asyncio.Barrier(2)

    async def hop_together(request):
        await together.wait()
        try:
            await hop(request)
        finally:
            await together.wait()

    web = service(Plugin(hop_together))
    bound, free = await asyncio.gather(
        web.fetch(START, blocked_domains=["b.org"]), web.fetch(START), return_exceptions=True
    )
    assert (bound.code, free.status_code) == ("WEB_BLOCKED_URL", 200)


async def test_a_request_that_was_made_earlier_obeys_the_lists_in_force(fails):
    earlier = WebFetchRequest(START)
    web = service(Plugin(lambda _: asyncio.to_thread(earlier.check, HOP)))
    with fails("WEB_BLOCKED_URL"):
        await web.fetch(START, blocked_domains=["b.org"])


async def test_a_request_applies_the_rules_that_it_is_given_and_none_of_a_past_fetch(fails):
    await service(Plugin(lambda _: asyncio.sleep(0))).fetch(START, blocked_domains=["b.org"])
    WebFetchRequest(START).check(HOP)
    with fails("WEB_BLOCKED_URL"):
        WebFetchRequest(START).check(HOP, DomainRules(blocked=["b.org"]))


async def test_a_search_inside_a_fetch_is_narrowed_too():
    searcher = FakeSearch(sources=[WebSearchSource(url=START), WebSearchSource(url=HOP)])
    found = []

    async def search(_):
        found.extend((await service(searcher).search("q")).sources)

    await service(Plugin(search)).fetch(START, blocked_domains=["b.org/hop"])
    assert [source.url for source in found] == [START]
    assert [searcher.requests[0].permits(url) for url in (START, HOP)] == [True, False]


async def test_a_fetch_through_a_plugin_leaves_the_loop_as_it_was():
    await service(Plugin(lambda _: asyncio.sleep(0))).fetch(START, blocked_domains=["b.org"])
    assert "run_in_executor" not in vars(asyncio.get_running_loop())


def test_a_provider_that_declares_no_check_of_its_hops_is_named_where_lists_are_set():
    web = service(Plugin(None), FakeFetch(), blocked_domains=["b.org"])
    [warning] = web.warnings
    assert "plugin does not check each redirect" in warning
    details = {row.id: row.detail for row in web.providers() if row.usable}
    assert details == {"fake": None, "plugin": warning}
    assert service(Plugin(None)).warnings == []


def test_a_hosted_reader_is_warned_of_only_once_it_is_configured():
    assert WebService.load(blocked_domains="b.org").warnings == []
    [warning] = WebService.load(blocked_domains="b.org", fetch_provider="local,jina").warnings
    assert "jina" in warning


@pytest.mark.parametrize("code", ["WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED"])
@pytest.mark.parametrize("method", ["fetch", "download"])
async def test_a_guards_refusal_is_not_handed_to_the_next_fetcher(method, code, fails):
    spare = FakeFetch("b")
    web = service(FakeFetch("a", error=WebError("Refused.", code)), spare)
    with fails(code):
        await getattr(web, method)(START, provider="a,b")
    assert not spare.requests


async def test_a_search_finds_what_two_lists_allow_only_together():
    urls = ["https://blog.a.org/docs/1", "https://blog.a.org/2", "https://a.org/docs/3"]
    searcher = FakeSearch(sources=[WebSearchSource(url=url) for url in urls])
    web = service(searcher, allowed_domains=["a.org/docs"])
    found = await web.search("q", allowed_domains=["blog.a.org"])
    assert [source.url for source in found.sources] == urls[:1]
    assert searcher.requests[0].allowed_domains == ("blog.a.org",)
