"""The real coding agents that `make test-clients` installs, with the settings that the docs give.

An agent inherits nothing but the PATH: it has an empty home, a made-up key, and no telemetry,
updates or catalogues. Whatever else it tries to reach meets a port of ours that refuses it.
"""

import asyncio
import json
import os
import re

from tests.gateway.documents import example
from tests.gateway.upstream import Say, search
from tests.support.command import ROOT, WEBSEAM
from tests.support.servers import NOWHERE

MODULES = ROOT / ".tools" / "clients" / "node_modules"
KEY = "made-up"

_DOCUMENTED_GATEWAY = "http://127.0.0.1:8080"
_DOCUMENTED_MODEL = "deepseek-v4-pro"
_NO_NETWORK = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), f"http://{NOWHERE}"),
    "NO_PROXY": "127.0.0.1",
}


class Agent:
    """A subclass writes its settings in `configure`, and gives its `command` for a prompt."""

    def __init__(self, folder, gateway_url, model, *, mcp_environment=None):
        """With `mcp_environment`, the agent also starts `webseam mcp` under those variables."""
        self.home, self.project = folder / "home", folder / "project"
        self.home.mkdir()
        self.project.mkdir()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "WEBSEAM_KEY": KEY}
        self.environment |= _NO_NETWORK
        self._gateway_url, self._model = gateway_url, model
        self._has_asked = False
        self.configure(mcp_environment)

    def documented(self, heading, language):
        settings = example("gateway-clients.md", heading, language)
        settings = settings.replace(_DOCUMENTED_GATEWAY, self._gateway_url)
        return settings.replace(_DOCUMENTED_MODEL, self._model)

    @staticmethod
    def turns_to_load(tool):
        """What the model must do before it can call a tool that is not built in."""
        return []

    @staticmethod
    def turns_to_search(query):
        return [Say(calls=[search(query)])]

    async def ask(self, prompt):
        """Return the last line that the agent prints. A second prompt continues the first."""
        process = await asyncio.create_subprocess_exec(
            *self.command(prompt, continuing=self._has_asked),
            cwd=self.project,
            env=self.environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        self._has_asked = True
        try:
            output, progress = (data.decode() for data in await process.communicate())
        finally:
            if process.returncode is None:
                process.kill()
        assert process.returncode == 0 and output.strip(), output + progress
        return output.strip().splitlines()[-1]


def _program(pattern):
    """npm runs no install script, so the programs are taken from their platform's package."""
    found = sorted(MODULES.glob(pattern), key=lambda path: len(str(path)))
    assert found, f"{MODULES} has no {pattern}. Run `make test-clients`."
    return found[0]


class Codex(Agent):
    instructions_file = "AGENTS.md"
    mcp_fetch = "mcp__webseam__web_fetch"

    _OFFLINE = """\
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
sandbox_mode = "danger-full-access"
"""

    def configure(self, mcp_environment):
        settings = self._OFFLINE + self.documented("Codex", "toml")
        if mcp_environment:
            # Without this, Codex cuts the middle out of a result of over 12,000 characters.
            settings = "tool_output_token_limit = 10000\n" + settings
            settings += f'[mcp_servers.webseam]\ncommand = {json.dumps(WEBSEAM)}\nargs = ["mcp"]\n'
            settings += "required = true\nstartup_timeout_sec = 60\n"
            settings += "".join(f'env.{k} = "{v}"\n' for k, v in mcp_environment.items())
        (self.home / ".codex").mkdir()
        (self.home / ".codex" / "config.toml").write_text(settings)

    def set_search(self, *, off):
        """Turn search off, or leave it at the agent's default."""
        config = self.home / ".codex" / "config.toml"
        setting = 'web_search = "disabled"' if off else ""
        config.write_text(config.read_text().replace('web_search = "live"', setting))

    def command(self, prompt, *, continuing):
        resume = ["resume", "--last"] if continuing else []
        return _program(".bin/codex"), "exec", "--skip-git-repo-check", *resume, prompt

    @staticmethod
    def shell(command):
        return "exec_command", {"cmd": command}


class ClaudeCode(Agent):
    instructions_file = "CLAUDE.md"
    mcp_fetch = "mcp__webseam__web_fetch"

    def configure(self, mcp_environment):
        exports = self.documented("Claude Code", "sh").replace('"$WEBSEAM_KEY"', KEY)
        self.environment |= dict(re.findall(r"^export (\w+)=(.*)$", exports, re.MULTILINE))
        self.environment |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        self._flags = ["--allowedTools=Bash(echo *),WebSearch,mcp__webseam"]
        if mcp_environment:
            server = {"command": WEBSEAM, "args": ["mcp"], "env": mcp_environment}
            self._flags.append(f"--mcp-config={json.dumps({'mcpServers': {'webseam': server}})}")

    def set_search(self, *, off):
        self._flags += ["--disallowedTools=WebSearch"] * off

    def command(self, prompt, *, continuing):
        resume = ["--continue"] if continuing else []
        return _program("@anthropic-ai/claude-code-*/claude"), *self._flags, *resume, "-p", prompt

    @staticmethod
    def shell(command):
        return "Bash", {"command": command}

    @staticmethod
    def turns_to_load(tool):
        return [Say(calls=[("ToolSearch", {"query": f"select:{tool}", "max_results": 1})])]

    @classmethod
    def turns_to_search(cls, query):
        """The last two answer the request that the tool makes."""
        ask = Say(calls=[("WebSearch", {"query": query})])
        return [*cls.turns_to_load("WebSearch"), ask, Say(calls=[search(query)]), Say("At noon.")]


class Opencode(Agent):
    instructions_file = "AGENTS.md"
    mcp_fetch = "webseam_web_fetch"

    _OFFLINE = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")

    def configure(self, mcp_environment):
        self.environment |= {f"OPENCODE_DISABLE_{name}": "1" for name in self._OFFLINE}
        self.environment |= {"npm_config_offline": "true"}
        settings = json.loads(self.documented("opencode", "json"))
        model = settings["provider"]["webseam"]["models"][self._model]
        model["modalities"] = {"input": ["text", "image"], "output": ["text"]}
        if mcp_environment:
            server = {"type": "local", "command": [WEBSEAM, "mcp"], "environment": mcp_environment}
            settings["mcp"] = {"webseam": server | {"timeout": 60_000}}
        (self.project / "opencode.json").write_text(json.dumps(settings))

    def command(self, prompt, *, continuing):
        # Without a title, it would ask the model for one beside the scripted turns.
        session = "--continue" if continuing else "--title=Tides"
        return _program("opencode-*-*/bin/opencode"), "run", session, prompt

    @staticmethod
    def shell(command):
        return "bash", {"command": command, "description": "Work it out"}


AGENTS = [Codex, ClaudeCode, Opencode]
