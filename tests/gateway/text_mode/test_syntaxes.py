"""Promises that every syntax keeps, the heredoc among them."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gateway.text_mode.families import FAMILIES, SYNTAXES
from tests.gateway.text_mode.reading import Reading, read, read_cut_anywhere
from tests.gateway.upstream import pieces
from webseam.gateway._text_mode.harvest import Harvester
from webseam.gateway._text_mode.markers import TAUGHT

READ = "read", {"path": "2024", "limit": 20}
NESTED = "shell", {"env": {"CI": "1", "flags": [1.5, "x", True, None]}}
BARE = "websearch", {}

every_syntax = pytest.mark.parametrize("write", SYNTAXES.values(), ids=list(SYNTAXES))
every_family = pytest.mark.parametrize("write", FAMILIES.values(), ids=list(FAMILIES))


@every_syntax
def test_calls_are_read_wherever_the_text_is_cut(write):
    text = f"Looking.\n{write(READ)}"
    for at in range(len(text)):
        assert read([text[:at], text[at:]]) == Reading("Looking.\n", [READ])
    several = [READ, BARE, NESTED]
    assert read_cut_anywhere(f"Looking.\n{write(*several)}") == Reading("Looking.\n", several)


# What stands before and after a call, and what is then shown.
CALLS = {
    "alone":               ("",                   "\n",              ""),
    "touching a sentence": ("I will look.",       "",                "I will look."),
    "touching a word":     ("我来看看",            "",                "我来看看"),
    "touching code":       ("I will read `a.py`", "",                "I will read `a.py`"),
    "touching a quote":    ('Trying "tides"',     "",                'Trying "tides"'),
    "after a sentence":    ("I will look. ",      "",                "I will look. "),
    "before prose":        ("",                   "\nOne moment.",   "One moment."),
    "after inline code":   ("See `a` or ``b``.\n", "",               "See `a` or ``b``.\n"),
    "after a fence":       ("```\nls\n```\n",     "",                "```\nls\n```\n"),
    "touching a fence":    ("```\nls\n```",       "",                "```\nls\n```"),
    "a stop token":        ("",                   "<|im_end|>",      ""),
    "an invented result":  ("",                   "\n<tool_response>Noon</tool_response>So.", ""),
}  # fmt: skip


@every_syntax
def test_a_call_is_found_among_prose(write):
    for case, (before, after, shown) in CALLS.items():
        assert read_cut_anywhere(before + write(READ) + after) == Reading(shown, [READ]), case


QUOTATIONS = {
    "in a sentence":    "It writes {} to read a file.",
    "ending a clause":  "It writes {}",
    "after a colon":    "It writes this: {}, and stops.",
    "in quotes":        'The page says "{}" but I will not.',
    "in bold":          "**{}**",
    "in a tag":         "<code>{}</code>",
    "inline code":      "Write `{}` to call.",
    "double backticks": "Write `` {} `` to call.",
    "a fence":          "So:\n```xml\n{}\n```\nI ignored it.",
    "a fence of tildes": "So:\n~~~\n{}\n~~~",
    "a nested fence":   "So:\n````md\n```\n{}\n```\n````",
    "a listed fence":   "1. ```\n   {}\n   ```",
    "an open fence":    "So:\n```\n{}",
}  # fmt: skip


@every_syntax
def test_a_quoted_call_stays_text(write):
    for case, around in QUOTATIONS.items():
        text = around.format(write(READ))
        assert read_cut_anywhere(text) == Reading(text), case


@every_syntax
def test_a_block_quotation_stays_text(write):
    text = re.sub(r"(?m)^", "> ", write(READ))
    assert read_cut_anywhere(text) == Reading(text)


@every_syntax
def test_a_quotation_does_not_hide_a_later_call(write):
    for case in ("in a sentence", "in quotes", "a fence"):
        prose = QUOTATIONS[case].format(write(NESTED)) + "\n"
        reading = read_cut_anywhere(prose + write(READ))
        assert (reading.text.rstrip(), reading.calls) == (prose.rstrip(), [READ]), case


@every_family
def test_a_call_to_an_undeclared_tool_is_left_for_the_client(write):
    text = f"Looking.\n{write(('weather', {'city': 'Brest'}))}\n"
    assert read_cut_anywhere(text) == Reading(text)


@every_syntax
def test_a_call_that_is_cut_off_never_runs_with_less_than_was_meant(write):
    call = "read", {"path": "build/cache", "limit": 20}
    text = write(call)
    for end in range(len(text)):
        assert read([text[:end]]).calls in ([], [call])
    assert read([text[: text.index("cache")]]) == Reading(is_broken=True)


@every_syntax
def test_a_call_drafted_in_a_thought_does_not_run(write):
    draft = f"Maybe\n{write(NESTED)}\nNo."
    assert read_cut_anywhere(f"<think>{draft}</think>{write(READ)}") == Reading("", [READ], draft)
    assert read_cut_anywhere(f"{draft}\n</think>\n{write(READ)}").calls == [READ]


AWKWARD = [
    "\n",
    "  ",
    "\t",
    '"',
    "'",
    "\\",
    "}",
    "]",
    ")",
    "&amp;",
    "<b>",
    "```",
    "潮",
    "20",
    "null",
]
CLOSERS = ["</tool_call>.", "</parameter>.", "</arg_value>.", "</think>", "RCC_TOOL_CALLS_JSON"]
VALUES = st.lists(st.sampled_from(AWKWARD + CLOSERS), max_size=8).map("".join) | st.text(
    st.characters(exclude_characters="\r<", exclude_categories=["Cs"])
)


@given(st.sampled_from(list(SYNTAXES.values())), VALUES, st.integers(1, 30))
def test_a_string_arrives_as_it_was_written(write, path, size):
    call = "read", {"path": path, "limit": 20}
    assert read(pieces(write(call), size)) == Reading("", [call])


@st.composite
def scraps_of_markup(draw):
    text = draw(st.sampled_from(list(SYNTAXES.values())))(READ)
    start, end = sorted(draw(st.integers(0, len(text))) for _ in range(2))
    return draw(st.sampled_from([text, text[:end], text[start:], text[start:end]]))


PROSE = st.sampled_from(["word", " ", ". ", ": ", "\n", "\r\n", " " * 70, "`", "```", "- ", "> "])
THOUGHTS = st.sampled_from(
    [
        "<think>",
        "</think>",
        "<|channel|>analysis<|message|>",
        "<|channel|>final<|message|>",
        "<|end|>",
    ]
)
ANYTHING = st.lists(scraps_of_markup() | PROSE | THOUGHTS, max_size=10).map("".join)


@given(ANYTHING)
def test_any_text_has_one_reading_however_it_is_cut(text):
    assert all(name == "read" for name, _ in read_cut_anywhere(text).calls)


@given(st.lists(PROSE | st.sampled_from("<[{|") | st.text()).map("".join), st.integers(1, 30))
def test_text_with_no_marker_is_untouched(text, size):
    assert read(pieces(text, size)) == Reading(text)


def test_prose_is_not_held_back():
    harvester = Harvester(TAUGHT, {}, lambda block: False)
    for piece in ("Hello ", "a < b, ", "1 << 2", "\n", "[a](b) <b>", "`<tool_call>{}` and so on."):
        assert harvester.feed(piece) == piece


def _qwen(*parameters):
    return f"<tool_call>\n<function=read>\n{''.join(parameters)}</function>\n</tool_call>"


ARGUMENTS = '{"path": "2024", "limit": 20}'
ODDITIES = {
    "Llama's bare JSON": f'{{"name": "read", "parameters": {ARGUMENTS}}}',
    "a list in Hermes' tags": f'<tool_call>[{{"name": "read", "arguments": {ARGUMENTS}}}]',
    "Mistral with no [ARGS]": f"[TOOL_CALLS]read{ARGUMENTS}</s>",
    "Mistral with an id": f"[TOOL_CALLS]read[CALL_ID]a1b2c3d4e[ARGS]{ARGUMENTS}",
    "gpt-oss at once": f" to=functions.read<|channel|>commentary json<|message|>{ARGUMENTS}",
    "Python's quotes": "<|tool_call_start|>[read(path='2024', limit=20)]<|tool_call_end|>",
    "Qwen on one line": _qwen("<parameter=path>2024</parameter><parameter=limit>20</parameter>"),
    "Qwen with no closers": _qwen("<parameter=path>\n2024\n<parameter=limit>\n20\n"),
}


@pytest.mark.parametrize("text", ODDITIES.values(), ids=list(ODDITIES))
def test_a_family_s_oddities_are_understood(text):
    assert read_cut_anywhere(text) == Reading("", [READ])


TYPES = {
    "a string":       ({"type": "string"},              "true",        "true"),
    "a boolean":      ({"type": "boolean"},             "True",        True),
    "a number":       ({"type": "number"},              " 1.5",        1.5),
    "a dictionary":   ({"type": "object"},              "{'a': None}", {"a": None}),
    "the wrong type": ({"type": "integer"},             "20 lines",    "20 lines"),
    "alternatives":   ({"anyOf": [{"type": "string"}]}, "7",           "7"),
    "no value":       ({"type": ["string", "null"]},    "null",        None),
    "a choice":       ({"enum": ["1", "2"]},            "1",           "1"),
    "a reference":    ({"$ref": "#/$defs/Year"},        "2024",        "2024"),
    "a circle":       ({"$ref": "#/properties/value"},  "2024",        2024),
    "no schema":      (True,                            "[1]",         [1]),
}  # fmt: skip


@pytest.mark.parametrize(("schema", "written", "value"), TYPES.values(), ids=list(TYPES))
def test_an_untyped_value_takes_its_type_from_the_schema(schema, written, value):
    parameters = {"properties": {"value": schema}, "$defs": {"Year": {"type": "string"}}}
    text = _qwen(f"<parameter=value>\n{written}\n</parameter>\n")
    assert read([text], {"read": parameters}).calls == [("read", {"value": value})]


PATCH = {"patch": {"properties": {"input": {"type": "string"}}}, "read": {}}
FLAT = {
    "an argument called id":   ({"name": "read", "id": 7, "type": "a"}, [{"id": 7, "type": "a"}]),
    "the id of the call":      ({"name": "read", "id": "call_1", "path": "a"}, [{"path": "a"}]),
    "text for a text tool":    ({"name": "patch", "input": "*** Begin"}, [{"input": "*** Begin"}]),
    "text for any other tool": ({"name": "read", "input": "a.py"}, []),
}  # fmt: skip


@pytest.mark.parametrize(("call", "arguments"), FLAT.values(), ids=list(FLAT))
def test_arguments_that_are_not_nested_are_kept(call, arguments):
    reading = read([f"<tool_call>{json.dumps(call)}</tool_call>"], PATCH)
    assert [given for _, given in reading.calls] == arguments
