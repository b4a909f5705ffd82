"""Retries and fallbacks: a round is repeated, but never a search and never text that was seen."""

import asyncio

import pytest

from tests.gateway.clients import CLIENTS, FAILURES, Chat
from tests.gateway.upstream import Say, Upstream, overloaded, refuse, search, stream
from webseam.gateway._upstream import retry


async def hang_up(exchange):
    exchange.reset()


PASSING = {
    "429": refuse(429, "Slow down."),
    "503": refuse(503, "Loading model"),
    "529": refuse(529, "Overloaded"),
    "in the stream": stream({"error": {"type": "overloaded_error", "message": "Overloaded"}}),
    "lost connection": hang_up,
}


@pytest.mark.parametrize("failure", PASSING.values(), ids=list(PASSING))
async def test_a_round_is_retried_without_searching_again(failure, connect, upstream, web):
    upstream.play(Say("Looking.", [search("a")]), failure, failure, Say("Done."))
    answer = await (await connect(Chat, streamed=True)).ask("Hi")
    assert (answer.text, web.queries) == ("Looking. Done.", ["a"])


TRIES = {
    "never better":  (refuse(503, "Down."),                        4),
    "bad key":       (refuse(401, "Bad key."),                     1),
    "a long wait":   (refuse(429, "Later.", retry_after="60"),     1),
    "told not to":   (refuse(503, "No.", x_should_retry="false"),  1),
    "text was seen": (Say("The tide is", then=overloaded),         1),
}  # fmt: skip


@pytest.mark.parametrize(("step", "tries"), TRIES.values(), ids=list(TRIES))
async def test_retries_are_few_and_only_where_they_can_help(step, tries, connect, upstream):
    upstream.play(step)
    with pytest.raises(FAILURES):
        await (await connect(Chat, streamed=True)).ask("Hi")
    assert len(upstream.seen) == tries


async def test_a_retry_waits_as_long_as_it_is_told_to(connect, upstream):
    upstream.play(refuse(429, "Soon.", retry_after="0.2"), Say("Done."))
    client, now = await connect(Chat), asyncio.get_running_loop().time
    earliest = now() + 0.2
    assert (await client.ask("Hi")).text == "Done." and now() >= earliest


async def test_a_stale_connection_costs_no_retry(connect, upstream, monkeypatch):
    monkeypatch.setattr(retry, "PAUSES", ())
    upstream.play(Say(calls=[search("a")]), hang_up, Say("Done."))
    assert (await (await connect(Chat)).ask("Hi")).text == "Done."


@pytest.fixture
async def spare():
    async with Upstream() as server:
        yield server


@pytest.fixture
def with_fallbacks(connect, upstream, spare):
    """`main` falls back to `sibling` on its own upstream, and then to `spare` on another."""

    async def start(kind=Chat, **spare_route):
        forwarded = {"forward_headers": ["api-key", "user-agent"]}
        routes = [
            {"base_url": upstream.url, "models": ["main"], "fallback_models": ["sibling", "spare"]},
            {"base_url": upstream.url, "models": ["sibling"]},
            {"base_url": spare.url, "protocol": "messages"} | forwarded | spare_route,
        ]
        return await connect(kind, "main", streamed=True, table={"routes": routes})

    return start


@pytest.mark.parametrize("failure", [refuse(429, "No."), refuse(500, "No."), hang_up])
@pytest.mark.parametrize("kind", CLIENTS)
async def test_a_fallback_takes_over_the_rest(kind, failure, with_fallbacks, upstream, spare, web):
    upstream.play(Say(calls=[search("a")]), failure)
    spare.play(Say(calls=[search("b")]), Say("Done."))
    assert (await (await with_fallbacks(kind)).ask("Hi")).text == "Done."
    assert web.queries == ["a", "b"] and "Fact about a." in spare.prompt()
    assert [body["model"] for body in (upstream.bodies[-1], *spare.bodies)] == [
        "sibling",
        "spare",
        "spare",
    ]


@pytest.mark.parametrize(("variable", "key"), [(None, None), ("SPARE_KEY", "sk-spare")])
async def test_a_clients_key_stays_with_its_upstream(
    variable, key, with_fallbacks, upstream, spare, monkeypatch
):
    monkeypatch.setenv("SPARE_KEY", "sk-spare")
    upstream.play(refuse(500, "No."))
    client = await with_fallbacks(api_key_env=variable)
    await client.ask("Hi", extra_headers={"api-key": "sk-client"})
    assert [seen.headers["authorization"] for seen in upstream.seen] == ["Bearer sk-client"] * 2
    (headers,) = [seen.headers for seen in spare.seen]
    assert headers.get("x-api-key") == key and "sk-client" not in str(headers)


@pytest.mark.parametrize(
    "step", [refuse(400, "No."), refuse(401, "No."), TRIES["text was seen"][0]]
)
async def test_only_an_unseen_outage_falls_back(step, with_fallbacks, upstream, spare):
    upstream.play(step)
    with pytest.raises(FAILURES):
        await (await with_fallbacks()).ask("Hi")
    assert (len(upstream.seen), spare.seen) == (1, [])


async def test_when_all_fail_the_client_hears_of_its_own_model(with_fallbacks, upstream, spare):
    upstream.play(refuse(429, "Later.", retry_after="60"))
    spare.play(refuse(401, "No key."))
    with pytest.raises(FAILURES, match="Later") as caught:
        await (await with_fallbacks()).ask("Hi")
    assert caught.value.response.headers["retry-after"] == "60"
