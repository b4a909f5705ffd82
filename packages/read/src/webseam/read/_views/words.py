"""The words of a text, as passage search compares them."""

import re
import unicodedata
from collections.abc import Iterator

# These have no spaces to go by, so they are matched by pairs of characters.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"  # Kana, Han and Hangul
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # With their vowel signs, at which \w would end a word.
_WORD = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|[{_INDIC}]+|[^\W_{_UNSPACED}{_INDIC}]+")
# Greek and Cyrillic words take so many endings that their first letters are the better stem.
_INFLECTED_STEM = re.compile("[\u0370-\u052f]{5}")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
# The frame of a question is rare in a manual, so it would outweigh what the question is about.
_QUESTION_WORDS = re.compile(
    r"\b(?:how|what|which|when|where|why|who|does|do|did|can|should|is|are|i|my|a|an|the|to|of)\b"
)
# Accents, and the vowel points that Hebrew and Arabic mostly leave unwritten.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]")


def folded(text: str) -> str:
    """Without case, accents, Markdown's escapes and differences of spacing."""
    if not text.isascii():
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare)
    return " ".join(text.replace("\\", "").casefold().split())


def query_stems(folded_query: str) -> set[str]:
    """Those that say what a query is about."""
    subject = _QUESTION_WORDS.sub(" ", folded_query)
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
        yield from (run[i : i + 2] for i in range(len(run) - 1))
        if singles or len(run) == 1:
            yield from run
