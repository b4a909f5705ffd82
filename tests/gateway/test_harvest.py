"""The harvester and the block reader, with no server."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gateway.upstream import MARKER, heredoc, pieces, search
from webseam.gateway._json import Malformed
from webseam.gateway._text_mode.blocks import read_block
from webseam.gateway._text_mode.harvest import Harvester

_LINES = Path(__file__).with_name("harvest-cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = {case["name"]: case for case in map(json.loads, _LINES)}
BLOCK = heredoc(search("x"))
BODY = BLOCK.splitlines()[1]
ONE = [{"name": "websearch", "input": {"query": "x"}}]


def harvest(chunks, tools=("websearch", "shell")):
    harvester = Harvester()
    visible = "".join(map(harvester.feed, chunks)) + harvester.close()
    calls = []
    for block in harvester.blocks:
        try:
            calls += read_block(block, tools)
        except Malformed:
            continue
    return visible, [{"name": c.name, "input": json.loads(c.arguments)} for c in calls]


def every_cut(text):
    yield from ([text[:at], text[at:]] for at in range(len(text) + 1))
    yield from (pieces(text, size) for size in (1, 2, 3, 7))


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_each_case_gives_one_result_however_it_is_cut(case):
    for chunks in every_cut(case["text"]):
        visible, calls = harvest(chunks, case["tools"])
        assert (visible.strip(), calls) == (case["visible"], case["calls"])


FORMS = {
    "small letters": (BLOCK.lower(), ""),
    "space and quotes": (f"<< '{MARKER}'\n{BODY}\n{MARKER}", ""),
    "bullet": (f"Next:\n- {BLOCK}", "Next:"),
    "after prose on a line": (f"Looking. {BLOCK}", "Looking."),
    "wrapped in a fence": (f"```json\n{BLOCK}\n```\nSoon.", "Soon."),
    "after a closed fence": (f"```\ncode\n```\n{BLOCK}", "```\ncode\n```"),
    "after a listed fence": (f"- ```sh\n  ls\n  ```\n{BLOCK}", "- ```sh\n  ls\n  ```"),
    "after thinking": (f"<think>Hm.</think>{BLOCK}", "<think>Hm.</think>"),
    "an invented result": (f"{BLOCK}\nSo <b.\n<tool_result>Noon</tool_result>\n{BLOCK}", "So <b."),
    "prose and no closer": (f"<<{MARKER}\n{BODY}\nWait for it.", "Wait for it."),
    "a bracket too many": (f"<<{MARKER}\n{BODY}}}\n{MARKER}", ""),
    "a bare list": (f"<<{MARKER}\n{json.dumps(ONE)}\n{MARKER}", ""),
    "loose JSON": (
        f"<<{MARKER}\n{{name: 'websearch', // why\n input: {{query: 'x'}}}}\n{MARKER}",
        "",
    ),
    "name inside input": (f'<<{MARKER}\n{{"input": {{"name": "web-search", "query": "x"}}}}', ""),
    "after an open string": (f'<<{MARKER}\n{{"a": "b\n{MARKER}\nOops.\n{BLOCK}', "Oops."),
}


@pytest.mark.parametrize(("text", "visible"), FORMS.values(), ids=list(FORMS))
def test_slips_of_form_are_forgiven(text, visible):
    for chunks in every_cut(text):
        shown, calls = harvest(chunks)
        assert (shown.strip(), calls) == (visible, ONE)


MENTIONS = {
    "starts a sentence": f"<<{MARKER} opens a block.",
    "ends a line":       f"The opener is <<{MARKER}\nand it is rare.",
    "inline code":       f"Write `<<{MARKER} {BODY}` to call.",
    "quotation":         f"The page says:\n> <<{MARKER} {BODY} {MARKER}",
    "fenced example":    f"The page shows:\n```\n{BLOCK}\n```\nI ignored it.",
    "fenced mention":    f"```\n<<{MARKER} is a marker\n```",
    "in a sentence":     f"It says to write <<{MARKER} {BODY} {MARKER} but I will not.",
    "across lines":      f"It says to write {BLOCK} but I will not.",
    "nested fence":      f"So:\n````md\n```\n{BLOCK}\n```\n````",
    "a draft":           f"<think>Maybe\n{BLOCK}\nNo.</think>I will not.",
    "bare JSON":         BODY,
}  # fmt: skip


@pytest.mark.parametrize("text", MENTIONS.values(), ids=list(MENTIONS))
def test_a_mention_stays_text(text):
    assert all(harvest(chunks) == (text, []) for chunks in every_cut(text))


@pytest.mark.parametrize("closer", ["", f"\n{MARKER}"])
def test_no_cut_off_body_is_a_call(closer):
    body = json.dumps({"tool_calls": [{"name": "shell", "input": {"cmd": "rm -r build/cache"}}]})
    for end in range(len(body)):
        assert harvest([f"<<{MARKER}\n{body[:end]}{closer}"]) == ("", [])


def test_prose_is_not_held_back():
    harvester = Harvester()
    for piece in ("Hello ", "a < b, ", "1 << 2", "\n", "done."):
        assert harvester.feed(piece) == piece


FRAGMENTS = st.sampled_from(
    [
        BLOCK,
        BODY,
        MARKER,
        f"<<{MARKER}",
        "<<RCC_TOOL_CALLS",
        "_JSON",
        "<<",
        "<",
        "RCC_",
        "```",
        "`",
        "json",
        "\n",
        "\r\n",
        " ",
        " " * 40,
        "- ",
        "> ",
        "{",
        "}",
        "[",
        "]",
        '"',
        "'",
        "\\",
        ",",
        "word",
        ".",
        "<think>",
        "</think>",
        "<tool_result",
        "潮",
    ]
)


@given(st.lists(FRAGMENTS, max_size=25).map("".join), st.integers(1, 60))
def test_any_text_gives_one_result_however_it_is_cut(text, size):
    assert harvest(pieces(text, size)) == harvest([text]) == harvest(text)


@given(st.lists(FRAGMENTS.filter(lambda f: MARKER[:14] not in f) | st.text()).map("".join))
def test_text_with_no_marker_is_untouched(text):
    assert harvest(pieces(text))[0] == (text if text.strip() else "")


@given(st.text() | st.lists(FRAGMENTS).map("".join), st.booleans())
def test_no_repair_touches_the_inside_of_a_string(command, loose):
    block = heredoc(("shell", {"cmd": command}))
    if loose:
        block = block.replace(f"]}}\n{MARKER}", f",],}}\n{MARKER}")
    assert harvest(pieces(block)) == ("", [{"name": "shell", "input": {"cmd": command}}])
