"""A client that does not stream is served cheaply, and by any upstream that a stream would suit."""

import pytest

from tests.gateway.clients import Chat
from tests.gateway.upstream import Say, refuse
from webseam.gateway._upstream import memory


async def streams_of(client, upstream, requests):
    for _ in range(requests):
        assert (await client.ask("Hi")).text == "Hello."
    return [body["stream"] for body in upstream.bodies]


@pytest.mark.parametrize(("quick_seconds", "streams"), [(999, [True, False]), (-1, [True, True])])
async def test_only_a_quick_model_is_asked_for_a_whole_reply(
    quick_seconds, streams, connect, upstream, monkeypatch
):
    monkeypatch.setattr(memory, "QUICK_REPLY_SECONDS", quick_seconds)
    assert await streams_of(await connect(Chat), upstream, 2) == streams


async def events_as_plain_text(exchange):
    exchange.reply("data: {}\n\n", 200, "text/plain")


NO_WHOLE_REPLY = {
    "Qwen":          refuse(400, "This model only support stream mode"),
    "other words":   refuse(422, "Streaming is required."),
    "Chinese":       refuse(400, "该模型仅支持流式输出"),
    "a proxy's cut": refuse(524, "<html>"),
    "not JSON":      events_as_plain_text,
}  # fmt: skip


@pytest.mark.parametrize("failure", NO_WHOLE_REPLY.values(), ids=list(NO_WHOLE_REPLY))
async def test_an_upstream_that_only_streams_is_asked_otherwise_once(
    failure, connect, upstream, monkeypatch
):
    async def only_streams(exchange):
        await (Say("Hello.") if exchange.body["stream"] else failure)(exchange)

    monkeypatch.setattr(memory, "QUICK_REPLY_SECONDS", 999)
    upstream.play(only_streams)
    assert await streams_of(await connect(Chat), upstream, 3) == [True, False, True, True]


@pytest.mark.parametrize("model", ["chat-native", "chat-text", "messages-native"])
async def test_a_reply_that_breaks_off_unseen_is_asked_for_again(model, connect, upstream):
    async def end_early(_):
        return True

    upstream.play(Say("The tide is", then=end_early), Say("At noon."))
    assert (await (await connect(Chat, model)).ask("Hi")).text == "At noon."
