"""Thoughts that are written into the text, and the markers of channels."""

import pytest

from tests.gateway.text_mode.reading import Reading, read, read_cut_anywhere
from webseam.gateway._conversation.events import ReasoningDelta, TextDelta
from webseam.gateway._text_mode.channels import Channels

THOUGHTS = {
    "tags": "<think>Easy.</think>Four.",
    "tags on lines": "\n<think>\nEasy.</think>\n\nFour.",
    "Mistral": "[THINK]Easy.[/THINK]Four.",
    "Gemma": "<|channel>thought\nEasy.<channel|>Four.",
    "gpt-oss": "<|channel|>analysis<|message|>Easy.<|end|>"
    "<|start|>assistant<|channel|>final<|message|>Four.<|return|>",
    "Muse": " to=self<|message|>Easy.<|eom|><|start|>assistant to=user<|message|>Four.<|eot|>",
    "Inkling": "<|content_thinking|>Easy.<|end_message|>"
    "<|message_model|><|content_text|>Four.<|end_message|>",
}


@pytest.mark.parametrize("text", THOUGHTS.values(), ids=list(THOUGHTS))
def test_an_opening_thought_becomes_reasoning_wherever_the_text_is_cut(text):
    for at in range(len(text)):
        assert read([text[:at], text[at:]]) == Reading("Four.", thought="Easy.")


READINGS = {
    "empty":            ("<think>\n\n</think>\n\nFour.",  Reading("Four.")),
    "never closed":     ("<think>Let me see </",          Reading(thought="Let me see </")),
    "only a closer":    ("Easy.</think>Four.",            Reading("Easy.\n\nFour.")),
    "a closer, a line": ("Easy.\n</think>\nFour.",        Reading("Easy.\n\nFour.")),
    "a closer, no more": ("</think>",                     Reading("\n\n")),
}  # fmt: skip


@pytest.mark.parametrize(("text", "reading"), READINGS.values(), ids=list(READINGS))
def test_a_thought_that_lacks_a_part_leaves_no_marker(text, reading):
    assert read_cut_anywhere(text) == reading


MENTIONS = [
    "Models write <think> and </think> around a thought.",
    "Like this:\n<think>\nEasy.\n</think>\nFour.",
    "It ends with `</think>`.",
    "</think> ends a thought.",
    "```\n</think>\n```",
    "<thinking>Easy.</thinking>",
    "The marker <|channel|>final<|message|> opens the answer, and <|end|> ends it.",
    "<thin",
]


@pytest.mark.parametrize("text", MENTIONS)
def test_a_marker_anywhere_else_stays_text(text):
    assert read_cut_anywhere(text) == Reading(text)


def test_a_thought_and_its_answer_stream():
    channels = Channels()
    assert channels.feed("<think>Ea") == [ReasoningDelta("Ea")]
    assert channels.feed("sy.</th") == [ReasoningDelta("sy.")]
    assert channels.feed("ink>Fo") == [TextDelta("Fo")]


def test_gpt_oss_may_think_speak_and_call_in_one_turn():
    text = (
        "<|channel|>analysis<|message|>I need it.<|end|>"
        "<|start|>assistant<|channel|>commentary<|message|>Reading `a.py`<|end|>"
        "<|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>"
        '{"path": "a.py"}<|call|><|start|>functions.read to=assistant<|message|>Invented.'
    )
    calls = [("read", {"path": "a.py"})]
    assert read_cut_anywhere(text) == Reading("Reading `a.py`", calls, "I need it.")
