"""What a model is really shown when a coding agent calls `webseam mcp`.

Codex and Claude Code pass on only a result's structured content, and opencode only its text.
"""

import re

import pytest

from tests.clients.agents import AGENTS
from tests.gateway.running import as_command
from tests.gateway.upstream import Say
from tests.support.pictures import saved, sign, sizes_in
from tests.support.servers import reply

pytestmark = pytest.mark.clients

LONG_PAGE = "".join(f"<p>Paragraph {i} tells of the tide at the harbour.</p>" for i in range(900))


@pytest.mark.parametrize("kind", AGENTS)
async def test_the_model_gets_a_page_once_with_its_hints(kind, upstream, web, site, tmp_path):
    url = site.add("/tides", reply(f"<article>{LONG_PAGE}</article>"))
    calls = [(kind.mcp_fetch, {"url": url}), (kind.mcp_fetch, {"url": url, "find": "zebra"})]
    upstream.play(*kind.turns_to_load(kind.mcp_fetch), Say(calls=calls), Say("Done."))
    variables = {"WEBSEAM_TAVILY_BASE_URL": web.url, "WEBSEAM_LOCAL_ALLOW_PRIVATE": "true"}
    async with as_command(web.url, "--upstream", f"{upstream.url}/v1") as served:
        agent = kind(tmp_path, served.url, "scripted", mcp_environment=variables)
        assert await agent.ask("Read the page.") == "Done."

    shown = upstream.prompt()
    paragraphs = [int(number) for number in re.findall(r"Paragraph (\d+) ", shown)]
    assert len(paragraphs) > 300 and paragraphs == list(range(len(paragraphs)))
    assert re.search(r"offset=\d+", shown) and "No passage" in shown


@pytest.mark.parametrize("kind", AGENTS)
async def test_the_model_gets_a_picture_with_its_text(kind, upstream, web, site, tmp_path):
    url = site.add("/chart", reply(saved(sign("Tides")), type="image/png"))
    fetch = Say(calls=[(kind.mcp_fetch, {"url": url})])
    upstream.play(*kind.turns_to_load(kind.mcp_fetch), fetch, Say("Done."))
    variables = {"WEBSEAM_TAVILY_BASE_URL": web.url, "WEBSEAM_LOCAL_ALLOW_PRIVATE": "true"}
    async with as_command(web.url, "--upstream", f"{upstream.url}/v1") as served:
        agent = kind(tmp_path, served.url, "scripted", mcp_environment=variables)
        assert await agent.ask("Look at the chart.") == "Done."

    assert sizes_in(upstream.prompt()) == [(480, 90)]
    assert upstream.prompt().count("This is a picture of 480 by 90 pixels") == 1
