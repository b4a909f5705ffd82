"""Scoring a page's units for a query, by BM25.

A unit counts the words of its headings, terms and table header as its own. Each of those is read
once, so the cost is in step with the page's size.
"""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from webseam.text.markdown import without_addresses
from webseam.text.matching import (
    CHARACTER_WEIGHT,
    characters,
    compounds,
    folded,
    is_name,
    near_spellings,
    query_characters,
    query_terms,
    rarity,
    saturated,
    terms,
)
from webseam.text.words import UNSPACED_CHARACTER, letters

from .units import Topic, Unit

_LENGTH_WEIGHT = 0.75
_CITATION_WEIGHT = 0.4
# On one page the subject's own words are common, so rarity says less than it does in a library.
_RARITY_POWER = 0.7
_NEAR_SPELLING_WEIGHT = 0.5
_MAX_RESPELT_TERMS = 8
_MAX_UNSPACED_NAME = 4
_MAX_RESPELT_CHARS = 64
_MIN_BURIED_CHARS = 4
_MIN_PART_CHARS = 3  # Of each word of a compound.
# An answer often stands beside the words that ask for it, and mostly after them.
_SHARE_FOR_NEIGHBOUR = 0.2
_HALVING_CHARS = 300

_ASKS = re.compile(r"^(?:how|what|when|where|which|who|why) |[?؟]$")
_BIBLIOGRAPHY = re.compile(r"(?i)[\d.\s]*(?:references|bibliography|works cited|参考文献)\W*")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ADDRESS = re.compile(r"\w[./]\w")
# What terms do not capture: `os.path.join`, `max_size`, `C++`, `@>`.
_LITERAL = re.compile(r"\w[\W_]+\w|\w[+#]|^\W\W")


class Relevance:
    """How well each of some texts matches a query. A text is a unit with its Markdown."""

    def __init__(self, texts: Sequence[tuple[Unit, str]], query: str, language: str) -> None:
        self._units = [unit for unit, _ in texts]
        self._query = _Query(query, language)
        bare = [without_addresses(markdown) for _, markdown in texts]
        read = [Counter(terms(text, language)) for text in bare]
        self._above = cache(self._terms_above)
        self._in_label = cache(self._terms_in_label)
        labels = {unit.topic.label for unit in self._units if unit.topic}
        known = set(terms(" ".join(labels), language)).union(*read)
        self.is_respelt = self._query.respell(known, [*labels, *bare])

        self._counts = [
            self._query.count_in(markdown, text, found)
            for (_, markdown), text, found in zip(texts, bare, read, strict=True)
        ]
        self.is_lookup = self._query.is_lookup(self._counts)
        self._citing = set() if self.is_lookup else _bibliographies(texts)
        for unit, count in zip(self._units, self._counts, strict=True):
            count.update(self._above(unit.topic) | self._in_label(unit.header))
        self._lengths = [found.total() for found in read]

    def scores(self) -> list[float]:
        """Each text's score, as a share of the best."""
        holders = Counter(term for count in self._counts for term in count)
        if holders.keys() <= self._query.characters:  # Any text has some character of any query.
            return [0] * len(self._units)
        weights = {
            term: self._query.weights[term] * rarity(n, len(self._units)) ** _RARITY_POWER
            for term, n in holders.items()
        }
        mean = max(sum(self._lengths) / len(self._lengths), 1)
        scores = []
        for unit, count, length in zip(self._units, self._counts, self._lengths, strict=True):
            relative = 1 if unit.header else length / mean  # Rows that match alike stay in order.
            uses = (weights[t] * saturated(n, relative, _LENGTH_WEIGHT) for t, n in count.items())
            scores.append(math.fsum(uses) * (_CITATION_WEIGHT if unit.topic in self._citing else 1))
        if self.is_lookup:  # Beside the very words, a text with only some of them is of little use.
            scores = list(map(operator.mul, scores, self.coverages()))
        best = max(scores)
        return [score / best for score in scores]

    def coverages(self) -> list[float]:
        """How much of the query each text has, from 0 to about 1."""
        return list(map(self._query.share_among, self._counts))

    def page_coverage(self) -> float:
        return self._query.share_among(set().union(*self._counts))

    def _terms_above(self, topic: Topic | None) -> frozenset[str]:
        found: frozenset[str] = frozenset()
        while topic:
            found |= self._in_label(topic.label)
            topic = topic.parent
        return found

    def _terms_in_label(self, label: str) -> frozenset[str]:
        text = without_addresses(label)
        return frozenset(
            self._query.count_in(label, text, Counter(terms(text, self._query.language)))
        )


