"""Text as FTS5 is to see it, and a person's query as terms that cannot be its syntax."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import attrs

MAX_QUERY_CHARACTERS = 1_000
MAX_TERMS = 32

# Thai, kana, Han and Hangul have no spaces to go by. Each character is indexed as a word,
# and a query asks for each pair. The gap is one that no page has, so it can be taken out again.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_GAP = "\u200b"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(f"{_LETTER}+")
# Words with only marks between them, as in `os.path.join`, `max_size` or `x86-64`.
_TERM = re.compile(rf"{_UNSPACED_RUN.pattern}|{_LETTER}+(?:(?:[-./:'’]{{1,2}}|_+){_LETTER}+)*")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_QUESTION_WORDS = re.compile(
    "a|about|an|and|are|as|at|be|by|can|could|did|do|does|for|from|get|has|have|how|i|if|in|into|is"
    "|it|its|me|my|of|on|or|our|please|should|so|tell|that|the|their|there|this|to|us|was|we"
    "|were|what|when|where|which|who|why|will|with|would|you|your"
)


def spaced(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: _GAP.join(["", *run[0], ""]), text)


def unspaced(text: str) -> str:
    return text.replace(_GAP, "")


def words(text: str) -> list[str]:
    """Those that the index would see, in lower case."""
    return _WORD.findall(_UNSPACED_RUN.sub(" ", text.lower())) + _pairs(text)


@attrs.frozen
class Query:
    """A phrase is in FTS5's syntax, and has only letters, digits and spaces between its quotes."""

    words: list[str]
    phrases: list[str]

    @classmethod
    def of(cls, text: str, is_indexed: Callable[[str], bool]) -> "Query":
        text = unicodedata.normalize("NFC", text[:MAX_QUERY_CHARACTERS])
        found = _TERM.findall(_POSSESSIVE.sub("", text.lower()))
        telling = [term for term in found if not _QUESTION_WORDS.fullmatch(term)] or found
        phrases = (each for term in telling[:MAX_TERMS] for each in _phrases(term, is_indexed))
        return cls(words(text), list(dict.fromkeys(phrases))[:MAX_TERMS])


def _phrases(term: str, is_indexed: Callable[[str], bool]) -> list[str]:
    """An identifier is sought whole. Its parts would drown it, so they only stand in for it.

    The exception is a dotted path, since a manual seldom writes one out where it defines it.
    """
    if _UNSPACED_RUN.match(term):
        return [_phrase(pair) for pair in _pairs(term)]
    parts = _WORD.findall(term)
    if len(parts) == 1 or ("." not in term and is_indexed(_phrase(parts))):
        return [_phrase(parts)]
    return [_phrase(parts), *(_phrase([part]) for part in parts)]


def _phrase(parts: Iterable[str]) -> str:
    return f'"{" ".join(parts)}"'


def _pairs(text: str) -> list[str]:
    runs = _UNSPACED_RUN.findall(text)
    return [run[i : i + 2] for run in runs for i in range(max(len(run) - 1, 1))]
