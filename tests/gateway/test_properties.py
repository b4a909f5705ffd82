"""The decoders meet damaged input with a refusal, and never with a crash."""

import copy
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gateway import test_messages, test_responses, test_state
from tests.gateway.upstream import _chat_events, _messages_events, pieces
from webseam.gateway._conversation.tokens import estimate_tokens
from webseam.gateway._conversation.values import Call, Conversation, Tool, each
from webseam.gateway._errors import GatewayError
from webseam.gateway._json import Malformed, dumps
from webseam.gateway._loop.supplied import SuppliedUrls
from webseam.gateway._protocols.chat import client_request as from_chat
from webseam.gateway._protocols.chat import upstream_request as to_chat
from webseam.gateway._protocols.chat.client_reply import ChatReply
from webseam.gateway._protocols.chat.upstream_reply import ChatDecoder
from webseam.gateway._protocols.messages import client_request as from_messages
from webseam.gateway._protocols.messages import upstream_request as to_messages
from webseam.gateway._protocols.messages.client_reply import MessagesReply
from webseam.gateway._protocols.messages.upstream_reply import MessagesDecoder
from webseam.gateway._protocols.responses import client_request as from_responses
from webseam.gateway._protocols.responses.client_reply import ResponsesReply
from webseam.gateway._protocols.sse import EventParser
from webseam.gateway._text_mode.guidance import as_text

CLIENTS = {
    "chat": (from_chat.decode, ChatReply),
    "responses": (from_responses.decode, ResponsesReply),
    "messages": (from_messages.decode, MessagesReply),
}
FUNCTION = {"type": "function", "function": {"name": "f", "parameters": {}, "arguments": "{}"}}
REQUESTS = {
    "chat": {
        "messages": [
            {
                "role": "user",
                "content": [
                    {"type": "text", "text": "a"},
                    {"type": "image_url", "image_url": {"url": "u"}},
                ],
            },
            {
                "role": "assistant",
                "reasoning_content": "r",
                "tool_calls": [{"id": "c", **FUNCTION}],
            },
            {"role": "tool", "tool_call_id": "c", "content": "ok"},
        ],
        "tools": [FUNCTION, {"type": "custom", "custom": {"name": "g", "format": {"grammar": {}}}}],
        "tool_choice": {
            "type": "allowed_tools",
            "allowed_tools": {"mode": "auto", "tools": [FUNCTION]},
        },
        "response_format": {"json_schema": {"schema": {}}},
        "max_tokens": 9,
    },
    "responses": {
        "input": [
            *test_state.FROZEN["Responses"],
            {
                "type": "custom_tool_call",
                "call_id": "c",
                "name": "exec",
                "namespace": "n",
                "input": "i",
            },
            {
                "type": "custom_tool_call_output",
                "call_id": "c",
                "output": [{"type": "input_image", "image_url": "u", "detail": "low"}],
            },
        ],
        "tools": [
            *test_responses.DECLARED,
            {"type": "web_search", "filters": {"allowed_domains": ["a.test"]}},
        ],
        "tool_choice": {"type": "web_search"},
        "text": {"format": {"type": "json_schema"}},
    },
    "messages": test_messages.REQUEST
    | {
        "messages": [*test_state.FROZEN["Messages"], *test_messages.REQUEST["messages"]],
        "tool_choice": {"type": "tool", "name": "look"},
    },
}
WORDS = st.sampled_from([
    "", "type", "text", "content", "function", "custom", "namespace", "tool_search", "tool_use",
    "tool_result", "thinking", "document", "error", "user", "assistant", "system", "\ud83c", "{}",
])  # fmt: skip
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damaged(data, original):
    value = copy.deepcopy(original)
    for _ in range(data.draw(st.integers(1, 3))):
        choices = list(places(value))
        holder, key = choices[data.draw(st.integers(0, len(choices) - 1))]
        holder[key] = data.draw(JUNK)
    return value


@pytest.mark.parametrize("protocol", CLIENTS)
@given(data=st.data())
def test_a_damaged_request_is_refused_or_can_be_sent_on(protocol, data):
    decode, encoder = CLIENTS[protocol]
    body = damaged(data, REQUESTS[protocol] | {"model": "m"})
    with suppress(Malformed):
        conversation = decode(body)
        encoder(body, conversation)
        SuppliedUrls(conversation.messages)
        assert estimate_tokens(conversation) >= len(conversation.messages)
        for form in (conversation, as_text(conversation)):
            for module in (to_chat, to_messages):
                assert json.loads(dumps(module.encode(form)))["stream"] is True


@pytest.mark.parametrize(
    ("kind", "events"),
    [
        (ChatDecoder, _chat_events),
        (MessagesDecoder, _messages_events),
    ],
)
@given(data=st.data())
def test_a_damaged_reply_is_refused_or_reaches_every_client(kind, events, data):
    before, after = events("Hm.", "So.", [("c", "f", {"a": 1})], False)
    tool = Tool("f", native={"responses": {"type": "function", "name": "f"}})
    conversation = Conversation(model="m", messages=(), tools=(tool,))
    emitted = []
    decoder = kind(emitted.append)
    try:
        for event in damaged(data, before + after):
            decoder.event(event if isinstance(event, dict) else {})
        turn = decoder.turn()
    except (Malformed, GatewayError):
        return
    for _, encoder in CLIENTS.values():
        reply = encoder({"stream": True}, conversation)
        for event in [*emitted, *(call for call in each(Call, turn.parts) if call.name == "f")]:
            reply.feed(event)
        assert json.loads(dumps(reply.finish(turn)))["model"] == "m"
        assert reply.take().endswith(b"\n\n")


@given(
    st.lists(st.text(min_size=1).map(lambda text: json.dumps(text, ensure_ascii=False).encode())),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.integers(1, 20),
)
def test_events_survive_any_cut_and_line_ending(payloads, end, size):
    wire = b"".join(b": hi" + end + b"data: " + payload + end * 2 for payload in payloads)
    for chunks in (pieces(wire, size), [b"data: " + payload + end * 2 for payload in payloads]):
        decoder = EventParser()
        assert [event for chunk in chunks for event in decoder.feed(chunk)] == payloads
