"""The recipes of docs/agents.md, run with the real frameworks against a scripted model."""

import json
import sys

import pytest

from tests.support.command import ROOT, webseam
from tests.support.servers import in_turn, reply
from webseam.tools import WebTools

pytestmark = pytest.mark.recipes

EXAMPLES = ROOT / "docs/examples"
NO_TRACING = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


def chat_turn(text=None, calls=()):
    tool_calls = [
        {"id": f"{name}{i}", "type": "function", "function": {"name": name, "arguments": given}}
        for i, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    envelope = {"id": text or "c", "object": "chat.completion", "created": 1, "model": "m"}
    return reply(envelope | {"choices": [choice], "usage": USAGE})


def responses_turn(text=None, calls=()):
    output = [
        {"type": "function_call", "call_id": f"{name}{i}", "name": name, "arguments": given}
        for i, (name, given) in enumerate(calls)
    ]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        message = {"id": "m", "role": "assistant", "status": "completed", "content": content}
        output.append({"type": "message", **message})
    envelope = {"id": "r", "object": "response", "created_at": 1, "model": "m"}
    return reply(envelope | {"status": "completed", "output": output})


RECIPES = {
    "pydantic_ai_agent.py":   ("openai-chat:m", "/chat/completions", chat_turn),
    "agents_sdk_agent.py":    ("m",             "/responses",        responses_turn),
    "langchain_agent.py":     ("openai:m",      "/chat/completions", chat_turn),
}  # fmt: skip


@pytest.mark.parametrize("recipe", RECIPES)
def test_an_agent_searches_reads_and_is_told_of_a_bad_call(recipe, site):
    model, path, turn = RECIPES[recipe]
    page = site.add("/tides", reply("The Moon pulls the sea.", type="text/plain"))
    site.add("/search", reply({"results": [{"url": page, "title": "About tides"}]}))
    calls = [
        ("web_search", json.dumps({"query": "tides"})),
        ("web_fetch", json.dumps({"url": page})),
        ("web_fetch", json.dumps({"url": "ftp://127.0.0.1/"})),
    ]
    site.add(path, in_turn(turn(calls=calls), turn("The Moon.")))

    done = webseam(
        *(EXAMPLES / recipe, model, "Why tides?"),
        program=sys.executable,
        OPENAI_BASE_URL=site.url,
        OPENAI_API_KEY="made-up",
        WEBSEAM_TAVILY_BASE_URL=site.url,
        WEBSEAM_LOCAL_ALLOW_PRIVATE="true",
        **NO_TRACING,
    )

    assert (done.returncode, done.stdout) == (0, "The Moon.\n"), done.stderr
    first, last = (heard.json for heard in site.heard if heard.path == path)
    offered = [tool.get("function", tool) for tool in first["tools"]]
    assert [(tool["name"], tool["parameters"]["required"]) for tool in offered] == [
        ("web_search", []),
        ("web_fetch", ["url"]),
    ]
    assert json.dumps(WebTools.load().guidance) in json.dumps(first)
    for told in ("[About tides]", "The Moon pulls the sea.", "WEB_INVALID_URL"):
        assert told in json.dumps(last)
