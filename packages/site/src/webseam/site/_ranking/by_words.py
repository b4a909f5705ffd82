"""Choose and score pages by their words.

The store's keys give each page a rough score, and the leading pages are then scored from their
tallies. So the cost stays nearly level as the index grows.

A score adds up evidence of several kinds, each as a share of the best found. Whole pages alone
miss an entry in a long reference; sections alone miss a page that is about a topic throughout.
"""

import enum
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from webseam.text.matching import rarity, saturated

from .corpus import Corpus
from .entry import Tally, uses_at
from .query import Query
from .store import Key, Page
from .terms import link_to

MAX_POSTINGS = 30_000
USUAL_TITLE_LENGTH = 4
OTHER_SITE_WEIGHT = 0.5  # If the query names a site.
LINKS_WEIGHT = 0.1  # For the logarithm of how many pages link to one, which tells a chief page.

# Of a query's subject, by weight, that a section has.
GOOD_COVERAGE = 0.6
MIN_COVERAGE = 0.15
MIN_COVERAGE_IF_LARGE = 0.37  # A small corpus lacks many ordinary words.
MIN_RARE_WORDS = 1.2  # A section has enough if it has more than one rare word's worth.


class Fit(enum.IntEnum):
    """How much of a query's subject one section has."""

    NONE = 0
    WEAK = 1
    GOOD = 2


class Evidence(NamedTuple):
    page: float
    """That the whole page is about the query."""
    section: float
    """That one section is."""
    sections: float
    """That some are."""
    title: float
    name: float
    """That a heading or term is just what was typed."""


FOR_A_NAME = Evidence(page=1, section=1.25, sections=0, title=0.4, name=1.5)
FOR_A_SENTENCE = Evidence(page=1, section=0, sections=0.7, title=0.1, name=0.5)


class Match(NamedTuple):
    score: float
    sections: dict[int, float]
    """The scores of those that match, by number."""
    is_named: bool
    fit: Fit
    section: int
    """The best one."""
    piece: int = 0
    """Which piece of that section is nearest in meaning."""
    cosine: float | None = None


def likely_pages(query: Query, corpus: Corpus) -> Iterator[int]:
    """The pages that match, roughly best first. Of many, those that match least are left out."""
    weights = {
        term: each.weight for each in query.words + query.hints for term in each.forms.values()
    }
    worths = {
        key: weights[key.term] * saturated(uses_at(key.level), 1) * site_weight(key.site, query)
        for key in corpus.keys(weights)
    }
    whole = sum(each.weight for each in query.words) * (0.5 if query.is_name else 0.2)
    worths |= {key: whole * query.names[key.term] for key in corpus.keys(query.names)}
    sizes = corpus.keys([*weights, *query.names])
    chosen: list[Key] = []
    room = MAX_POSTINGS
    for key in sorted(worths, key=worths.__getitem__, reverse=True):
        if sizes[key] <= room or not chosen:
            chosen.append(key)
            room -= sizes[key]
    scores: defaultdict[int, float] = defaultdict(float)
    for key, pages in corpus.store.postings(chosen, MAX_POSTINGS).items():
        worth = worths[key]
        for page in pages:
            scores[page] += worth
    return iter(sorted(sorted(scores), key=scores.__getitem__, reverse=True))


def matches(query: Query, corpus: Corpus, pages: Mapping[int, Page]) -> dict[int, Match]:
    """How well each page matches."""
    tallies = corpus.store.tallies(pages)
    found = {
        number: _match(query, corpus, page, Tally(tallies[number]))
        for number, page in pages.items()
    }
    columns = zip(*(evidence for evidence, _ in found.values()), strict=True)
    bests = [max(column) or 1 for column in columns]
    weights = FOR_A_NAME if query.is_name else FOR_A_SENTENCE
    corpus.keys(link_to(page.url) for page in pages.values())
    scored = {}
    for number, (evidence, match) in found.items():
        page = pages[number]
        score = sum(a * b / best for a, b, best in zip(evidence, weights, bests, strict=True))
        if score:
            score += LINKS_WEIGHT * math.log1p(corpus.holders([link_to(page.url)], page.site))
        scored[number] = match._replace(score=score * page.weight * site_weight(page.site, query))
    return scored


def site_weight(site: int, query: Query) -> float:
    return OTHER_SITE_WEIGHT if query.sites and site not in query.sites else 1


def _match(query: Query, corpus: Corpus, page: Page, tally: Tally) -> tuple[Evidence, Match]:
    lengths = tally.lengths
    whole = title = 0.0
    covered: defaultdict[int, float] = defaultdict(float)
    sections: defaultdict[int, float] = defaultdict(float)
    for sought in query.words + query.hints:
        term = sought.forms.get(page.read_as)
        if not (uses := term and tally.of(term)):
            continue
        of_subject = sought.weight if sought in query.subject else 0
        whole += sought.weight * saturated(uses.in_page(page.length / corpus.page_length), 1)
        title += sought.weight * saturated(uses.title, lengths.title / USUAL_TITLE_LENGTH, 0.75)
        for number, count in uses.sections.items():
            length = lengths.sections[number] / corpus.section_length
            sections[number] += sought.weight * saturated(count, length)
            covered[number] += of_subject
    best = max(sections.values(), default=0)
    several = sum(score**4 for score in sections.values()) ** 0.25

    named = {
        number: weight
        for term, weight in sorted(query.names.items(), key=lambda each: each[1])
        if (uses := tally.of(term))
        for number in uses.sections
    }
    for number, weight in named.items():
        sections[number] += weight * (best or 1)
    evidence = Evidence(whole, best, several, title, max(named.values(), default=0))
    fit = Fit.GOOD if named else _fit(max(covered.values(), default=0), query, corpus)
    section = max(sorted(sections), key=sections.__getitem__, default=0)
    return evidence, Match(0, sections, bool(named), fit, section)


def _fit(covered: float, query: Query, corpus: Corpus) -> Fit:
    coverage = covered / (sum(each.weight for each in query.subject) or 1)
    if coverage >= GOOD_COVERAGE:
        return Fit.GOOD
    least = max(MIN_COVERAGE, MIN_COVERAGE_IF_LARGE * corpus.largeness**2)
    is_enough = coverage >= least or covered >= MIN_RARE_WORDS * rarity(1, corpus.pages.total())
    return Fit.WEAK if is_enough else Fit.NONE
