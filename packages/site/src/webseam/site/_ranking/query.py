"""What a person typed, as the terms to seek in a corpus."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from webseam.text.matching import (
    CHARACTER_WEIGHT,
    is_name,
    language_of,
    looks_like_code,
    query_characters,
    query_terms,
    terms,
)
from webseam.text.words import UNSPACED_CHARACTER

from .corpus import Corpus
from .pointing import sites_named
from .spelling import respelling, respelt, unknown_words
from .terms import joints, name_ending, neighbours, whole_name

MAX_QUERY_CHARACTERS = 1_000
MAX_WORDS = 32

# Beside 1 for a word.
NEIGHBOURS_WEIGHT = 0.3  # For two words in a row that are no identifier.
ENDING_WEIGHT = 0.8  # For the last word of a heading, beside 1 for all of it.

_ARGUMENTS = re.compile(r"(?<=.)\(.*", re.DOTALL)
# These are mostly the asker's own, such as a file, a value or a variable.
_OWN = re.compile(
    r"""`[^`]*` | "[^"]*" | (?<!\w)'[^']*'(?!\w)
    | (?<![!-~]) [!-~]* [\d/\\] [!-~]*  # With a digit or a slash.
    | \b[a-zA-Z]\b""",
    re.VERBOSE,
)


class Sought(NamedTuple):
    forms: dict[str, str]
    """Its term in each language in which it counts."""
    weight: float


class Query(NamedTuple):
    text: str
    """As it was typed, less the name of a site."""
    words: list[Sought]
    subject: list[Sought]
    """The words that a page on the subject would have."""
    hints: list[Sought]
    """Terms that only set apart the pages that have the words."""
    names: dict[str, float]
    """The terms of a heading that is just what was typed, with their weights."""
    is_name: bool
    is_code: bool
    sites: set[int]
    """Those that it names."""
    spellings: dict[str, str]
    """For a word that no page has, the one that is sought."""
    unknown: list[str]
    """The other words that no page has."""


def query_of(typed: str, corpus: Corpus) -> Query:
    typed = unicodedata.normalize("NFC", typed[:MAX_QUERY_CHARACTERS])
    corpus.keys(term for language in corpus.languages for term in query_terms(typed, language))
    sites, asked = sites_named(typed, corpus)
    is_alone = len(asked.split()) == 1
    unknown = unknown_words(_without_own(asked, corpus), corpus)
    near = {word: respelling(word, corpus, is_alone=is_alone) for word in unknown}
    spellings = {word: other for word, other in near.items() if other}
    text = respelt(asked, spellings)

    def sought(text: str) -> list[Sought]:
        return [Sought(forms, corpus.rarity(forms.values())) for forms in _words(text, corpus)]

    headings = {_ARGUMENTS.sub("", each) for each in (typed, text)}
    names = dict.fromkeys(map(whole_name, headings), 1.0)
    names |= dict.fromkeys(map(name_ending, headings), ENDING_WEIGHT)
    return Query(
        text=asked,
        words=sought(text),
        subject=[_as_subject(each, corpus) for each in sought(_without_own(text, corpus))],
        hints=_hints(text, corpus),
        names={term: weight for term, weight in names.items() if term[1:]},
        is_name=is_name(text),
        is_code=is_alone and looks_like_code(text),
        sites=sites,
        spellings=spellings,
        unknown=[word for word in unknown if word not in spellings],
    )


def _without_own(text: str, corpus: Corpus) -> str:
    rest = _OWN.sub(" ", text)
    return rest if corpus.keeps_subject(text, rest) else text


def _as_subject(word: Sought, corpus: Corpus) -> Sought:
    """A pair of characters that no page has is as likely to span two words as to be one."""
    forms = word.forms.values()
    is_doubtful = UNSPACED_CHARACTER.search("".join(forms)) and not corpus.holders(forms)
    return word._replace(weight=word.weight / 2) if is_doubtful else word


def _hints(text: str, corpus: Corpus) -> list[Sought]:
    joined = in_a_row = _in_each(corpus, lambda language: joints(text, language))
    if is_name(text):
        in_a_row = _in_each(corpus, lambda language: neighbours(terms(text, language)))
    else:
        # `well-known` and `GNU/Linux` are no identifiers, and their words count already.
        code = " ".join(filter(looks_like_code, re.findall("[!-~]+", text)))
        joined = _in_each(corpus, lambda language: joints(code, language))
    lone = _in_each(corpus, lambda _: query_characters(text))
    hints = [(forms, 1.0) for forms in joined]
    hints += [(forms, NEIGHBOURS_WEIGHT) for forms in in_a_row if forms not in joined]
    hints += [(forms, CHARACTER_WEIGHT) for forms in lone]
    corpus.keys(term for forms, _ in hints for term in forms.values())
    return [
        Sought(forms, weight * corpus.rarity(forms.values()))
        for forms, weight in hints
        if corpus.holders(forms.values())
    ]


def _words(text: str, corpus: Corpus) -> list[dict[str, str]]:
    """The forms of each word that says what the query is about."""
    telling = {language: set(query_terms(text, language)) for language in corpus.languages}
    asked_in = language_of(text)
    words = []
    for forms in _in_each(corpus, lambda language: terms(text, language), limit=None):
        kept = {language: term for language, term in forms.items() if term in telling[language]}
        # `how` is rare on German pages, and says no more there.
        if kept and (asked_in in kept or asked_in not in telling):
            words.append(kept)
    return words[:MAX_WORDS]


def _in_each(
    corpus: Corpus, read: Callable[[str], list[str]], limit: int | None = MAX_WORDS
) -> list[dict[str, str]]:
    """The distinct terms that `read` gives, each with its form in every language of the corpus."""
    distinct = dict.fromkeys(zip(*map(read, corpus.languages), strict=True))
    return [dict(zip(corpus.languages, forms, strict=True)) for forms in distinct][:limit]
