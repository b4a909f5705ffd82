"""A site's name in a question, as in `postgres kill a query`, points at that site."""

import re

from webseam.text.matching import terms
from webseam.text.words import UNSPACED

from .corpus import Corpus
from .store import Site

MIN_PAGES = 3
MIN_SHARE_OF_PAGES = 0.25
# `postgres` is short for `postgresql`, and `post` is not.
MIN_SHORT_FORM = 5
MIN_SHARE_OF_NAME = 0.6

_LETTER = rf"[^\W_{UNSPACED}]"
# No part of an identifier, such as `postgres_fdw` or `django.db`.
_LONE_WORD = re.compile(rf"(?<![-./_])(?<!{_LETTER}){_LETTER}++(?![-./]{_LETTER}|_)")
# Words of addresses and of first pages' titles that name nothing.
_OF_ANY_SITE = frozenset(
    """about all and api base blog book center centre com contents current dev developer doc docs
    documentation file for getting guide handbook help home html http https index introduction
    knowledge latest library main manual net official online org overview page reference site
    stable start started support table the tutorial user version web welcome wiki with www your
    """.split()  # noqa: SIM905
)


def sites_named(text: str, corpus: Corpus) -> tuple[set[int], str]:
    """The sites that the text names, and what there is to seek in them.

    Within a site its name tells nothing, so it is cut, unless it is all that was asked, or there
    are several, as in `django with postgres`.
    """
    named = {
        word: sites
        for word in set(_LONE_WORD.findall(text.lower()))
        if (sites := [site.id for site in corpus.sites.values() if _names(word, site, corpus)])
    }
    rest = _LONE_WORD.sub(lambda word: "" if word[0].lower() in named else word[0], text)
    may_cut = len(named) == 1 and corpus.keeps_subject(text, rest)
    subject = " ".join(rest.split()).strip(" :,") if may_cut else text
    return set().union(*named.values()), subject


def _names(word: str, site: Site, corpus: Corpus) -> bool:
    """Whether it is the site's name, or is in its address or title and typical of its pages."""
    if word in _OF_ANY_SITE or len(word) < 3 or word.isdigit():
        return False
    # With one site, only a short form needs telling: it is rare there, and would seem important.
    has_rivals = len(corpus.sites) > 1
    if word == site.name.lower() and has_rivals:
        return True
    labels = re.findall(f"{_LETTER}+", f"{site.name} {site.url} {site.title or ''}".lower())
    return any(
        _is_typical(label, site, corpus)
        for label in set(labels) - _OF_ANY_SITE
        if (has_rivals if label == word else _is_short_for(word, label))
    )


def _is_short_for(word: str, label: str) -> bool:
    is_long = len(word) >= max(MIN_SHORT_FORM, MIN_SHARE_OF_NAME * len(label))
    return is_long and label.startswith(word)


def _is_typical(label: str, site: Site, corpus: Corpus) -> bool:
    forms = [term for language in corpus.languages for term in terms(label, language)]
    if corpus.holders(forms, site.id) < MIN_PAGES:
        return False
    shares = {each: corpus.holders(forms, each) / pages for each, pages in corpus.pages.items()}
    # Two versions of one manual are both named, though one has the word a little more often.
    return shares.get(site.id, 0) >= max(MIN_SHARE_OF_PAGES, 0.8 * max(shares.values()))
