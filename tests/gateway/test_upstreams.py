"""What real upstreams do that their protocols do not allow, and what they do when they fail."""

import asyncio
import json

import openai
import pytest

from tests.gateway.clients import CLIENTS, FAILURES, Chat, Responses
from tests.gateway.upstream import Say, chunk, refuse, search, stream

DONE = "data: [DONE]\n\n"
HI = [{"role": "user", "content": "Hi"}]


def piece(arguments, index=None, id=None, name=None):
    return chunk(
        tool_calls=[{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]
    )


A, B = '{"cmd": "a"}', '{"cmd": "b"}'
TWO_CALLS = {
    "all at index 0": [piece(A, 0, "x", "shell"), piece(B, 0, "y", "shell")],
    "no index": [piece(A[:4], None, "x", "shell"), piece(A[4:]), piece(B, None, "y", "shell")],
    "index drifts": [piece(A[:4], 0, "x", "shell"), piece(A[4:], 1), piece(B, 2, "y", "shell")],
    "interleaved": [
        piece(A[:4], 0, "x", "shell"),
        piece(B[:4], 1, "y", "shell"),
        piece(A[4:], 0),
        piece(B[4:], 1),
    ],
    "no ids": [piece(A, 0, None, "shell"), piece(B, 1, None, "shell")],
    "no ids or indexes": [piece(A, name="shell"), piece(B, name="shell")],
    "one id twice": [piece(A, 0, "x", "shell"), piece(B, 1, "x", "shell")],
    "name repeated": [
        piece(A[:4], 0, "x", "shell"),
        piece(A[4:], 0, "x", "shell"),
        piece(B, 1, "y", "shell"),
    ],
    "id and name drift": [
        piece(A[:4], 0, "x", "shell"),
        piece(A[4:], 1, "x", "shell"),
        piece(B, 2, "y", "shell"),
    ],
    "object arguments": [piece(json.loads(A), 0, "x", "shell"), piece(B, 1, "y", "shell")],
}


@pytest.mark.parametrize("events", TWO_CALLS.values(), ids=list(TWO_CALLS))
async def test_parallel_calls_stay_apart(events, connect, upstream):
    upstream.play(stream(*events, chunk("stop"), DONE))
    client = await connect(Chat, streamed=True)
    assert (await client.ask("Hi")).calls == [("shell", {"cmd": "a"}), ("shell", {"cmd": "b"})]
    assert len({call.id for call in client.pending}) == 2


@pytest.mark.parametrize("name", ["websearch", "shell"])
@pytest.mark.parametrize("kind", CLIENTS)
async def test_vendor_data_goes_back_with_the_turn(kind, name, connect, upstream):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    call = {"id": "x", "function": {"name": name, "arguments": '{"query": "a"}'}} | signed
    details = [{"type": "reasoning.encrypted", "data": "abc"}]
    turn = chunk(reasoning="Hm.", reasoning_details=details), chunk("stop", tool_calls=[call])
    upstream.play(stream(*turn, DONE), Say("Done."))
    client = await connect(kind)
    if (await client.ask("Hi")).calls:
        await client.report("ok")
    replayed = upstream.bodies[1]["messages"][1]
    assert (replayed["reasoning"], replayed["reasoning_details"]) == ("Hm.", details)
    assert replayed["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert "reasoning_content" not in replayed


async def test_mixed_content_blocks_stay_apart(connect, upstream):
    def start(index):
        block = {"type": "tool_use", "id": f"t{index}", "name": "shell", "input": {}}
        return {"type": "content_block_start", "index": index, "content_block": block}

    def delta(index, text):
        return {"type": "content_block_delta", "index": index, "delta": {"partial_json": text}}

    deltas = delta(0, A[:4]), delta(1, B[:4]), delta(1, B[4:]), delta(0, A[4:])
    upstream.play(stream(start(0), start(1), *deltas, {"type": "message_stop"}))
    answer = await (await connect(Chat, "messages-native")).ask("Hi")
    assert answer.calls == [("shell", {"cmd": "a"}), ("shell", {"cmd": "b"})]


async def test_comments_running_totals_and_odd_framing(connect, upstream):
    def counted(text, tokens):
        usage = {"prompt_tokens": 3, "completion_tokens": tokens, "prompt_cache_hit_tokens": 2}
        return "data:" + json.dumps(chunk(content=text) | {"usage": usage}, ensure_ascii=False)

    halves = chunk(content="\ud83c"), chunk(content="\udf0a")
    upstream.play(
        stream(
            "\ufeff",
            counted("a\u2028", 1),
            "\r\n\r",
            "\n: busy\r\r",
            *halves,
            counted("b", 2),
            "\n\n",
            DONE,
        )
    )
    client = await connect(Chat)
    assert (await client.ask("Hi")).tokens == (3, 2)
    assert client.raw.choices[0].message.content == "a\u2028🌊b"
    assert (
        client.raw.usage.prompt_tokens_details.cached_tokens
        == client.raw.usage.prompt_cache_hit_tokens
        == 2
    )


CALL = {"name": "websearch", "arguments": '{"query": "a"}'}
WHOLE = {
    "chat-native": {
        "choices": [{"message": {"content": "So.", "tool_calls": [{"id": "x", "function": CALL}]}}]
    },
    "messages-native": {
        "content": [
            {"type": "redacted_thinking", "data": "sealed"},
            {"type": "text", "text": "So."},
            {"type": "tool_use", "id": "x", "name": "websearch", "input": {"query": "a"}},
        ]
    },
}


@pytest.mark.parametrize("model", WHOLE)
async def test_an_upstream_may_ignore_the_request_to_stream(model, connect, upstream, web):
    async def whole(exchange):
        exchange.reply(WHOLE[model])

    upstream.play(whole, Say("Done."))
    assert (await (await connect(Chat, model, streamed=True)).ask("Hi")).text == "So. Done."
    assert web.queries == ["a"] and ("sealed" in upstream.prompt()) == model.startswith("messages")


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("kind", CLIENTS)
async def test_a_refusal_keeps_its_status_and_message_but_not_the_key(
    kind, streamed, connect, upstream
):
    upstream.play(refuse(429, "Slow down, sk-client.", retry_after="7"))
    with pytest.raises(FAILURES, match=r"Slow down, \[key\]\.") as caught:
        await (await connect(kind, streamed=streamed)).ask("Hi")
    response = caught.value.response
    assert (response.status_code, response.headers["retry-after"]) == (429, "7")
    assert response.json()["error"]["type"] == "rate_limit_error"


async def end_early(_):
    return True


async def reset(exchange):
    await exchange.writer.drain()
    exchange.writer.close()
    return True


async def garbage(exchange):
    exchange.write("data: {not json\n\n")


async def half_an_event(exchange):
    exchange.write('data: {"choi')
    return True


@pytest.mark.parametrize("fault", [end_early, reset, garbage, half_an_event])
@pytest.mark.parametrize(
    ("kind", "model"),
    list(zip(CLIENTS, ["chat-text", "messages-native", "chat-native"], strict=True)),
)
async def test_a_stream_that_breaks_off_is_an_error(kind, model, fault, connect, upstream):
    upstream.play(Say("The answer is", then=fault))
    with pytest.raises(FAILURES, match="upstream"):
        await (await connect(kind, model, streamed=True)).ask("Hi")


HIDDEN_FAILURES = {
    "half a call": (piece('{"cmd": "rm -r bu', 0, "x", "shell"), "broke off"),
    "aborted": (chunk("abort"), "abort"),
    "flat error": ('event: error\ndata: {"code": "1302", "msg": "No quota"}\n\n', "No quota"),
    "error field": ('error: {"code": 400, "message": "No room"}\n\n', "No room"),
    "plain error": ("event: error\ndata: No quota\n\n", "No quota"),
}


@pytest.mark.parametrize(("event", "message"), HIDDEN_FAILURES.values(), ids=list(HIDDEN_FAILURES))
async def test_a_failure_before_done_is_not_a_short_answer(event, message, connect, upstream):
    upstream.play(stream(chunk(content="So"), event, DONE))
    with pytest.raises(FAILURES, match=message):
        await (await connect(Chat)).ask("Hi")


async def test_no_field_of_an_error_shows_the_key(connect, upstream):
    upstream.play(stream({"error": dict.fromkeys(("message", "code", "type"), "bad:sk-client")}))
    with pytest.raises(FAILURES) as caught:
        await (await connect(Chat)).ask("Hi")
    assert caught.value.response.text.count("bad:[key]") == 3


async def test_empty_reasoning_goes_back_too(connect, upstream):
    call = piece('{"query": "a"}', 0, "x", "websearch")
    upstream.play(
        stream(chunk(reasoning_content=""), call, chunk("tool_calls"), DONE), Say("Done.")
    )
    await (await connect(Chat)).ask("Hi")
    assert upstream.bodies[1]["messages"][1]["reasoning_content"] == ""


async def test_a_message_between_a_call_and_its_output_follows_them(connect, upstream):
    upstream.play(Say(calls=[("shell", {"cmd": "ls"})]), Say("Done."))
    client = await connect(Responses)
    await client.ask("Hi")
    client.history.append({"role": "developer", "content": "Approved."})
    await client.report("a.txt")
    roles = [message["role"] for message in upstream.bodies[1]["messages"]]
    assert roles == ["user", "assistant", "tool", "user"]


async def test_thinking_is_off_for_a_turn_that_lost_its_thoughts(connect, gateway, http, upstream):
    upstream.play(Say(calls=[("shell", {"cmd": "ls"})], thought="Hm."), Say("Done."))
    client, options = await connect(Chat, "messages-native"), {"reasoning_effort": "high"}
    await client.ask("Hi", temperature=0.2, **options)
    client.connect(await gateway(), http)
    client.history += client.results("a.txt")
    await client.send(**options)
    assert ["thinking" in body for body in upstream.bodies] == [True, False]
    assert "temperature" not in upstream.bodies[0]


SHELL = {"type": "function", "function": {"name": "shell"}}
WITHOUT_THINKING = {
    "a forced call": {"messages": HI, "tools": [SHELL], "tool_choice": "required"},
    "a prefill": {"messages": [*HI, {"role": "assistant", "content": "It is"}]},
}


@pytest.mark.parametrize("body", WITHOUT_THINKING.values(), ids=list(WITHOUT_THINKING))
async def test_effort_turns_on_no_thinking_that_would_be_refused(body, post, upstream):
    await post(
        "/v1/chat/completions", body | {"model": "messages-native", "reasoning_effort": "low"}
    )
    assert "thinking" not in upstream.bodies[0]


async def test_an_option_that_cannot_be_translated_is_the_clients_fault(post):
    body = {"model": "messages-native", "messages": HI, "max_tokens": "100"}
    response = await post("/v1/chat/completions", body)
    assert (response.status_code, "max_tokens" in response.text) == (400, True)


def replying(*arguments, **headers):
    async def step(exchange):
        exchange.reply(*arguments, **headers)

    return step


async def stall(exchange):
    await exchange.peer_leaves()


FAULTS = {
    "error under 200": (
        stream({"error": {"message": "No credit.", "code": 402}}),
        402,
        "No credit.",
    ),
    "error as JSON 200": (replying({"code": 1001, "msg": "Bad token."}), 502, "Bad token."),
    "error in a list": (replying([{"error": {"message": "Bad model."}}], 404), 404, "Bad model."),
    "error as a page": (replying("<h1>Down</h1>", 503, "text/html"), 503, "<h1>Down</h1>"),
    "error finish": (stream(chunk("network_error"), DONE), 502, "network_error"),
    "a web page": (replying("<p>Welcome</p>", kind="text/html"), 502, "base_url"),
    "redirect": (replying("", 307, location="/elsewhere"), 502, "base_url"),
    "empty stream": (stream(DONE), 502, "broke off"),
    "closed": (reset, 502, "upstream failed"),
    "silence": (stall, 504, "0.3 seconds"),
}


@pytest.mark.parametrize(("step", "status", "message"), FAULTS.values(), ids=list(FAULTS))
async def test_a_fault_before_the_first_byte_has_a_status(step, status, message, connect, upstream):
    upstream.play(step)
    table = {"timeout": 0.3} if step is stall else {}
    with pytest.raises(openai.APIStatusError, match=message) as caught:
        await (await connect(Chat, streamed=True, table=table)).ask("Hi")
    assert caught.value.status_code == status


async def test_chat_fields_pass_through_in_both_directions(post, upstream):
    picture = {
        "type": "image_url",
        "image_url": {"url": "data:image/png;base64,AA==", "detail": "low"},
    }
    parts = [{"type": "text", "text": "Hi", "cache_control": {}}, picture, {"type": "input_audio"}]
    body = {
        "messages": [
            {"role": "system", "content": "A"},
            {"role": "system", "content": "B"},
            {"role": "user", "name": "ann", "content": parts},
        ],
        "response_format": {"type": "json_object"},
        "vendor_knob": [1],
        "tools": [{"type": "builtin_function", "function": {"name": "$web_search"}}],
    }
    reply = chunk("stop", content="{}", refusal="No.") | {"system_fingerprint": "fp"}
    reply["choices"][0]["logprobs"] = {"content": [{"token": "{}"}]}
    upstream.play(stream(reply, DONE))
    answer = (await post("/v1/chat/completions", body, inject="requested")).json()
    assert {key: upstream.bodies[0][key] for key in body} == body
    choice = answer["choices"][0]
    assert (answer["system_fingerprint"], choice["message"]["refusal"]) == ("fp", "No.")
    assert choice["logprobs"] == {"content": [{"token": "{}"}]}


async def test_chat_options_are_translated_for_a_messages_upstream(post, upstream):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    body = {
        "model": "messages-native",
        "messages": [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [picture]},
        ],
        "stop": "END",
        "reasoning_effort": "low",
        "parallel_tool_calls": False,
        "seed": 1,
    }
    await post("/v1/chat/completions", body, upstream_model="glm", headers={"x-api-key": "sk-mine"})
    seen, sent = upstream.seen[0], upstream.bodies[0]
    assert (seen.path, seen.headers["x-api-key"], sent["model"]) == (
        "/v1/messages",
        "sk-mine",
        "glm",
    )
    assert sent["system"] == [{"type": "text", "text": "Be brief."}] and "seed" not in sent
    assert sent["messages"][0]["content"][0]["source"] == {
        "type": "base64",
        "media_type": "image/png",
        "data": "AA==",
    }
    assert (
        sent["stop_sequences"] == ["END"] and sent["thinking"]["budget_tokens"] < sent["max_tokens"]
    )
    assert sent["tool_choice"] == {"type": "auto", "disable_parallel_tool_use": True}


async def test_a_chat_custom_tool_comes_back_as_one(post, upstream):
    upstream.play(Say(calls=[("patch", {"input": "*** Begin"})]))
    body = {"messages": HI, "tools": [{"type": "custom", "custom": {"name": "patch"}}]}
    (call,) = (await post("/v1/chat/completions", body)).json()["choices"][0]["message"][
        "tool_calls"
    ]
    assert (call["type"], call["custom"]) == ("custom", {"name": "patch", "input": "*** Begin"})


async def test_call_ids_that_an_upstream_reuses_are_replaced(connect, upstream):
    again = stream(piece('{"query": "a"}', 0, "call_0", "websearch"), chunk("tool_calls"), DONE)
    upstream.play(again, again, Say("Done."))
    await (await connect(Responses)).ask("Hi")
    assert (
        len({m["tool_call_id"] for m in upstream.bodies[2]["messages"] if m["role"] == "tool"}) == 2
    )


async def test_the_timeout_counts_silence_and_not_length(connect, upstream, monkeypatch):
    loop = asyncio.get_running_loop()
    real_time, skipped = loop.time, 0
    monkeypatch.setattr(loop, "time", lambda: real_time() + skipped)

    async def drip(exchange):
        nonlocal skipped
        for _ in range(12):
            exchange.write(": busy\n\n")
            await asyncio.sleep(0.005)
            skipped += 30

    upstream.play(Say("Slow.", then=drip))
    client = await connect(Chat, streamed=True, table={"timeout": 300})
    assert (await client.ask("Hi")).text == "Slow." and len(upstream.seen) == 1


async def test_rounds_share_one_connection(connect, upstream):
    upstream.play(Say(calls=[search("a")]), Say("Done."))
    await (await connect(Chat)).ask("Hi")
    assert upstream.seen[0].writer is upstream.seen[1].writer
