"""The words of a text, as passage search compares them."""

import re
import unicodedata
from collections.abc import Iterator

# Thai, kana, Han and Hangul have no spaces to go by, so they are matched by pairs of characters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
# The frame of a question is rare in a manual, so it would outweigh what the question is about.
_QUESTION_WORDS = re.compile(
    r"\b(?:how|what|which|when|where|why|who|does|do|did|can|should|is|are|i|my|a|an|the|to|of)\b"
)
_ACCENT = re.compile("[\u0300-\u036f]")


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
    """Each word without its English ending. Every stem is a substring of the text.

    `singles` adds each character of an unspaced script, for a query that is only one.
    """
    for word in _WORD.finditer(folded_text):
        run = word["unspaced"]
        if not run:
            yield _ENDING.sub("", word[0])
            continue
        yield from (run[i : i + 2] for i in range(len(run) - 1))
        if singles or len(run) == 1:
            yield from run
