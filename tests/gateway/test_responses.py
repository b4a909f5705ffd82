"""What is particular to OpenAI's Responses protocol, and to Codex's use of it."""

import itertools
import json

import openai
import pydantic
import pytest

from tests.gateway.clients import SHELL_SCHEMA, Responses
from tests.gateway.upstream import Say, page_for, refuse, search

EVENT = pydantic.TypeAdapter(openai.types.responses.ResponseStreamEvent)


def events_of(response):
    return [
        json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: ")
    ]


async def test_events_are_valid_numbered_and_in_order(post, upstream):
    answer = Say(f"[Noon]({page_for('tides')})", [("shell", {"cmd": "ls"})], "Hm.")
    upstream.play(Say(calls=[search("tides")]), answer)
    tools = [{"type": "function", "name": "shell", "parameters": SHELL_SCHEMA}]
    body = {"input": "Hi", "stream": True, "tools": tools, "include": ["web_search_call.results"]}
    events = events_of(await post("/v1/responses", body))
    assert [EVENT.validate_python(e).sequence_number for e in events] == list(range(len(events)))
    kinds = [k for k, _ in itertools.groupby(e["type"].removeprefix("response.") for e in events)]

    def item(prefixes, *inner):
        return ["output_item.added", *(prefixes + name for name in inner), "output_item.done"]

    assert kinds == [
        "created",
        "in_progress",
        *item("web_search_call.", "in_progress", "searching", "completed"),
        *item(""),
        *item("reasoning_summary_", "part.added", "text.delta", "text.done", "part.done"),
        *item(
            "",
            "content_part.added",
            "output_text.delta",
            "output_text.annotation.added",
            "output_text.done",
            "content_part.done",
        ),
        *item("function_call_arguments.", "delta", "done"),
        "completed",
    ]
    output = events[-1]["response"]["output"]
    assert output == [e["item"] for e in events if e["type"] == "response.output_item.done"]
    assert output[0]["action"]["sources"][0] == {"type": "url", "url": page_for("tides")}
    assert (output[0]["action"]["query"], output[0]["results"][0]["snippet"]) == (
        "tides",
        "Fact about tides.",
    )


@pytest.mark.parametrize(
    "kind",
    ["web_search", "web_search_2025_08_26", "web_search_preview", "web_search_preview_2025_03_11"],
)
async def test_every_spelling_searches_within_its_domains(kind, connect, upstream):
    upstream.play(Say(calls=[search("tides")]), Say("Done."))
    tool = {
        "type": kind,
        "external_web_access": False,
        "filters": {"allowed_domains": ["other.test"]},
    }
    client = await connect(Responses, inject="requested", fetch=True)
    await client.ask("Hi", tools=[tool], tool_choice="required")
    assert upstream.seen[0].tools == ["websearch"]
    assert "Other words." in upstream.prompt() and "example.org" not in upstream.prompt()


async def test_max_tool_calls_is_enforced(connect, upstream):
    upstream.play(Say(calls=[search("a"), search("b")]), Say("Done."))
    assert (await (await connect(Responses)).ask("Hi", max_tool_calls=1)).searches == [True, False]


GRAMMAR = {"type": "grammar", "syntax": "lark", "definition": "start: PATCH"}
LONG = "n" * 70
DECLARED = [
    {
        "type": "namespace",
        "name": "mcp.files",
        "description": "Files.",
        "tools": [
            {"type": "function", "name": "read"},
            {"type": "function", "name": LONG},
            {"type": "custom", "name": "exec"},
        ],
    },
    {"type": "function", "name": "mcp_files__read"},
    {"type": "custom", "name": "apply_patch", "format": GRAMMAR},
    {"type": "tool_search", "execution": "client", "parameters": SHELL_SCHEMA},
    {"type": "image_generation"},
]