def _bibliographies(texts: Sequence[tuple[Unit, str]]) -> set[Topic]:
    """The sections that cite works, whose titles are full of a paper's words and answer nothing.

    Years tell them from a manual's section on references.
    """
    return {
        unit.topic
        for unit, text in texts
        if unit.topic and _BIBLIOGRAPHY.fullmatch(unit.topic.title) and _YEAR.search(text)
    }


def with_context(units: Sequence[Unit], scores: Sequence[float]) -> list[float]:
    """The scores, with a share for the unit before each match and a fading one for all after it."""
    raised = list(scores)
    carried = 0.0
    for index in range(1, len(units)):
        before, unit = units[index - 1], units[index]
        if before.topic is not unit.topic or before.end > unit.start:
            carried = 0
            continue
        fading = 0.5 ** ((before.end - before.start) / _HALVING_CHARS)
        carried = max(scores[index - 1], carried * fading)
        raised[index] += _SHARE_FOR_NEIGHBOUR * carried
        raised[index - 1] += _SHARE_FOR_NEIGHBOUR * scores[index]
    return raised


def _variants_of(word: str, may_be_buried: bool) -> re.Pattern[str]:
    """A word however joined: `email` as `e-mail`, `dataset` as `data set`, `1250` as `1,250`.

    One that `may_be_buried` is also found inside a longer word, as a browser would find it.
    A number is never part of a longer one.
    """
    if re.search(r"\d\W\d", re.sub(r",(?=\d{3}(?!\d))", "", word)):  # `1.5` is not `15`.
        return re.compile(re.escape(word))
    bare = letters(word)[:_MAX_RESPELT_CHARS]
    pattern = _apart(_joined_by("-?", bare), bare, may_be_buried and len(bare) >= _MIN_BURIED_CHARS)
    if len(bare) >= 2 * _MIN_PART_CHARS:  # Only as whole words: `this table` has no `stable`.
        singular = bare.removesuffix("s") if bare.isalpha() else bare
        plural = "s?" if bare.isalpha() else ""
        pattern += "|" + _apart(_joined_by("[- ]?", singular) + plural, bare, is_buried=False)
    return re.compile(pattern)


def _joined_by(joint: str, bare: str) -> str:
    """A pattern for a word's characters, with `joint` between two letters."""
    pattern = bare[0]
    for before, character in pairwise(bare):
        digits = before.isdigit() + character.isdigit()
        pattern += (joint, "[- ]?", r"(?:,(?=\d{3}))?")[digits] + character
    return pattern


def _apart(pattern: str, bare: str, is_buried: bool) -> str:
    """A word's pattern where it is no part of a longer number, nor of a word unless `is_buried`."""
    letter = "(?!)" if is_buried else r"[^\W\d_]"
    first, last = (r"\d" if each.isdigit() else letter for each in (bare[0], bare[-1]))
    return f"(?<!{first}){pattern}(?!{last}|,\\d{{3}})"


