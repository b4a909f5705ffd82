"""The programs in docs/examples, run as a reader would run them."""

import sys

from tests.support.command import ROOT, webseam
from tests.support.servers import in_turn, reply

EXAMPLES = ROOT / "docs/examples"
FOUND = reply({"results": [{"url": "https://a.org/", "title": "Tides"}]})


def python(*args, **environ):
    done = webseam(*args, program=sys.executable, **environ)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_openai_loop_searches_and_answers(site):
    call = {"name": "web_search", "arguments": '{"query": "tides"}'}
    turns = [
        {"tool_calls": [{"id": "c1", "type": "function", "function": call}]},
        {"content": "Moon."},
    ]
    replies = (reply({"choices": [{"message": {"role": "assistant", **turn}}]}) for turn in turns)
    site.routes.update({"/search": FOUND, "/chat/completions": in_turn(*replies)})
    environ = {
        "OPENAI_BASE_URL": site.url,
        "OPENAI_API_KEY": "k",
        "WEBSEAM_TAVILY_BASE_URL": site.url,
    }
    assert python(EXAMPLES / "openai_loop.py", "m", "Why tides?", **environ) == "Moon.\n"
    assert site.heard[-1].json["messages"][-1] == {
        "role": "tool",
        "tool_call_id": "c1",
        "content": "Sources:\n1. [Tides](https://a.org/)",
    }


def test_the_anthropic_loop_searches_and_answers(site):
    call = {"type": "tool_use", "id": "c1", "name": "web_search", "input": {"query": "tides"}}
    turns = [("tool_use", call), ("end_turn", {"type": "text", "text": "Moon."})]
    replies = (reply({"stop_reason": stop, "content": [block]}) for stop, block in turns)
    site.routes.update({"/search": FOUND, "/v1/messages": in_turn(*replies)})
    environ = {"ANTHROPIC_BASE_URL": site.url, "ANTHROPIC_API_KEY": "k"}
    environ["WEBSEAM_TAVILY_BASE_URL"] = site.url
    assert python(EXAMPLES / "anthropic_loop.py", "m", "Why tides?", **environ) == "Moon.\n"
    [result] = site.heard[-1].json["messages"][-1]["content"]
    assert (result["tool_use_id"], result["is_error"]) == ("c1", False)
    assert "[Tides](https://a.org/)" in result["content"]


def test_the_example_plugin_passes_its_own_test():
    folder = EXAMPLES / "webseam-acme"
    assert "1 passed" in python(
        "-m", "pytest", "-p", "no:cacheprovider", "test_acme.py", cwd=folder, PYTHONPATH=str(folder)
    )
