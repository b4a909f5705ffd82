"""Every scenario, over every client protocol, upstream protocol and tool mode, streamed and not."""

import pytest

from tests.gateway.clients import CLIENTS, FAILURES, Chat
from tests.gateway.upstream import MARKER, Say, overloaded, page_for, search

# Text mode lies between the two protocols, so it need meet each only once.
PAIRS = [(kind, model) for kind in CLIENTS for model in ("chat-native", "messages-native")]
PAIRS += zip(CLIENTS, ("chat-text", "messages-text", "chat-text"), strict=True)
TIDES = page_for("tides")
CITING = f"潮汐 🌊 see [the table]({TIDES}), not [this](https://made.up/)."


def shown(answer, searches):
    return answer.searches in (None, searches)


def billed(client, rounds):
    """Chat gets the sum. The others size their context by the input, so get the last round's."""
    return 10 * (rounds if isinstance(client, Chat) else 1), 5 * rounds


async def plain(client, upstream, web):
    upstream.play(Say("Hello there.", thought="A greeting."))
    answer = await client.ask("Hi")
    assert (answer.text, answer.thought, answer.tokens) == ("Hello there.", "A greeting.", (10, 5))
    assert not web.queries and not answer.calls and not answer.cited
    return answer


async def one_search(client, upstream, web):
    upstream.play(Say("Let me look.", [search("tides")], "I need the web."), Say(CITING))
    answer = await client.ask("When is high tide?")
    assert answer.text == f"Let me look. {CITING}"
    assert (answer.cited, answer.tokens, web.queries) == ([TIDES], billed(client, 2), ["tides"])
    assert shown(answer, [True]) and not answer.calls
    for replayed in ("I need the web.", "Let me look.", "Fact about tides.", "Run a command."):
        assert replayed in upstream.prompt()
    return answer


async def several_rounds(client, upstream, web):
    first = Say(calls=[search("tides"), search("moon")], thought="One.")
    upstream.play(first, Say(calls=[search("sun")], thought="Two."), Say("Done."))
    answer = await client.ask("Why?")
    assert (answer.text, answer.thought, answer.tokens) == ("Done.", "One.Two.", billed(client, 3))
    assert sorted(web.queries) == ["moon", "sun", "tides"] and shown(answer, [True] * 3)
    assert all(f"Fact about {query}." in upstream.prompt() for query in web.queries)
    return answer


async def mixed_turn(client, upstream, web):
    upstream.play(
        Say(calls=[("shell", {"cmd": "ls"}), search("tides")], thought="Both."), Say(CITING)
    )
    first = await client.ask("Do both.")
    assert (first.calls, web.queries, len(upstream.seen)) == (
        [("shell", {"cmd": "ls"})],
        ["tides"],
        1,
    )
    second = await client.report("a.txt")
    assert (second.text, second.cited, web.queries) == (CITING, [TIDES], ["tides"])
    assert [upstream.prompt().count(kept) for kept in ("Fact about tides.", "a.txt")] == [1, 1]
    assert "Both." in upstream.prompt()
    return first, second


async def search_then_client_call(client, upstream, web):
    upstream.play(
        Say(calls=[search("tides")], thought="First."),
        Say(calls=[("shell", {"cmd": "ls"})], thought="Second."),
        Say("Done."),
    )
    first = await client.ask("Look, then list.")
    second = await client.report("a.txt")
    order = [upstream.prompt().index(s) for s in ("First.", "Fact about", "Second.", "a.txt")]
    assert order == sorted(order) and second.text == "Done."
    return first, second


async def failed_search(client, upstream, web):
    upstream.play(Say(calls=[search("fail")]), Say("I could not search."))
    answer = await client.ask("Look it up.")
    assert answer.text == "I could not search." and shown(answer, [False])
    assert "WEB_PROVIDER_ERROR" in upstream.prompt()
    return answer


async def round_limit(client, upstream, web):
    upstream.play(Say(calls=[search("again")]))
    answer = await client.ask("Never stop.")
    assert len(upstream.seen) == 6 and shown(answer, [True] * 5)
    assert "limit" in answer.text and MARKER not in answer.text and not answer.calls
    assert "No more searching" in upstream.prompt() and "Run a command." in upstream.prompt()
    return answer


async def error_mid_stream(client, upstream, web):
    upstream.play(Say(calls=[search("tides")]), Say("The tide is", then=overloaded))
    with pytest.raises(FAILURES, match=r"The model is overloaded\."):
        await client.ask("When?")


async def second_turn(client, upstream, web):
    upstream.play(Say(calls=[search("tides")], thought="Look."), Say("At noon."), Say(CITING))
    await client.ask("When is high tide?")
    answer = await client.ask("Your source?")
    remembers = not isinstance(client, Chat)
    assert "At noon." in upstream.prompt() and web.queries == ["tides"]
    assert ("Fact about tides." in upstream.prompt()) == remembers
    assert answer.cited == [TIDES] * remembers
    return answer


SCENARIOS = (
    plain,
    one_search,
    several_rounds,
    mixed_turn,
    search_then_client_call,
    failed_search,
    round_limit,
    error_mid_stream,
    second_turn,
)


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize(("kind", "model"), PAIRS)
async def test_streamed_and_plain_replies_agree(kind, model, scenario, connect, upstream, web):
    client, outcomes = await connect(kind, model), []
    for client.streamed in (False, True):
        for record in (upstream.seen, web.queries, client.history):
            record.clear()
        outcomes.append(await scenario(client, upstream, web))
    assert outcomes[0] == outcomes[1]
