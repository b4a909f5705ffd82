"""Real coding agents against the real `webseam serve`, and a scripted model behind it."""

import pytest

from tests.clients.agents import AGENTS, ClaudeCode, Codex
from tests.gateway.running import as_command
from tests.gateway.upstream import Say, page_for, search

pytestmark = pytest.mark.clients

QUESTION = "When is high tide?"
ANSWER = f"High water is at [noon]({page_for('tides')})."


def serve(upstream, web, *flags, **variables):
    return as_command(web.url, "--upstream", f"{upstream.url}/v1", *flags, **variables)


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
    # Claude Code's own way to search is tested below. Here it must carry our blocks.
    inject = "always" if kind is ClaudeCode else "auto"
    async with serve(upstream, web, "--tool-mode", mode, WEBSEAM_GATEWAY_INJECT=inject) as served:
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


@pytest.mark.parametrize("kind", [Codex, ClaudeCode])
async def test_an_agent_with_its_default_settings_searches(kind, upstream, web, tmp_path):
    upstream.play(*kind.turns_to_search("tides"), Say(ANSWER))
    async with serve(upstream, web) as served:
        agent = kind(tmp_path, served.url, "scripted")
        agent.set_search(off=False)
        assert await agent.ask(QUESTION) == ANSWER
    result = next(m for m in reversed(upstream.bodies[-1]["messages"]) if m["role"] == "tool")
    assert page_for("tides") in result["content"] and web.queries == ["tides"]


@pytest.mark.parametrize("kind", [Codex, ClaudeCode])
async def test_an_agent_with_search_turned_off_gets_none(kind, upstream, web, tmp_path):
    upstream.play(Say(calls=[search("tides")]), *kind.turns_to_search("tides")[:2], Say(ANSWER))
    async with serve(upstream, web) as served:
        agent = kind(tmp_path, served.url, "scripted")
        agent.set_search(off=True)
        assert await agent.ask(QUESTION) == ANSWER
    offered = {name.lower() for seen in upstream.seen for name in seen.tools}
    assert "websearch" not in offered and not web.queries


async def test_codex_under_a_name_that_hides_its_wish_is_warned_of(upstream, web, tmp_path):
    upstream.play(Say(calls=[search("tides")]), Say(ANSWER))
    async with serve(upstream, web) as served:
        agent = Codex(tmp_path, served.url, "gpt-6.2-sol")
        assert await agent.ask(QUESTION) == await agent.ask("Sure?") == ANSWER
    assert sum("Codex gets no search" in line for line in served.lines) == 1 and not web.queries
