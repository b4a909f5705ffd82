import asyncio

import pytest

from tests.support.services import service
from webseam.web import (
    TextBody,
    WebError,
    WebFetchResult,
    WebSearchResult,
    WebSearchSource,
    WebService,
)
from webseam.web._runtime import metrics
from webseam.web.testing import FakeFetch, FakeSearch

URLS = ["https://a.org/1", "https://docs.a.org/2", "https://b.org/3", "https://nota.org/4"]
SOURCES = [WebSearchSource(url=url) for url in URLS]


@pytest.mark.parametrize(
    ("limit", "count", "truncated"), [(None, 4, False), (4, 4, False), (3, 3, True)]
)
async def test_sources_are_cut_to_max_results(limit, count, truncated):
    found = await service(FakeSearch(sources=SOURCES)).search("q", max_results=limit)
    assert (found.sources, found.truncated) == (tuple(SOURCES[:count]), truncated)


async def test_domain_lists_are_passed_on_and_enforced_before_the_cut():
    fake = FakeSearch(sources=SOURCES[::-1], content="Drawn from all four.")
    found = await service(fake).search("q", max_results=2, allowed_domains=["A.org"])
    assert [source.url for source in found.sources] == [URLS[1], URLS[0]]
    assert (found.truncated, found.content) == (False, None)
    assert fake.requests[0].allowed_domains == ("a.org",)


async def test_a_call_can_only_narrow_the_settings(fails):
    fake = FakeSearch(sources=SOURCES)
    web = service(fake, FakeFetch(), allowed_domains=["a.org"])
    found = await web.search("q", allowed_domains=["docs.a.org", "b.org"])
    assert [source.url for source in found.sources] == [URLS[1]]
    assert fake.requests[0].allowed_domains == ("docs.a.org",)
    assert await web.search("q", allowed_domains=["b.org"]) == WebSearchResult()
    with fails("WEB_BLOCKED_URL", "a.org"):
        await web.fetch("https://b.org/", allowed_domains=["b.org"])


async def test_any_fetcher_is_held_to_the_rules_at_its_final_url(fails):
    moved = WebFetchResult(url="https://b.org/", status_code=200, body=TextBody("secret"))
    web = service(FakeFetch(pages={"https://a.org/": moved}))
    with fails("WEB_BLOCKED_URL", "blocked_domains"):
        await web.fetch("https://a.org/", blocked_domains=["b.org"])


@pytest.mark.parametrize(
    ("query", "options", "code"),
    [
        (" \n", {}, "WEB_INVALID_ARGUMENTS"),
        ("q", {"max_results": 0}, "WEB_INVALID_ARGUMENTS"),
        ("q", {"blocked_domains": ["not a domain"]}, "WEB_INVALID_ARGUMENTS"),
        ("q" * 2001, {}, "WEB_QUERY_TOO_LONG"),
    ],
)
async def test_a_bad_search_is_refused_before_any_provider_sees_it(query, options, code, fails):
    fake = FakeSearch()
    with fails(code):
        await service(fake).search(query, **options)
    assert not fake.requests


@pytest.mark.parametrize(
    ("url", "code"),
    [("https://me:secret@b.org/", "WEB_BLOCKED_URL"), ("a.org/x", "WEB_INVALID_URL")],
)
async def test_a_refusal_by_domain_is_true_and_shows_no_password(url, code, fails):
    with fails(code) as caught:
        await service(FakeFetch()).fetch(url, allowed_domains=["a.org"])
    assert "secret" not in caught.value.message


async def test_a_provider_that_breaks_the_types_or_fails_to_close_harms_no_caller(fails):
    class Sloppy(FakeSearch):
        async def aclose(self):
            raise RuntimeError

    async with service(Sloppy(sources=[WebSearchSource(url="u", published_at=2026)])) as web:
        with fails("WEB_PROVIDER_ERROR", "strings or None"):
            await web.search("q")


async def test_codes_are_open(fails):
    with fails("ACME_ON_FIRE"):
        await service(FakeSearch(error=WebError("Hot.", code="ACME_ON_FIRE"))).search("q")


@pytest.mark.parametrize("kind", [RuntimeError, WebError])
async def test_a_careless_provider_leaks_no_key(kind, fails):
    class Careless(FakeSearch):
        api_key = "sk-very-secret"

    with fails("WEB_PROVIDER_ERROR", "sent [key]") as caught:
        await service(Careless(error=kind("sent sk-very-secret"))).search("q")
    assert caught.value.__context__ is None


@pytest.mark.parametrize("kind", ["search", "fetch"])
@pytest.mark.parametrize("delay", [None, 0.01])
async def test_abort_ends_a_call(kind, delay, fails):
    web, abort = service(FakeSearch(delay=60), FakeFetch(delay=60)), asyncio.Event()
    if delay:
        asyncio.get_running_loop().call_later(delay, abort.set)
    else:
        abort.set()
    with fails("WEB_ABORTED"):
        await getattr(web, kind)("https://a.org/", abort=abort)
    assert not asyncio.current_task().cancelling()


async def test_cancellation_propagates_untouched_and_leaves_no_task():
    web = service(FakeSearch(delay=60))
    task = asyncio.create_task(web.search("q", abort=asyncio.Event()))
    await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    assert asyncio.all_tasks() == {asyncio.current_task()}


@pytest.mark.parametrize(
    ("kind", "code"), [("search", "WEB_TIMEOUT"), ("fetch", "WEB_FETCH_TIMEOUT")]
)
async def test_every_call_has_a_deadline(kind, code, fails):
    web = service(FakeSearch(delay=60), FakeFetch(delay=60))
    with fails(code):
        await getattr(web, kind)("https://a.org/", timeout=0.01)


async def test_each_search_and_fetch_is_counted_by_provider_and_outcome():
    down = FakeSearch("counted-a", error=WebError("Down.", "ACME_DOWN"))
    web = service(down, FakeSearch("counted-b"), FakeFetch("counted-c"))
    await web.search("q", provider="counted-a,counted-b")
    await web.download("https://a.org/")
    for counter, provider, outcome in [
        ("searches", "counted-a", "ACME_DOWN"),
        ("searches", "counted-b", "ok"),
        ("fetches", "counted-c", "ok"),
    ]:
        labels = {"provider": provider, "outcome": outcome}
        assert metrics.new_registry().get_sample_value(f"webseam_{counter}_total", labels) == 1


def test_the_store_is_the_one_that_store_url_names(fails):
    assert not WebService.load().store.shared
    assert WebService.load(store_url="valkey://127.0.0.1:9/0").store.shared
    with fails("WEB_INVALID_SETTINGS", "store_url"):
        WebService.load(store_url="http://127.0.0.1:9")
