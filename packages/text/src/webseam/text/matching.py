"""Word matching, by which both a page and a site are searched.

A term is a word's stem without case or accents, or a pair of characters in a script that has no
spaces. It holds only letters, digits and their marks. A text and a query match where they have
the same term, so both must be read in the same language.
"""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import Stemmer

from .languages import (
    CHINESE_QUESTION_WORDS,
    LATIN_STEMMERS,
    SCRIPT_STEMMERS,
    STOP_WORDS,
    STOP_WORDS_OF_OTHER_SCRIPTS,
)
from .words import CJK, INDIC, UNSPACED, UNSPACED_CHARACTER, pairs

CHARACTER_WEIGHT = 0.3
"""Of one of `query_characters`, beside 1 for a term."""

_SAMPLE_CHARS = 20_000
_MAX_WORD_CHARS = 64
_MAX_WORDS_IN_NAME = 3
_MIN_MISSPELT_CHARS = 4
_NEAR_SPELLINGS = 3
_NEARNESS = 0.8
_SATURATION = 1.2  # BM25's k1.

# This is slow to compile, so that waits for the first text which is not ASCII.
_WORD = rf"[{UNSPACED}]+|[{INDIC}]+|[^\W_{UNSPACED}{INDIC}]+"
_ASCII_WORD = re.compile("[a-z0-9]+")
# Accents, and the vowel points that Hebrew and Arabic mostly leave unwritten.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]")
_CODE = re.compile(r"\w(?:[._#]|::)\w|^--?\w|^[^\w\s]+$|[a-z][A-Z]|\w\(\)", re.ASCII)


def language_of(text: str, declared: str | None = None) -> str:
    """The language in which to read the Latin words of a text, as a code such as `de`.

    Files declare none, and templates declare English for anything, so the text has its say.
    """
    code = re.split("[-_]", (declared or "").lower())[0]
    if code != "en" and code in LATIN_STEMMERS:
        return code
    words = Counter(_words(text[:_SAMPLE_CHARS]))
    votes = {each: sum(words[word] for word in STOP_WORDS[each]) for each in STOP_WORDS}
    votes["en"] = 2 * votes["en"] + 2
    return max(votes, key=votes.__getitem__)


def terms(text: str, language: str) -> list[str]:
    """Every term of a text, in order. `language` is one that `language_of` gave."""
    found = []
    for word in _words(text):
        if word.isascii() or not UNSPACED_CHARACTER.match(word):
            found.append(_stem(word[:_MAX_WORD_CHARS], language))
        else:
            found += pairs(word)
    return found


def query_terms(query: str, language: str) -> list[str]:
    """The terms that say what a query is about, each once. One that is all frame keeps them all."""
    words = _words(re.sub(CHINESE_QUESTION_WORDS, " ", query))
    subject = " ".join(word for word in words if not _is_stop_word(word, language))
    return list(dict.fromkeys(terms(subject, language) or terms(query, language)))


def compounds(query: str, language: str) -> list[str]:
    """The terms of each two words in a row if written as one: `web site`, `log in`."""
    joined = (a + b for a, b in pairwise(_words(query)) if not _is_stop_word(a, language))
    return [_stem(word, language) for word in joined if word.isascii() and word.isalpha()]


def characters(text: str) -> list[str]:
    """The characters that may each be a word, as Chinese ones may and Thai letters may not."""
    return [] if text.isascii() else re.findall(f"[{CJK}]", text)


def query_characters(query: str) -> list[str]:
    """The `characters` of a query's terms that are no terms themselves. They match paraphrases."""
    whole = query_terms(query, "en")
    return [each for each in dict.fromkeys(characters("".join(whole))) if each not in whole]


def is_name(query: str) -> bool:
    """Whether a query names a thing, as `os.path.join` and `window functions` do, or asks of it."""
    if re.fullmatch(r"\s*[\w.:]+\(.*\)\s*", query):
        return True
    words = query.casefold().split()
    unspaced = sum(len(word) for word in _words(query) if UNSPACED_CHARACTER.match(word))
    if len(words) + unspaced // 2 > _MAX_WORDS_IN_NAME or re.search(CHINESE_QUESTION_WORDS, query):
        return False
    is_asked = query.rstrip().endswith(("?", "？", "؟")) or _is_stop_word("".join(words[:1]), "en")
    return len(words) < 2 or not is_asked


def looks_like_code(word: str) -> bool:
    """Whether a word is written as only a name in a program is: `max_size`, `--all`, `@>`."""
    return bool(_CODE.search(word)) and word.isascii()


def near_spellings(term: str, known: Iterable[str]) -> list[str]:
    """The `known` terms that may be meant by one that is not among them, likeliest first.

    They begin with the same letter, and either differ by a slip or complete it.
    """
    if len(term) < _MIN_MISSPELT_CHARS or not term.isalpha():
        return []
    alike = [each for each in known if each[:1] == term[0]]
    slips = difflib.get_close_matches(term, alike, _NEAR_SPELLINGS, _NEARNESS)
    completions = sorted((each for each in alike if each.startswith(term)), key=len)
    return list(dict.fromkeys(completions + slips))[:_NEAR_SPELLINGS]


def rarity(holders: int, texts: int) -> float:
    """BM25's weight for a term that `holders` of all the `texts` have."""
    return math.log(1 + (texts - holders + 0.5) / (holders + 0.5))


def saturated(count: float, relative_length: float, length_weight: float = 0.4) -> float:
    """BM25's worth, below 1, of `count` uses of a term. A text of mean length has the length 1."""
    return count / (count + _SATURATION * (1 - length_weight + length_weight * relative_length))


def folded(text: str) -> str:
    """The text without case, accents, Markdown's escapes, and differences of quotes and spaces."""
    bare = _unaccented(text).replace("\\", "").casefold()
    return " ".join(re.sub('[‘’“”"]', "'", bare).split())


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    # Composed letters keep their accents, which the stemmers go by.
    return re.findall(_WORD, _ACCENT.sub("", unicodedata.normalize("NFKC", text).casefold()))


def _is_stop_word(word: str, language: str) -> bool:
    return word in STOP_WORDS.get(language, ()) or word in STOP_WORDS_OF_OTHER_SCRIPTS


@lru_cache(maxsize=1 << 16)
def _stem(word: str, language: str) -> str:
    script = unicodedata.name(word[0], "").partition(" ")[0]
    # A stemmer is cheap to make, and must not be shared between threads.
    stemmer = Stemmer.Stemmer(SCRIPT_STEMMERS.get(script) or LATIN_STEMMERS[language], 0)
    return _unaccented(stemmer.stemWord(word) or word).replace("ı", "i")


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
