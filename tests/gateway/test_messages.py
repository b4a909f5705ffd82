"""What is particular to Anthropic's Messages protocol."""

import pytest

from tests.gateway.clients import Messages
from tests.gateway.upstream import Say, fetch, page_for, refuse, search, stream

SEARCH = Messages.SEARCH
FETCH = {"type": "web_fetch_20260318", "name": "web_fetch"}


def results(client):
    return [block.content for block in client.raw.content if block.type.endswith("_tool_result")]


async def test_events_come_in_the_order_that_the_sdk_needs(connect, upstream):
    upstream.play(Say(calls=[search("tides")]), Say(f"[Noon]({page_for('tides')})"))
    client = await connect(Messages, streamed=True)
    await client.ask("Hi")
    use, found, text = client.raw.content
    assert (use.name, use.input, found.tool_use_id) == ("web_search", {"query": "tides"}, use.id)
    assert use.id.startswith("srvtoolu_") and found.content[0].title == "About tides"
    assert text.citations[0].cited_text == "Fact about tides."
    kinds = [
        e.type.removeprefix("content_")
        for e in client.events
        if "_" in e.type and "delta" not in e.type and e.type != "input_json"
    ]
    assert kinds == ["message_start", *["block_start", "block_stop"] * 3, "message_stop"]


async def test_max_uses_and_domains_are_enforced(connect, upstream, web):
    upstream.play(Say(calls=[search("a"), search("b")]), Say("Done."))
    client = await connect(Messages, inject="requested")
    tool = SEARCH | {
        "type": "web_search_20990101",
        "max_uses": 1,
        "blocked_domains": ["other.test"],
    }
    await client.ask("Hi", tools=[tool])
    found, refused = results(client)
    assert [hit.url for hit in found] == [page_for("a")] and "other.test" not in upstream.prompt()
    assert (refused.error_code, web.queries) == ("max_uses_exceeded", ["a"])


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native"])
@pytest.mark.parametrize("choice", [{"tool_choice": {"type": "tool", "name": "web_search"}}, {}])
async def test_claude_codes_search_request(choice, model, connect, upstream, web):
    async def never_searches(exchange):
        forced = "tool_choice" in exchange.body
        await (refuse(400, "Thinking forbids it.") if forced else Say("At noon."))(exchange)

    upstream.play(never_searches)
    client = await connect(Messages, model, streamed=True)
    tool = SEARCH | {"max_uses": 8, "allowed_domains": [], "blocked_domains": []}
    answer = await client.ask("Perform a web search for the query: tides", tools=[tool], **choice)
    assert (answer.text, answer.searches, web.queries) == ("At noon.", [True], ["tides"])


async def test_fetch_results_and_errors_are_blocks(connect, upstream, web):
    page, missing = f"{web.url}/page", f"{web.url}/missing"
    calls = [fetch(url) for url in (page, missing, f"{web.url}/other", "http://localhost:1/")]
    upstream.play(Say(calls=calls), Say("Done."))
    client = await connect(Messages, streamed=True)
    tool = FETCH | {"allowed_domains": ["127.0.0.1"], "max_content_tokens": 6}
    await client.ask(f"Read {page}, {missing} and http://localhost:1/", tools=[tool])
    read, *errors = results(client)
    assert (read.url, read.content.source.data) == (page, "High water is at noon. ")
    codes = ["url_not_accessible", "url_not_in_prior_context", "url_not_allowed"]
    assert [error.error_code for error in errors] == codes and "/next" not in upstream.prompt()
    assert client.raw.usage.server_tool_use.web_fetch_requests == 1
    await client.ask("When?")
    assert "High water is at noon." in upstream.prompt()


PICTURE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}
CACHED = {"cache_control": {"type": "ephemeral"}}
REQUEST = {
    "max_tokens": 50,
    "stop_sequences": ["END"],
    "metadata": {"user_id": "u"},
    "system": [{"type": "text", "text": "Be brief."} | CACHED],
    "tools": [
        {"name": "look", "input_schema": {"type": "object"}} | CACHED,
        {"type": "bash_20250124", "name": "bash"},
    ],
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "See?"}, PICTURE]},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "signed:Hm."},
                {"type": "tool_use", "id": "t1", "name": "look", "input": {}},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "t1",
                    "content": [PICTURE],
                    "is_error": True,
                },
                {"type": "text", "text": "Well?"} | CACHED,
            ],
        },
    ],
}


async def test_a_request_reaches_a_messages_upstream_unchanged(post, upstream):
    await post("/v1/messages?beta=true", REQUEST | {"model": "messages-native"}, inject="requested")
    assert upstream.bodies == [REQUEST | {"model": "messages-native", "stream": True}]


async def test_a_request_is_translated_for_a_chat_upstream(post, upstream):
    await post("/v1/messages", REQUEST)
    body = upstream.bodies[0]
    system, user, assistant, result, shown, last = body["messages"]
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    assert (system["content"], user["content"][1], shown["content"][1]) == (
        "Be brief.",
        picture,
        picture,
    )
    assert (assistant["reasoning_content"], result["tool_call_id"], last["content"]) == (
        "Hm.",
        "t1",
        "Well?",
    )
    assert (body["stop"], body["max_tokens"], upstream.seen[0].tools) == (
        ["END"],
        50,
        ["look", "websearch"],
    )
    assert "cache_control" not in upstream.prompt() and "metadata" not in body


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native"])
async def test_claude_codes_late_system_text_and_loaded_tools_arrive(model, post, upstream):
    loaded = {"type": "tool_reference", "tool_name": "WebSearch"}
    messages = [
        {"role": "user", "content": "Hi"},
        {"role": "system", "content": "You are on Linux."},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "ToolSearch"}]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "t", "content": [loaded]}],
        },
    ]
    await post(
        "/v1/messages", {"model": model, "messages": messages}, headers={"anthropic-beta": "b"}
    )
    assert "You are on Linux." in upstream.prompt() and "WebSearch" in upstream.prompt()
    assert ("anthropic-beta" in upstream.seen[0].headers) == (model == "messages-native")


async def test_an_upstreams_own_search_is_relayed(connect, upstream):
    cited = {
        "type": "web_search_result_location",
        "url": "u",
        "cited_text": "c",
        "encrypted_index": "i",
    }
    blocks = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": []},
        {"type": "text", "text": "Noon.", "citations": [cited]},
    ]
    events = ({"type": "content_block_start", "content_block": block} for block in blocks)
    upstream.play(stream(*events, {"type": "message_stop"}))
    client = await connect(
        Messages, "messages-native", force_web_search=True, extra_body={"tools": [SEARCH]}
    )
    await client.ask("Hi")
    assert [block.to_dict() for block in client.raw.content] == blocks
    assert upstream.bodies[0]["tools"] == [SEARCH]


async def test_count_tokens_covers_system_text_and_tools(connect, upstream):
    client = await connect(Messages, inject="requested")

    async def count(text="Hi", **more):
        messages = [{"role": "user", "content": text}]
        counted = await client.sdk.beta.messages.count_tokens(
            model="chat-native", messages=messages, **more
        )
        return counted.input_tokens

    words = "word " * 400
    tool = {"name": "t", "description": words, "input_schema": {}}
    bare = await count()
    assert bare < 10 and await count(tools=[SEARCH]) > bare + 20
    for larger in (await count(system=words), await count(tools=[tool]), await count("潮" * 400)):
        assert 400 <= larger <= 700
    assert not upstream.seen
