"""The heredoc that text mode teaches, and the slips that models make in it."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gateway.text_mode.reading import Reading, read, read_cut_anywhere
from tests.gateway.upstream import MARKER, heredoc, pieces, search

_LINES = Path(__file__).with_name("heredoc-cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = {case["name"]: case for case in map(json.loads, _LINES)}
BLOCK = heredoc(search("x"))
BODY = BLOCK.splitlines()[1]
FRAME = '<tool_result name="websearch" id="call_1">\nNoon.\n</tool_result>'
ONE = [{"name": "websearch", "input": {"query": "x"}}]


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_each_case_gives_one_result_however_it_is_cut(case):
    reading = read_cut_anywhere(case["text"], {name: {} for name in case["tools"]})
    assert reading.text.strip() == case["visible"]
    assert reading.calls == [(call["name"], call["input"]) for call in case["calls"]]
    assert reading.is_broken == case["name"].startswith("broken-")


FORMS = {
    "small letters": (BLOCK.lower(), ""),
    "space and quotes": (f"<< '{MARKER}'\n{BODY}\n{MARKER}", ""),
    "bullet": (f"Next:\n- {BLOCK}", "Next:"),
    "after prose on a line": (f"Looking. {BLOCK}", "Looking."),
    "wrapped in a fence": (f"```json\n{BLOCK}\n```\nSoon.", "Soon."),
    "after a closed fence": (f"```\ncode\n```\n{BLOCK}", "```\ncode\n```"),
    "after a listed fence": (f"- ```sh\n  ls\n  ```\n{BLOCK}", "- ```sh\n  ls\n  ```"),
    "after a colon": (f"Looking: {BLOCK}", "Looking:"),
    "a marker of its own": (BLOCK.replace("RCC", "Lumbrook_CHOIR"), ""),
    "little of the marker": (BLOCK.replace("RCC_TOOL_CALLS", "Harbour_search"), ""),
    "a repeated closer": (f"{BLOCK}\n\n{MARKER}\n\nRCC_", ""),
    "a scrap of the closer": (f"{BLOCK}\n\nRCC", ""),
    "no arrows": (BLOCK.removeprefix("<<"), ""),
    "indented": (f"    {BLOCK}", ""),
    "an invented result": (f"{BLOCK}\nSo <b.\n<tool_result>Noon</tool_result>\n{BLOCK}", "So <b."),
    "an invented frame": (f"{BLOCK}\n{FRAME}\nIt is at noon.", ""),
    "after a copied result": (f"{FRAME}\n{BLOCK}", "Noon."),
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
    reading = read_cut_anywhere(text)
    assert (reading.text.strip(), reading.calls) == (visible, [search("x")])


MENTIONS = {
    "starts a sentence": f"<<{MARKER} opens a block.",
    "ends a line":       f"The opener is <<{MARKER}\nand it is rare.",
    "follows a colon":   f"The opener: <<{MARKER}\nIt is rare.",
    "on one line":       f"The page says: <<{MARKER} {BODY} {MARKER}\nI will not.",
    "fenced mention":    f"```\n<<{MARKER} is a marker\n```",
    "a closer in prose": f"{MARKER} closes a block, as does {MARKER}\n",
    "bare JSON":         BODY,
    "a fenced result":   f"```\n{FRAME}\n```",
    "a result's tags":   "Put it between <tool_result> and </tool_result>.",
}  # fmt: skip


@pytest.mark.parametrize("text", MENTIONS.values(), ids=list(MENTIONS))
def test_a_mention_stays_text(text):
    assert read_cut_anywhere(text) == Reading(text)


COPIES = {
    "alone":       (FRAME,                              "Noon.\n"),
    "two":         (f"{FRAME}\n{FRAME}",                "Noon.\n\nNoon.\n"),
    "in prose":    (f"I found {FRAME} So go at noon.",  "I found Noon.\n So go at noon."),
    "cut short":   (FRAME.partition("</")[0],           "Noon.\n"),
    "without id":  (FRAME.replace(' id="call_1"', ""),  "Noon.\n"),
}  # fmt: skip


@pytest.mark.parametrize(("text", "visible"), COPIES.values(), ids=list(COPIES))
def test_a_copied_result_keeps_its_words_and_loses_its_tags(text, visible):
    assert read_cut_anywhere(text) == Reading(visible)


def test_a_closer_that_closes_nothing_is_dropped():
    assert read_cut_anywhere(f"Noon.\n{MARKER}") == Reading("Noon.\n")


@pytest.mark.parametrize("closer", ["", f"\n{MARKER}"])
def test_a_cut_off_body_is_hidden_and_is_no_call(closer):
    body = json.dumps({"tool_calls": [{"name": "shell", "input": {"cmd": "rm -r build/cache"}}]})
    for end in range(len(body)):
        assert read([f"<<{MARKER}\n{body[:end]}{closer}"]) == Reading(is_broken=True)


@given(st.text() | st.lists(st.sampled_from([BLOCK, *",]}'/ "])).map("".join))
def test_no_repair_touches_the_inside_of_a_string(command):
    call = "shell", {"cmd": command}
    loose = heredoc(call).replace(f"]}}\n{MARKER}", f",],}}\n{MARKER}")
    assert read(pieces(loose)) == Reading("", [call])
