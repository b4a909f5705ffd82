"""Real coding agents against the real `webseam serve`, and a scripted model behind it."""

import pytest

from tests.clients.agents import AGENTS, ClaudeCode
from tests.gateway.running import as_command
from tests.gateway.upstream import Say, page_for, search

pytestmark = pytest.mark.clients

QUESTION = "When is high tide?"
ANSWER = f"High water is at [noon]({page_for('tides')})."


def serve(upstream, web, *flags):
    return as_command(web.url, "--upstream", f"{upstream.url}/v1", *flags)


@pytest.mark.parametrize("mode", ["native", "text"])
@pytest.mark.parametrize("kind", AGENTS)
async def test_an_agent_searches_runs_its_own_tool_and_remembers_both(
    kind, mode, upstream, web, tmp_path
):
    upstream.play(
        Say("Looking.", [search("tides")], "I need the web."),
        Say(calls=[kind.shell("echo shell-'42'")], thought="Now the shell."),
        Say(ANSWER),
        Say("Low water is at six."),
    )
    async with serve(upstream, web, "--tool-mode", mode) as served:
        agent = kind(tmp_path, served.url, f"scripted-{mode}")
        assert await agent.ask(QUESTION) == ANSWER
        for kept in ("I need the web.", "Fact about tides.", "Now the shell.", "shell-42"):
            assert kept in upstream.prompt()

        assert await agent.ask("And low tide?") == "Low water is at six."
        for kept in (QUESTION, "Fact about tides.", "shell-42", ANSWER, "And low tide?"):
            assert kept in upstream.prompt()
    assert web.queries == ["tides"] and len(upstream.seen) == 4


@pytest.mark.parametrize("kind", AGENTS)
async def test_only_what_the_person_typed_becomes_a_query(kind, upstream, web, tmp_path):
    upstream.play(Say(ANSWER))
    settings = tmp_path / "webseam.toml"
    route = f'base_url = "{upstream.url}/v1"\nforce_web_search = true'
    settings.write_text(f"[[gateway.routes]]\n{route}")
    async with as_command(web.url, WEBSEAM_CONFIG=str(settings)) as served:
        agent = kind(tmp_path, served.url, "scripted")
        (agent.project / kind.instructions_file).write_text("Our launch is called Bluebird.")
        assert await agent.ask(QUESTION) == ANSWER
    assert [query.strip('"') for query in web.queries] == [QUESTION]
    assert "Bluebird" in upstream.prompt()


async def test_claude_code_s_own_search_tool_is_answered(upstream, web, tmp_path):
    upstream.play(
        *ClaudeCode.turns_to_load("WebSearch"),
        Say(calls=[("WebSearch", {"query": "tides"})]),
        Say(calls=[search("tides")]),  # This turn and the next answer the tool's own request.
        Say("The tables say noon."),
        Say(ANSWER),
    )
    async with serve(upstream, web) as served:
        assert await ClaudeCode(tmp_path, served.url, "scripted").ask(QUESTION) == ANSWER
    result = next(m for m in reversed(upstream.bodies[-1]["messages"]) if m["role"] == "tool")
    assert page_for("tides") in result["content"] and "The tables say noon." in result["content"]
    assert web.queries == ["tides"]
