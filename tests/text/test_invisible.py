"""Invisible characters go from every kind of text, and spelling stays."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.sample_site import rendered, table
from webseam.text.invisible import one_line, visible

DROPPED = {
    "controls": ("a\x00\x07\x1b\x7f\x9bb", "ab"),
    "zero widths": ("a\u200b\u2060\ufeff\xad\u034fb", "ab"),
    "direction": ("a\u202e\u2066\u200f\u061cb", "ab"),
    "blank letters": ("a\u3164\u115f\uffa0b", "ab"),
    "tags": ("a\U000e0041\U000e007fb", "ab"),
    "further selectors": ("a\U000e0100b", "ab"),
    "run of joiners": ("a" + "\u200c\u200d" * 20 + "b", "ab"),
    "run of joiners in persian": ("می\u200c\u200d\u200cرود", "میرود"),
    "run of selectors on an emoji": ("😀\ufe0f\ufe01\ufe0f!", "😀!"),
    "run broken up by other invisibles": ("می\u200c\u200b\u200d\u200b\u200cرود", "میرود"),
    "single joiners between latin letters": ("a\u200cb\u200dc", "abc"),
    "single selectors on latin letters": ("a\ufe0fb\ufe01c", "abc"),
}

KEPT = {
    "persian": "می\u200cخواهم",
    "persian suffix on a latin word": "PDF\u200cها",
    "hindi": "क्\u200dष क्\u200cष",
    "malayalam at the end of a word": "അവന്\u200d വന്നു",
    "family": "👨\u200d👩\u200d👧",
    "skin tone": "👩🏽\u200d🚀",
    "heart on fire": "❤\ufe0f\u200d🔥",
    "emoji or text form": "☀\ufe0f ☀\ufe0e ™\ufe0f",
    "keycap": "1\ufe0f\u20e3",
    "accents": "e\u0301 ñ",
}


@pytest.mark.parametrize(("text", "left"), **table(DROPPED))
def test_invisible_characters_are_dropped(text, left):
    assert visible(text) == one_line(text) == left
    assert rendered(f"<p>It says {text} here.</p>") == f"It says {left} here."


@pytest.mark.parametrize("text", **table(KEPT))
def test_spelling_stays(text):
    assert visible(text) == one_line(text) == text
    assert rendered(f"<p>It says {text} here.</p>") == f"It says {text} here."


def test_white_space_stays_exact_unless_one_line_is_asked_for():
    text = " a\tb\n\n  c\xa0\u200b d "
    assert visible(text) == " a\tb\n\n  c\xa0 d "
    assert one_line(text) == "a b c d"


@given(st.text("a1 ی😀\u20e3\u200b\u200c\u200d\ufe0f\ufe01"))
def test_the_rule_leaves_nothing_for_a_second_pass(text):
    assert visible(visible(text)) == visible(text)