@pytest.mark.parametrize("in_input", [False, True])
async def test_tools_come_back_exactly_as_declared(in_input, post, upstream):
    async def call_them_all(exchange):
        await Say(calls=[(name, {"input": "a\nb"}) for name in exchange.tools])(exchange)

    upstream.play(call_them_all, Say("Done."))
    history = [{"type": "additional_tools", "tools": DECLARED}] * in_input + [
        {"role": "user", "content": "Hi"}
    ]
    body = {"input": history, "tools": [] if in_input else DECLARED}
    output = (await post("/v1/responses", body, inject="requested")).json()["output"]
    as_json = '{"input": "a\\nb"}'
    assert [
        (c["type"], c.get("namespace"), c.get("name"), c.get("input") or c["arguments"])
        for c in output
    ] == [
        ("function_call", None, "mcp_files__read", as_json),
        ("custom_tool_call", None, "apply_patch", "a\nb"),
        ("tool_search_call", None, None, {"input": "a\nb"}),
        ("function_call", "mcp.files", "read", as_json),
        ("function_call", "mcp.files", LONG, as_json),
        ("custom_tool_call", "mcp.files", "exec", "a\nb"),
    ]
    names = upstream.seen[0].tools
    assert (
        all(len(name) <= 64 and "." not in name for name in names)
        and "start: PATCH" in upstream.prompt()
    )

    results = [
        {
            "type": "tool_search_output",
            "call_id": c["call_id"],
            "tools": [{"type": "function", "name": "late"}],
        }
        if c["type"] == "tool_search_call"
        else {
            "type": f"{c['type']}_output",
            "call_id": c["call_id"],
            "output": [{"type": "input_text", "text": "ok"}],
        }
        for c in output
    ]
    await post("/v1/responses", body | {"input": history + output + results}, inject="requested")
    replayed = [call["function"] for call in upstream.bodies[1]["messages"][1]["tool_calls"]]
    assert replayed == [{"name": name, "arguments": as_json} for name in names]
    assert upstream.seen[1].tools == [*names, "late"]


async def test_a_request_is_translated(post, upstream):
    parts = [
        {"type": "input_text", "text": "See?"},
        {"type": "input_image", "image_url": "https://a.test/i.png", "detail": "low"},
    ]
    body = {
        "instructions": "Be brief.",
        "input": [{"role": "developer", "content": "Be kind."}, {"role": "user", "content": parts}],
        "max_output_tokens": 50,
        "reasoning": {"effort": "high"},
        "text": {"format": {"type": "json_schema", "name": "n", "schema": {}}},
        "store": False,
        "client_metadata": {},
    }
    await post("/v1/responses", body)
    sent = upstream.bodies[0]
    assert sent["messages"][0] == {"role": "system", "content": "Be brief.\n\nBe kind."}
    assert sent["messages"][1]["content"][1]["image_url"] == {
        "url": "https://a.test/i.png",
        "detail": "low",
    }
    assert (sent["max_tokens"], sent["reasoning_effort"]) == (50, "high")
    assert sent["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "n", "schema": {}},
    }
    assert not {"store", "client_metadata"} & set(sent)


@pytest.mark.parametrize(
    ("status", "message", "code"),
    [
        (400, "The maximum context length is 8 tokens.", "context_length_exceeded"),
        (401, "Bad key.", "invalid_prompt"),
        (429, "Slow down.", "rate_limit_exceeded"),
        (503, "Busy.", "server_error"),
    ],
)
async def test_a_failure_tells_codex_whether_to_retry(status, message, code, post, upstream):
    upstream.play(Say(calls=[search("a")]), refuse(status, message))
    last = events_of(await post("/v1/responses", {"input": "Hi", "stream": True}))[-1]
    assert (last["type"], last["response"]["error"]) == (
        "response.failed",
        {"code": code, "message": message},
    )


async def test_the_token_limit_makes_a_response_incomplete(connect, upstream):
    upstream.play(Say("Half", cut=True))
    client = await connect(Responses)
    await client.ask("Hi")
    assert (client.raw.status, client.raw.incomplete_details.reason) == (
        "incomplete",
        "max_output_tokens",
    )


async def test_previous_response_id_is_refused(connect):
    with pytest.raises(
        openai.BadRequestError, match=r"previous_response_id.*whole conversation"
    ) as caught:
        await (await connect(Responses)).ask("Hi", previous_response_id="resp_1")
    assert caught.value.code == "previous_response_not_found"


async def test_a_websocket_attempt_gets_426(gateway, http):
    headers = {"connection": "Upgrade", "upgrade": "websocket"}
    assert (await http.get(f"{await gateway()}/v1/responses", headers=headers)).status_code == 426
