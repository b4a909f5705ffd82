"""A fetched picture reaches the upstream in its own form, or else the text alone does."""

import asyncio

import pytest

from tests.gateway.clients import Chat, Messages, Responses
from tests.gateway.upstream import Say, fetch, refuse
from tests.support.pictures import saved, sign, sizes_in
from tests.support.servers import reply
from webseam.read._settings import ReadLimits
from webseam.read._workers.pool import Workers

TEXT = "This is a picture of 480 by 90 pixels"


@pytest.fixture(scope="module")
def lasting_workers(lasting_workers):
    """A pool that finds no tesseract, since recognising words would only take time."""
    workers = type(lasting_workers)(ReadLimits())
    workers._PATH = ""
    yield workers
    asyncio.run(Workers.aclose(workers))


@pytest.fixture
def url(site):
    return site.add("/chart", reply(saved(sign("Tides")), type="image/png"))


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native", "messages-text"])
@pytest.mark.parametrize("kind", [Chat, Messages, Responses])
async def test_the_upstream_sees_the_picture(kind, model, url, connect, upstream):
    upstream.play(Say(calls=[fetch(url)]), Say("A chart."))
    client = await connect(kind, model, fetch=True, inject="always")
    assert (await client.ask(f"What is at {url} ?")).text == "A chart."
    assert sizes_in(upstream.prompt()) == [(480, 90)] and TEXT in upstream.prompt()
    *_, before, last = upstream.bodies[-1]["messages"]
    if model == "chat-native":
        assert (before["role"], last["content"][-1]["type"]) == ("tool", "image_url")
    if model == "messages-native":
        assert [block["type"] for block in last["content"][0]["content"]] == ["text", "image"]


@pytest.mark.parametrize("kind", [Messages, Responses])
async def test_a_later_turn_has_the_text_and_is_told_that_the_picture_went(
    kind, url, connect, upstream
):
    upstream.play(Say(calls=[fetch(url)]), Say("A chart."))
    client = await connect(kind, fetch=True, inject="always")
    await client.ask(f"What is at {url} ?")
    await client.ask("And its colour?")
    assert TEXT in upstream.prompt() and "no longer shown" in upstream.prompt()


REFUSALS = {
    "a known wording, which is remembered": (400, "unknown variant `image_url`", 0),
    "an unknown wording":                   (400, "请求参数有误", 1),
    "too large":                            (413, "Request Entity Too Large", 1),
    "no room for it":                       (400, "prompt is too long", 1),
    "a relay's failure, after its retries": (502, "Provider returned error", 4),
}  # fmt: skip


@pytest.mark.parametrize(("status", "said", "retries"), REFUSALS.values(), ids=list(REFUSALS))
async def test_an_upstream_that_cannot_see_gets_the_text(
    status, said, retries, url, connect, upstream
):
    async def blind(exchange):
        is_refused = sizes_in(upstream.prompt())
        await (refuse(status, said) if is_refused else Say("I cannot see it."))(exchange)

    client = await connect(Chat, fetch=True, inject="always")
    for _ in range(2):
        upstream.seen.clear()
        upstream.play(Say(calls=[fetch(url)]), blind)
        assert (await client.ask(f"What is at {url} ?")).text == "I cannot see it."
        assert TEXT in upstream.prompt() and "was left out" in upstream.prompt()
    assert len(upstream.seen) == 2 + retries


async def test_a_refusal_of_something_else_does_not_cost_the_picture(url, connect, upstream):
    async def strict(exchange):
        step = Say("A chart.") if TEXT in upstream.prompt() else Say(calls=[fetch(url)])
        await (refuse(400, "参数有误") if "reasoning_effort" in exchange.body else step)(exchange)

    upstream.play(strict)
    client = await connect(Messages, fetch=True)
    await client.ask(f"What is at {url} ?", thinking={"type": "adaptive"})
    assert sizes_in(upstream.prompt()) == [(480, 90)]
