"""What a person typed, as the terms to seek in a corpus."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from webseam.text.matching import is_name, language_of, near_spellings, query_terms, terms

from .corpus import Corpus
from .pointing import sites_named
from .terms import characters, joints, name_ending, neighbours, spelt_words, whole_name

MAX_QUERY_CHARACTERS = 1_000
MAX_WORDS = 32
MAX_RESPELT = 3
MAX_VOCABULARY = 8_000  # Of the words of one site that a misspelling is compared with.

# Beside 1 for a word.
HINT_WEIGHT = 0.3  # For two words in a row, and for a lone character of an unspaced script.
ENDING_WEIGHT = 0.8  # For the last word of a heading, beside 1 for all of it.

_ARGUMENTS = re.compile(r"(?<=.)\(.*", re.DOTALL)


class Sought(NamedTuple):
    forms: dict[str, str]
    """Its term in each language in which it counts."""
    weight: float


class Query(NamedTuple):
    text: str
    """As it was typed, less the name of a site."""
    words: list[Sought]
    hints: list[Sought]
    """Terms that only set apart the pages that have the words."""
    names: dict[str, float]
    """The terms of a heading that is just what was typed, with their weights."""
    is_name: bool
    sites: set[int]
    """Those that it names."""
    respelt: dict[str, str]


def query_of(typed: str, corpus: Corpus) -> Query:
    typed = unicodedata.normalize("NFC", typed[:MAX_QUERY_CHARACTERS])
    corpus.keys(term for language in corpus.languages for term in query_terms(typed, language))
    sites, subject = sites_named(typed, corpus)
    respelt = dict(_respellings(subject, corpus))
    text = subject
    for wrong, right in respelt.items():
        text = re.sub(rf"(?<![a-z]){wrong}(?![a-z])", right, text, flags=re.IGNORECASE)

    words = _words(text, corpus)
    joined = _in_each(corpus, lambda language: joints(text, language))
    nearby = _in_each(corpus, lambda language: neighbours(terms(text, language)))
    lone = _in_each(corpus, lambda _: characters("".join(query_terms(text, "en"))))
    hints = [(each, 1.0) for each in joined]
    hints += [(each, HINT_WEIGHT) for each in nearby + lone if each not in joined + words]
    spellings = {_ARGUMENTS.sub("", each) for each in (typed, text)}
    names = dict.fromkeys(map(whole_name, spellings), 1.0)
    names |= dict.fromkeys(map(name_ending, spellings), ENDING_WEIGHT)
    corpus.keys([*names, *(term for forms in words + joined + nearby + lone for term in forms.values())])

    return Query(
        text=subject,
        words=[Sought(forms, corpus.rarity(forms.values())) for forms in words],
        hints=[
            Sought(forms, weight * corpus.rarity(forms.values()))
            for forms, weight in hints
            if corpus.holders(forms.values())
        ],
        names={term: weight for term, weight in names.items() if term[1:]},
        is_name=is_name(text),
        sites=sites,
        respelt=respelt,
    )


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


def _respellings(text: str, corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Words that no page has, each with the near spelling that most pages have."""

    def holders(word: str) -> int:
        return corpus.holders(term for each in corpus.languages for term in terms(word, each))

    language = corpus.languages[0]
    telling = set(query_terms(text, language))
    words = (word for word in spelt_words(text) if telling.issuperset(terms(word, language)))
    unknown = [word for word in dict.fromkeys(words) if not holders(word)]
    for word in unknown[:MAX_RESPELT]:
        known = {each for site in corpus.sites for each in _alike(word, site, corpus)}
        if near := list(filter(holders, near_spellings(word, sorted(known)))):
            yield word, max(near, key=holders)


def _alike(word: str, site: int, corpus: Corpus) -> list[str]:
    """The words of a site that begin as this one does: the larger the site, the more nearly."""
    for length in (1, 2, 3):
        found = corpus.store.vocabulary(site, word[:length], MAX_VOCABULARY)
        if len(found) < MAX_VOCABULARY:
            break
    return found
