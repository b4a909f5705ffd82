import asyncio

import pytest

from tests.support.servers import after, drip, in_turn, raw, redirect, reply

pytestmark = pytest.mark.usefixtures("shared_workers")


def text(body="ok", status=200):
    return reply(body, status, type="text/plain")


async def test_identical_calls_and_later_views_share_one_download(tools, site):
    url = site.add("/", after(0.1, reply("<p>Spring tides are the strongest.")))
    results = await asyncio.gather(*(tools.call("web_fetch", {"url": url}) for _ in range(10)))
    for view in ({"find": "tides"}, {"offset": 1}, {"url": f"{url}#top"}):
        results.append(await tools.call("web_fetch", {"url": url, **view}))
    assert all("strongest" in result.text for result in results)
    assert len(site.heard) == 1


@pytest.mark.parametrize(
    "failure",
    [raw(b""), text(status=503), text(status=429), reply(b"%PDF-1.7 damaged", type=None)],
)
async def test_failures_are_not_cached(failure, tools, site):
    arguments = {"url": site.add("/", in_turn(failure, text("recovered")))}
    await tools.call("web_fetch", arguments)
    assert "recovered" in (await tools.call("web_fetch", arguments)).text


async def test_the_cache_is_bounded_in_age(load, site):
    tools, arguments = load(cache_seconds=0.05), {"url": site.add("/", text())}
    await tools.call("web_fetch", arguments)
    await asyncio.sleep(0.06)
    await tools.call("web_fetch", arguments)
    assert len(site.heard) == 2


async def test_the_cache_is_bounded_in_bytes(load, site):
    tools = load(cache_bytes=250_000)
    site.add("*", text("x" * 100_000))
    for path in "abacab":
        await tools.call("web_fetch", {"url": f"{site.url}/{path}"})
    assert [heard.path[1] for heard in site.heard] == list("abcb")


async def test_a_cached_page_never_bypasses_a_callers_rules(tools, site, network):
    network.names = {name: ["127.0.0.1"] for name in ("a.test", "hop.test")}
    network.ports[80] = site
    site.routes.update({"/": redirect("//hop.test/1"), "/1": redirect("//a.test/2"), "/2": text()})
    arguments = {"url": "http://a.test/"}
    assert not (await tools.call("web_fetch", arguments)).is_error
    for rules in ({"blocked_domains": ["hop.test"]}, {"allowed_domains": ["a.test"]}):
        assert (await tools.call("web_fetch", arguments, **rules)).error.code == "WEB_BLOCKED_URL"


async def test_a_shared_download_stops_only_when_its_last_caller_leaves(tools, site):
    arguments = {"url": site.add("/", route := drip())}
    first, second = (asyncio.create_task(tools.call("web_fetch", arguments)) for _ in range(2))
    await asyncio.to_thread(route.started.wait, 10)
    first.cancel()
    await asyncio.sleep(0.1)
    assert not second.done()
    assert not route.left.is_set()
    second.cancel()
    assert await asyncio.to_thread(route.left.wait, 10)


@pytest.mark.parametrize("order", [(False, True), (True, False)])
async def test_the_main_content_and_the_full_page_are_kept_apart(order, tools, site):
    url = site.add(
        "/", reply(f"<nav><a href=/>Harbours</a></nav><main>{'<p>The tide turns.' * 30}")
    )
    for full in order * 2:
        assert ("Harbours" in (await tools.reader.read(url, full=full)).markdown) == full
    assert len(site.heard) == 2


async def test_the_cache_spends_no_room_on_markup(load, site):
    tools = load(cache_bytes=50_000)
    site.add("*", reply(f"<script>{'x' * 30_000}</script><p>{'The tide turns. ' * 50}"))
    for path in "abcabc":
        await tools.call("web_fetch", {"url": f"{site.url}/{path}"})
    assert len(site.heard) == 3