class _Query:
    """What to count in a text. A literal is kept in quotes, apart from a term of its spelling."""

    def __init__(self, query: str, language: str) -> None:
        self.language = language
        self._phrase = folded(query).strip("`'") or folded(query)
        self._is_address = bool(_ADDRESS.search(self._phrase))
        self.terms = set(query_terms(query, language))
        words = (word.strip("`',;?") for word in self._phrase.split())
        self.literals = {f'"{word}"' for word in words if _LITERAL.search(word)}
        if self._phrase and self.terms != {self._phrase}:
            self.literals.add(f'"{self._phrase}"')  # The very words in a row.
        self._singles = set(characters("".join(self.terms)))
        self.characters = set(query_characters(query))
        self.weights = dict.fromkeys(self.terms | self.literals, 1.0)
        self.weights |= dict.fromkeys(self.characters, CHARACTER_WEIGHT)
        self._whole = sum(self.weights.values())
        self.weights |= dict.fromkeys(compounds(query, language), 1.0)
        self._variants: dict[str, re.Pattern[str]] = {}

    def share_among(self, found: Iterable[str]) -> float:
        return math.fsum(self.weights[each] for each in found) / (self._whole or 1)

    def respell(self, known: set[str], texts: Sequence[str]) -> bool:
        """Match the terms that are not `known` as the `texts` write them, or by near spellings.

        The answer tells whether near spellings were needed, and found.
        """
        missing = set(sorted(self.terms - known)[:_MAX_RESPELT_TERMS])
        words = self._phrase.split()
        for word in dict.fromkeys(words):
            own = self.terms.intersection(terms(word, self.language))
            if own & missing and letters(word) and not UNSPACED_CHARACTER.search(word):
                variant = _variants_of(word, may_be_buried=len(words) == 1)
                if any(variant.search(folded(text)) for text in texts):
                    self._variants |= dict.fromkeys(own, variant)
                missing -= own & self._variants.keys()
            elif len(self._variants) < _MAX_RESPELT_TERMS and self._has_two_parts(word, known):
                # A page may write it in both ways.
                self._variants |= dict.fromkeys(own, _variants_of(word, may_be_buried=False))
        near = {each for term in missing for each in near_spellings(term, known)}
        self.weights = dict.fromkeys(near, _NEAR_SPELLING_WEIGHT) | self.weights
        return bool(near)

    def _has_two_parts(self, word: str, known: set[str]) -> bool:
        """Whether a word is made of two that are `known`, as `dataset` may be."""
        word = word.strip(",.;?")
        if not (word.isascii() and word.isalpha()) or len(word) > _MAX_RESPELT_CHARS:
            return False
        cuts = range(_MIN_PART_CHARS, len(word) - _MIN_PART_CHARS + 1)
        splits = (query_terms(f"{word[:at]} {word[at:]}", self.language) for at in cuts)
        return any(len(parts) == 2 and known.issuperset(parts) for parts in splits)

    def count_in(self, markdown: str, text: str, found: Counter[str]) -> Counter[str]:
        """The uses in some Markdown, which is `text` without addresses and has these terms."""
        count = {term: found[term] for term in self.weights if term in found}
        count |= {each: text.count(each) for each in self._singles if each in text}
        if self.literals or self._variants:
            text = folded(text)
            count |= {each: 1 for each in self.literals if each[1:-1] in text}
            count = {term: 1 for term, each in self._variants.items() if each.search(text)} | count
        if self._is_address and self._phrase in markdown.casefold():
            count[f'"{self._phrase}"'] = 1
        return Counter(count)

    def is_lookup(self, counts: Sequence[Counter[str]]) -> bool:
        """Whether the query is one word, or words that a text has just as they are written."""
        is_there = any(self._phrase in each or f'"{self._phrase}"' in each for each in counts)
        if unspaced := len(UNSPACED_CHARACTER.findall(self._phrase)):
            return is_there and unspaced <= _MAX_UNSPACED_NAME and is_name(self._phrase)
        is_asked = bool(self.terms and _ASKS.search(self._phrase))
        return not is_asked and (is_there or " " not in self._phrase)
