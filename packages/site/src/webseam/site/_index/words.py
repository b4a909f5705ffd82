"""Text as FTS5 is to see it, and a person's query as terms that cannot be its syntax."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import attrs

from webseam.text.words import INDIC, KHMER_AND_BURMESE, QUESTION_WORDS, UNSPACED, pairs

MAX_QUERY_CHARACTERS = 1_000
MAX_TERMS = 32

# In unspaced scripts each character is indexed as a word, and a query asks for each pair.
# The gap is one that no page has, so it can be taken out again.
_GAP = "\u200b"
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f{INDIC}])"
_WORD = re.compile(f"{_LETTER}+")
# Words with only marks between them, as in `os.path.join`, `max_size` or `x86-64`.
_TERM = re.compile(rf"{_UNSPACED_RUN.pattern}|{_LETTER}+(?:(?:[-./:'’]{{1,2}}|_+){_LETTER}+)*")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")


def spaced(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: _GAP.join(["", *run[0], ""]), text)


def unspaced(text: str) -> str:
    return text.replace(_GAP, "")


def words(text: str) -> list[str]:
    """The words that the index would see, in lower case."""
    in_pairs = [pair for run in _UNSPACED_RUN.findall(text) for pair in pairs(run)]
    return _WORD.findall(_UNSPACED_RUN.sub(" ", text.lower())) + in_pairs


@attrs.frozen
class Query:
    """What to seek. A phrase is in FTS5's syntax, with only letters and spaces in its quotes."""

    words: list[str]
    phrases: list[str]

    @classmethod
    def of(cls, text: str, is_indexed: Callable[[str], bool]) -> "Query":
        text = unicodedata.normalize("NFC", text[:MAX_QUERY_CHARACTERS])
        found = _TERM.findall(_POSSESSIVE.sub("", text.lower()))
        telling = [term for term in found if term not in QUESTION_WORDS] or found
        phrases = (each for term in telling[:MAX_TERMS] for each in _phrases(term, is_indexed))
        return cls(words(text), list(dict.fromkeys(phrases))[:MAX_TERMS])


def _phrases(term: str, is_indexed: Callable[[str], bool]) -> list[str]:
    """An identifier is sought whole. Its parts would drown it, so they only stand in for it.

    The exception is a dotted path, since a manual seldom writes one out where it defines it.
    """
    if _UNSPACED_RUN.match(term):
        # A stored page may also hold a run of Khmer or Burmese as one word.
        whole = re.findall(f"[{KHMER_AND_BURMESE}]+", term)
        return [*(_phrase([run]) for run in whole), *map(_phrase, pairs(term))]
    parts = _WORD.findall(term)
    if len(parts) == 1 or ("." not in term and is_indexed(_phrase(parts))):
        return [_phrase(parts)]
    return [_phrase(parts), *(_phrase([part]) for part in parts)]


def _phrase(parts: Iterable[str]) -> str:
    return f'"{" ".join(parts)}"'
