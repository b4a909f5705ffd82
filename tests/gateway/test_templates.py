"""Our upstream requests, rendered through the vendors' real chat templates (make test-templates).

The templates are read from the `trl` wheel, unpacked in the folder that `TRL_DIR` names. The server
here does with a request what vLLM does, and refuses it in the template's own words.
"""

import itertools
import json
import os
from datetime import datetime
from pathlib import Path

import jinja2
import jinja2.ext
import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tests.gateway.clients import Chat, Messages, Responses
from tests.gateway.upstream import MARKER, Say, heredoc, refuse, search

FOLDER = Path(os.environ.get("TRL_DIR", "absent"), "trl", "chat_templates")
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="TRL_DIR names no copy of trl")

WITH_TOOLS = """deepseekv4_1_flash gemma4 glm4moe glm5 gptoss llama3_1 mistral_large_4
    mistral_medium_3_5 nemotron_3_nano olmo3_instruct qwen2_5 qwen3 qwen3_5_think qwen3_8
    qwen3_coder""".split()  # noqa: SIM905
WITHOUT_TOOLS = ["cohere", "gemma", "gemma3", "mistral"]


def _raise(message):
    raise jinja2.TemplateError(message)


def load(name):
    """With the globals and the filter that transformers gives a template."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[jinja2.ext.loopcontrols]
    )
    environment.filters["tojson"] = lambda value, **options: json.dumps(value, **options)
    environment.globals |= {"raise_exception": _raise, "strftime_now": datetime.now().strftime}
    return environment.from_string((FOLDER / f"{name}.jinja").read_text(encoding="utf-8"))


def as_the_server_parses(message):
    message = json.loads(json.dumps(message)) | {"content": message["content"] or ""}
    for call in message.get("tool_calls", ()):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return message


class TemplateServer:
    """Searches twice at once, runs a command, and then answers."""

    def __init__(self, name):
        self.template = load(name)
        self.prompts = []
        self.turns = itertools.chain(
            [[search("tides"), search("moon")], [("shell", {"cmd": "ls"})]], itertools.repeat([])
        )

    async def __call__(self, exchange):
        body = exchange.body
        options = {name: body[name] for name in ("tools", "reasoning_effort") if name in body}
        messages = list(map(as_the_server_parses, body["messages"]))
        try:
            prompt = self.template.render(
                messages=messages, add_generation_prompt=True, bos_token="", eos_token="", **options
            )
        except jinja2.TemplateError as error:
            return await refuse(400, str(error))(exchange)
        self.prompts.append(prompt)
        calls = next(self.turns)
        if calls and MARKER in prompt:
            return await Say(heredoc(*calls))(exchange)
        return await Say("Let me see." if calls else "At noon.", calls, "Hm.")(exchange)


def said(role, text):
    return {"role": role, "content": text}


# The orders in which Claude Code, Codex and opencode open a conversation, and their options.
OPENINGS = {
    Messages: (
        [said("user", "<question>"), said("system", "<context>")],
        {"system": "<rules>", "output_config": {"effort": "high"}},
    ),
    Responses: (
        [said("developer", "<rules>"), said("user", "<context>"), said("user", "<question>")],
        {"reasoning": {"effort": "medium"}},
    ),
    Chat: ([said("system", "<rules>"), said("user", "<context>"), said("user", "<question>")], {}),
}


@pytest.mark.parametrize("kind", OPENINGS)
@pytest.mark.parametrize("name", WITH_TOOLS + WITHOUT_TOOLS)
async def test_a_conversation_renders_with_all_its_text(name, kind, connect, upstream):
    server = TemplateServer(name)
    upstream.play(server)
    client = await connect(kind, upstream_model=name.replace("gptoss", "gpt-oss"))
    opening, options = OPENINGS[kind]
    client.history += opening
    assert (await client.send(**options)).calls == [("shell", {"cmd": "ls"})]
    client.history += [*client.results("<listing>"), said("user", "<aside>")]
    assert (await client.send(**options)).text == "At noon."
    texts = ["<rules>", "<context>", "<question>", "<listing>", "<aside>"]
    texts += ["Fact about tides.", "Fact about moon."]
    assert [text for text in texts if text not in server.prompts[-1]] == []
