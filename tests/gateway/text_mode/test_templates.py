"""Calls as the vendors' real chat templates write them are read back (make test-templates)."""

import json

import pytest

from tests.gateway import test_templates as templates
from tests.gateway.text_mode.reading import READ_SCHEMA, read_cut_anywhere

pytestmark = templates.pytestmark

WRITERS = """deepseekv3 deepseekv3_v5 deepseekv4_1_flash gemma4 glm4moe glm5 gptoss inkling
    lfm2_v2 llama3_1 mistral_large_4 mistral_medium_3_5 muse_glimmer nemotron_3_nano
    olmo3_instruct qwen2_5 qwen3 qwen3_5_think qwen3_8 qwen3_coder""".split()  # noqa: SIM905
ARGUMENTS = {"path": '2024 "a".py', "limit": 20, "options": {"flags": [1, "x", True]}}


def written_by(name):
    """Return what the template adds to a prompt for a turn that is one call."""
    function = {"name": "read", "description": "Read a file.", "parameters": READ_SCHEMA}
    given = {
        "tools": [{"type": "function", "function": function}],
        "bos_token": "",
        "eos_token": "",
    }
    call = {
        "name": "read",
        "arguments": json.dumps(ARGUMENTS) if "deepseekv3" in name else ARGUMENTS,
    }
    calls = [{"id": "abcdefgh1", "type": "function", "function": call}]
    question = {"role": "user", "content": "Read it."}
    turn = {"role": "assistant", "content": "", "tool_calls": calls}
    template = templates.load(name)
    prompt = template.render(messages=[question], add_generation_prompt=True, **given)
    whole = template.render(messages=[question, turn], **given)
    while not whole.startswith(prompt) or prompt.endswith("<"):  # It may end by opening a thought.
        prompt = prompt[:-1]
    return whole.removeprefix(prompt)


@pytest.mark.parametrize("name", WRITERS)
def test_a_template_s_call_is_read_back_and_leaves_no_markup(name):
    reading = read_cut_anywhere(written_by(name))
    assert (reading.text.strip(), reading.calls) == ("", [("read", ARGUMENTS)])
