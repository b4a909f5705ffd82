"""The words of a text, as passage search compares them."""

import re
import unicodedata
from collections.abc import Iterator

from webseam.text.words import INDIC, QUESTION_WORDS, UNSPACED, pairs

_WORD = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|[{INDIC}]+|[^\W_{UNSPACED}{INDIC}]+")
# Greek and Cyrillic words take so many endings that their first letters are the better stem.
_INFLECTED_STEM = re.compile("[\u0370-\u052f]{5}")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
# Accents, and the vowel points that Hebrew and Arabic mostly leave unwritten.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]")


def folded(text: str) -> str:
    """The text without case, accents, Markdown's escapes and differences of spacing."""
    if not text.isascii():
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare)
    return " ".join(text.replace("\\", "").casefold().split())


def query_stems(folded_query: str) -> set[str]:
    """The stems that say what a query is about."""
    subject = re.sub(
        r"\w+", lambda word: "" if word[0] in QUESTION_WORDS else word[0], folded_query
    )
    return set(stems(subject, singles=False)) or set(stems(folded_query, singles=False))


def stems(folded_text: str, *, singles: bool = True) -> Iterator[str]:
    """Each word without its ending. Every stem is a substring of the text.

    `singles` adds each character of an unspaced script, for a query that is only one.
    """
    for word in _WORD.finditer(folded_text):
        run = word["unspaced"]
        if not run:
            inflected = _INFLECTED_STEM.match(word[0])
            yield inflected[0] if inflected else _ENDING.sub("", word[0])
            continue
        yield from pairs(run)
        if singles and len(run) > 1:
            yield from run
