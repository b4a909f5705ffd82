"""A search with several queries, in each protocol and against each limit."""

import pytest

from tests.gateway.clients import CLIENTS, Messages, Responses
from tests.gateway.upstream import Say, page_for

THREE = Say(calls=[("websearch", {"queries": ["tides", "fail", "moon"]})])


@pytest.mark.parametrize("model", ["chat-native", "messages-native", "chat-text"])
@pytest.mark.parametrize("kind", CLIENTS)
async def test_the_model_gets_one_result_and_may_cite_any_of_it(
    kind, model, connect, upstream, web
):
    upstream.play(THREE, Say(f"See [this]({page_for('moon')})."))
    answer = await (await connect(kind, model, streamed=True)).ask("Hi")
    assert (sorted(web.queries), answer.cited) == (["fail", "moon", "tides"], [page_for("moon")])
    for told in ("Fact about tides.", "Fact about moon.", r"Query \"fail\": WEB_PROVIDER_ERROR"):
        assert told in upstream.prompt()


async def test_responses_lists_the_queries(connect, upstream):
    upstream.play(THREE, Say("Done."))
    await (client := await connect(Responses)).ask("Hi")
    [action] = (item.action for item in client.raw.output if item.type == "web_search_call")
    assert (action.query, action.queries) == ("tides", ["tides", "fail", "moon"])


async def test_messages_shows_a_query_and_replays_the_call_as_it_was_made(connect, upstream):
    upstream.play(THREE, Say("Done."))
    await (client := await connect(Messages)).ask("Hi")
    assert client.raw.content[0].input["query"] == "tides | fail | moon"
    assert client.raw.usage.server_tool_use.web_search_requests == 2
    await client.ask("More")
    earlier, later = (body["messages"] for body in upstream.bodies[1:])
    assert later[: len(earlier)] == earlier


async def test_each_query_is_one_of_max_uses(connect, upstream, web):
    calls = [("websearch", {"queries": queries}) for queries in ([*"aab"], [*"cde"], ["f"])]
    upstream.play(Say(calls=calls), Say("Done."))
    client = await connect(Messages)
    answer = await client.ask("Hi", tools=[Messages.SEARCH | {"max_uses": 3}])
    assert (sorted(web.queries), answer.searches) == ([*"abc"], [True, True, False])
    assert r"Not run: [\"d\", \"e\"]. WEB_MAX_USES" in upstream.prompt()


async def test_one_use_is_offered_one_query(connect, upstream):
    await (await connect(Messages)).ask("Hi", tools=[Messages.SEARCH | {"max_uses": 1}])
    schema = upstream.bodies[0]["tools"][0]["function"]["parameters"]
    assert ("queries" in schema["properties"], schema["required"]) == (False, ["query"])


async def test_each_query_is_one_of_a_keys_searches(connect, upstream, web, monkeypatch):
    monkeypatch.setenv("ANN_KEY", "sk-client")
    upstream.play(THREE, THREE, Say("Done."))
    keys = [{"name": "ann", "key_env": "ANN_KEY", "searches_per_day": 1}]
    answer = await (await connect(Responses, table={"keys": keys})).ask("Hi")
    assert (web.queries, answer.searches) == (["tides"], [True, False])
    assert r"Not run: [\"fail\", \"moon\"]. WEB_SEARCH_LIMIT" in upstream.prompt()
