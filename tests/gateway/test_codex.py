"""The real Codex CLI against the real command, with the settings that the docs give."""

import asyncio
import os

import pytest

from tests.gateway.documents import example
from tests.gateway.running import as_command, clean_environment
from tests.gateway.upstream import Say, page_for, search

pytestmark = pytest.mark.codex

OFFLINE = """\
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
"""


@pytest.mark.parametrize("mode", ["native", "text"])
async def test_codex_searches_runs_a_shell_tool_and_answers(mode, upstream, web, tmp_path):
    answer = f"High water is at [noon]({page_for('tides')})."
    upstream.play(
        Say("Looking.", [search("tides")], "I need the web."),
        Say(calls=[("exec_command", {"cmd": "echo shell-$((6 * 7))"})], thought="Now the shell."),
        Say(answer),
    )
    flags = "--upstream", f"{upstream.url}/v1", "--tool-mode", mode
    async with as_command(web.url, *flags) as served:
        settings = example("gateway-clients.md", "Codex").replace(
            "http://127.0.0.1:8080", served.url
        )
        (tmp_path / "config.toml").write_text(OFFLINE + settings)
        # Whatever else Codex tries to reach meets a proxy on loopback that is not there.
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), "http://127.0.0.1:9")
        homes = dict.fromkeys(("HOME", "CODEX_HOME"), str(tmp_path))
        codex = await asyncio.create_subprocess_exec(
            *(os.environ["CODEX"], "exec", "--skip-git-repo-check", "--model", f"scripted-{mode}"),
            *("--sandbox", "danger-full-access", "When is high tide?"),
            cwd=tmp_path,
            env=clean_environment(**proxies, **homes, NO_PROXY="127.0.0.1", WEBSEAM_KEY="made-up"),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        output, progress = (data.decode() for data in await codex.communicate())
    assert (codex.returncode, output.strip()) == (0, answer), progress
    assert "web search: tides" in progress and web.queries == ["tides"] and len(upstream.seen) == 3
    for kept in ("I need the web.", "Fact about tides.", "Now the shell.", "shell-42"):
        assert kept in upstream.prompt()
