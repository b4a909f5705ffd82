"""No bad turn ends a conversation, and a later request only appends to an earlier one."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gateway.clients import CLIENTS, Chat, Messages, Responses
from tests.gateway.upstream import Say, _check_chat, _check_messages, fetch, search
from webseam.gateway._conversation.mend import mended
from webseam.gateway._conversation.values import Call, Conversation, Message, Result, Text
from webseam.gateway._protocols.chat import upstream_request as to_chat
from webseam.gateway._protocols.messages import upstream_request as to_messages
from webseam.gateway._upstream.repairs import roles

HI = {"role": "user", "content": "Hi"}


def calling(arguments):
    function = {"name": "shell", "arguments": arguments}
    return {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]}


def result(text, call_id="c"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


ARGUMENTS = {
    "sound":          ('{ "cmd":"ls" }',  '{ "cmd":"ls" }'),
    "cut off":        ('{"cmd": ',        "{}"),
    "empty":          ("",                "{}"),
    "not an object":  ("[1]",             "{}"),
    "raw line break": ('{"cmd": "a\nb"}', '{"cmd": "a\\nb"}'),
    "parsed":         ({"cmd": "ls"},     '{"cmd": "ls"}'),
}  # fmt: skip


@pytest.mark.parametrize(("written", "sent"), ARGUMENTS.values(), ids=list(ARGUMENTS))
async def test_arguments_go_up_as_an_object(written, sent, post, upstream):
    await post("/v1/chat/completions", {"messages": [HI, calling(written), result("ok")]})
    assert upstream.bodies[0]["messages"][1]["tool_calls"][0]["function"]["arguments"] == sent


PAIRS = {
    "unanswered":     ([calling("{}"), HI],                            "did not run"),
    "no call":        ([result("kept")],                               "kept"),
    "answered twice": ([calling("{}"), result("one"), result("kept")], "kept"),
    "answered late":  ([calling("{}"), HI, result("kept")],            "kept"),
}  # fmt: skip


@pytest.mark.parametrize("model", ["chat-native", "messages-native"])
@pytest.mark.parametrize(("history", "said"), PAIRS.values(), ids=list(PAIRS))
async def test_calls_and_results_are_paired(history, said, model, post, upstream):
    response = await post("/v1/chat/completions", {"model": model, "messages": [HI, *history]})
    assert response.status_code == 200 and said in upstream.prompt()


IDS = st.sampled_from("abc")
WORDS = st.integers(0, 999).map(lambda number: Text(f"<{number}>"))
CALLS = st.builds(Call, IDS, st.just("f"), st.sampled_from(["{}", "{", ""]))
MESSAGES = st.one_of(
    st.builds(Message, st.sampled_from(["system", "user", "assistant"]), st.tuples(WORDS)),
    st.builds(Message, st.just("assistant"), st.lists(CALLS, unique_by=lambda c: c.id).map(tuple)),
    st.builds(Message, st.just("tool"), st.tuples(st.builds(Result, IDS, st.tuples(WORDS)))),
)


@given(st.lists(MESSAGES, max_size=8))
def test_any_history_can_be_sent_in_strict_order_with_all_its_text(history):
    conversation = Conversation(model="m", messages=mended(history))
    assert mended(conversation.messages) == conversation.messages
    strict = roles.alternating(roles.one_call_a_message(conversation))
    _check_chat(to_chat.encode(conversation))
    _check_chat(body := to_chat.encode(strict))
    _check_messages(to_messages.encode(strict))
    order = [message["role"] for message in body["messages"]]
    assert all(a != b and (a, b) != ("tool", "user") for a, b in itertools.pairwise(order))
    parts = [p for m in history for part in m.parts for p in getattr(part, "content", [part])]
    assert all(part.text in str(body) for part in parts if isinstance(part, Text))


def appends(earlier, later):
    same_start = all(earlier.get(field) == later.get(field) for field in ("system", "tools"))
    return same_start and later["messages"][: len(earlier["messages"])] == earlier["messages"]


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native"])
@pytest.mark.parametrize("kind", CLIENTS)
async def test_each_request_appends_to_the_one_before(kind, model, connect, upstream):
    upstream.play(
        Say(calls=[("shell", {"cmd": "ls"})]),
        Say("Looking.", [search("潮汐")]),
        Say(calls=[search("moon")], thought="The first thought."),
        Say(calls=[("shell", {"cmd": "date"})]),
        Say("At noon."),
    )
    client = await connect(kind, model, max_rounds=2)
    await client.ask("Hi")
    await client.report("a.txt")
    await client.report("Monday")
    await client.ask("Sure?")
    assert [appends(*pair) for pair in itertools.pairwise(upstream.bodies)] == [True] * 5


@pytest.mark.parametrize("is_kept", [True, False], ids=["whole blocks", "known fields only"])
@pytest.mark.parametrize("streamed", [False, True])
async def test_pages_and_failures_come_back_as_the_model_saw_them(
    streamed, is_kept, connect, upstream, web
):
    page = f"{web.url}/page"
    calls = [fetch(page), fetch("https://made.up/"), search("fail"), search("nothing")]
    upstream.play(Say(calls=calls), Say("At noon."))
    client = await connect(Messages, streamed=streamed, fetch=True)
    await client.ask(f"Read {page}")
    for block in () if is_kept else client.history[-1]["content"]:
        block.pop("encrypted_content", None)
    await client.ask("Sure?")
    assert appends(*upstream.bodies[1:]) == is_kept and "High water" in upstream.prompt()


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native"])
async def test_late_system_text_stays_in_its_place(model, connect, upstream):
    client = await connect(Messages, model)
    await client.ask("Hi", system="Be brief.")
    client.history += [HI, {"role": "system", "content": "# Environment"}]
    await client.send(system="Be brief.")
    assert appends(*upstream.bodies) and "# Environment" in upstream.prompt()


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native"])
async def test_claude_codes_billing_line_is_only_for_a_messages_upstream(model, connect, upstream):
    texts = "x-anthropic-billing-header: cc_version=2.1.358.7a3; cch=1f;", "Be brief."
    system = [{"type": "text", "text": text} for text in texts]
    await (await connect(Messages, model)).ask("Hi", system=system)
    assert "Be brief." in upstream.prompt()
    assert ("billing" in upstream.prompt()) == (model == "messages-native")


async def test_a_tool_that_intent_added_stays_once_it_has_been_used(connect, upstream):
    upstream.play(Say(calls=[search("tides")]), Say("At noon."))
    client = await connect(Responses, inject="intent")
    await client.ask("Search the web for tides", tools=[])
    await client.ask("Thanks", tools=[])
    assert appends(*upstream.bodies[1:])


@pytest.mark.parametrize(("model", "role"), [("qwen3", "system"), ("openai/GPT-OSS-20b", "user")])
async def test_a_chat_clients_late_system_text_is_changed_only_where_it_would_be_lost(
    model, role, connect, upstream
):
    client = await connect(Chat, upstream_model=model)
    client.history += [HI, {"role": "system", "content": "Be brief."}]
    await client.send()
    assert upstream.bodies[0]["messages"][-1]["role"] == role


@pytest.mark.parametrize("kind", CLIENTS)
async def test_an_interrupted_call_keeps_its_place(kind, connect, upstream):
    upstream.play(*[Say(calls=[("shell", {"cmd": "ls"})])] * 2, Say("Done."))
    client = await connect(kind)
    await client.ask("Hi")
    await client.ask("No, stop.")
    await client.report("a.txt")
    assert appends(*upstream.bodies[1:]) and "did not run" in upstream.prompt()
