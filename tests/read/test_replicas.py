"""Replicas share their caches through a real store, and never each other's permissions."""

import contextlib
import re

import pytest

from tests.support.servers import reply
from webseam.tools import WebTools

pytestmark = [pytest.mark.valkey, pytest.mark.usefixtures("shared_workers")]


@pytest.fixture
async def replica(valkey_server, site):
    site.add("/", reply("<p>Spring tides are the strongest."))
    site.add("/search", reply({"results": [{"url": "https://a.org/"}]}))
    usual = {
        "store_url": valkey_server.url,
        "local": {"allow_private": True},
        "tools": {"search_cache_seconds": 60},
        "tavily": {"base_url": site.url, "api_key": "tvly-secret"},
    }
    async with contextlib.AsyncExitStack() as stack:
        yield lambda **changes: stack.push_async_exit(WebTools.load(**usual | changes))


async def test_a_page_and_a_search_are_fetched_once_and_stored_without_keys(
    replica, site, valkey_server
):
    for name, arguments in {"web_fetch": {"url": site.url}, "web_search": {"query": "q"}}.items():
        first = await replica().call(name, arguments)
        assert not first.is_error
        assert await replica().call(name, arguments) == first
    assert len(site.heard) == 2
    client = valkey_server.client()
    assert [client.ttl(key) > 0 for key in client.scan_iter()] == [True, True]
    assert not any(b"secret" in key + client.get(key) for key in client.scan_iter())


@pytest.mark.parametrize(
    "stricter",
    [
        {"local": {}},
        {"blocked_domains": ["127.0.0.1"]},
        {"local": {"allow_private": True, "allowed_domains": ["a.org"]}},
    ],
)
async def test_a_stricter_replica_gets_nothing_from_a_laxer_one(stricter, replica, site):
    assert not (await replica().call("web_fetch", {"url": site.url})).is_error
    result = await replica(**stricter).call("web_fetch", {"url": site.url})
    assert result.error.code == "WEB_BLOCKED_URL"


@pytest.mark.parametrize("value", ["{}", {"sources": 3}, [], '{"url": null, "anchors": 1}'])
async def test_an_entry_of_the_wrong_shape_is_a_miss(value, replica, site, valkey_server):
    calls = {"web_fetch": {"url": site.url}, "web_search": {"query": "q"}}
    tools = replica()
    expected = [await tools.call(*call) for call in calls.items()]
    for key in valkey_server.client().scan_iter():
        await tools.web.store.put(re.search("(page|search):.*", key.decode())[0], value, 60)
    assert [await replica().call(*call) for call in calls.items()] == expected
    assert len(site.heard) == 4


async def test_an_outage_puts_no_second_copy_of_a_page_in_memory(replica, site, valkey_server):
    tools = replica()
    valkey_server.stop()
    for _ in range(2):
        assert "strongest" in (await tools.call("web_fetch", {"url": site.url})).text
    assert len(site.heard) == 1
    assert not any(tools.web.store._memory._kinds.values())


@pytest.mark.parametrize("terms", ["no-store", "private, max-age=600"])
async def test_a_private_page_stays_out_of_the_store(terms, replica, site, valkey_server):
    site.add("/", reply("<p>Your balance.", cache_control=terms))
    assert "balance" in (await replica().call("web_fetch", {"url": site.url})).text
    assert valkey_server.client().dbsize() == 0


async def test_a_stored_copy_keeps_its_terms_and_its_age(replica, site):
    site.add("/", reply("<p>Spring tides.", cache_control="max-age=100", age=120))
    await replica().call("web_fetch", {"url": site.url})
    site.add("/", reply("<p>Neap tides."))
    held = await replica().call("web_fetch", {"url": site.url, "find": "tides"})
    assert ("Spring" in held.text, "2 minutes old" in held.text) == (True, True)
    assert "Neap" in (await replica().call("web_fetch", {"url": site.url})).text


async def test_a_fresh_read_renews_both_forms_for_other_replicas(replica, site):
    await replica().reader.read(site.url, full=True)
    site.add("/", reply("<p>Neap tides."))
    await replica().reader.read(site.url, fresh=True)
    for full in (False, True):
        assert "Neap" in (await replica().reader.read(site.url, full=full)).markdown
    assert len(site.heard) == 3


async def test_another_replica_knows_that_an_offset_came_from_other_text(replica, site):
    text = "The tide turns.\n\n" * 2000
    site.add("/", reply(text, type="text/plain", cache_control="no-store"))
    offset = (await replica().call("web_fetch", {"url": site.url})).data["next_offset"]
    site.add("/", reply(f"The tide rises.\n\n{text}", type="text/plain"))
    result = await replica().call("web_fetch", {"url": site.url, "offset": offset})
    assert "The page has changed" in result.text


async def test_a_page_goes_only_to_the_login_that_fetched_it(replica, site, monkeypatch):
    desks = {"Bearer first-token": "Ada's desk", "Bearer other-token": "Bo's desk"}
    site.add("/", lambda h: reply(desks.get(h.heard.headers.get("authorization"), "Sign in"))(h))
    local = {"allow_private": True, "headers": {site.url: {"Authorization": "${DESK_TOKEN}"}}}
    for token, desk in [*desks.items()] * 2:
        monkeypatch.setenv("DESK_TOKEN", token)
        assert desk in (await replica(local=local).reader.read(site.url)).markdown
    assert "Sign in" in (await replica().reader.read(site.url)).markdown
    assert len(site.heard) == 3


async def test_find_reaches_the_footer_of_a_page_that_another_replica_read(replica, site):
    body = "<p>Spring tides are the strongest, and come twice in each month of the year." * 20
    url = site.add("/tides", reply(f"<main>{body}</main><footer>Ring 555 0134.</footer>"))
    assert "555" not in (await replica().call("web_fetch", {"url": url})).text
    other = replica()
    for _ in range(2):
        result = await other.call("web_fetch", {"url": url, "find": "ring"})
        assert "[Outside the main content]\n\nRing 555 0134." in result.text
    assert len(site.heard) == 2
