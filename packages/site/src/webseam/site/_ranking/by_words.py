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

from webseam.text.matching import saturated

from .corpus import Corpus
from .entry import Tally, Uses, uses_at
from .query import Query, Sought
from .store import Key, Page
from .terms import link_to

MAX_POSTINGS = 30_000
USUAL_TITLE_LENGTH = 4
OTHER_SITE_WEIGHT = 0.5  # If the query names a site.
LINKS_WEIGHT = 0.1  # For the logarithm of how many pages link to one, which tells a chief page.

# Of a query's subject, by weight, that a section has.
GOOD_COVERAGE = 0.6
MIN_COVERAGE_OF_ONE_WORD = 0.15
# A page's support is its share of the highest possible score, and a little for words in company.
SUPPORT_OF_A_COMPANION = 0.09
MIN_SUPPORT_IF_LARGE = 0.53
# That is lowered by these powers of largeness, since a small corpus lacks many ordinary words.
WEAK_POWER, FAINT_POWER = 3, 7


class Fit(enum.IntEnum):
    """Whether a page is on a query's subject."""

    NONE = 0
    FAINT = 1
    """It mentions some of the words."""
    WEAK = 2
    """It dwells on them."""
    GOOD = 3
    """One section has most of them."""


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


class _Held(NamedTuple):
    """A word or hint that a page has."""

    sought: Sought
    uses: Uses
    worth: float
    """Of its uses in the whole page, below 1."""


def _held(query: Query, corpus: Corpus, page: Page, tally: Tally) -> Iterator[_Held]:
    for sought in query.words + query.hints:
        if (term := sought.forms.get(page.read_as)) and (uses := tally.of(term)):
            count = uses.in_page(page.length / corpus.page_length)
            yield _Held(sought, uses, saturated(count, 1))


def _match(query: Query, corpus: Corpus, page: Page, tally: Tally) -> tuple[Evidence, Match]:
    held, lengths = list(_held(query, corpus, page, tally)), tally.lengths
    whole = sum(each.sought.weight * each.worth for each in held)
    title = 0.0
    sections: defaultdict[int, float] = defaultdict(float)
    for sought, uses, _ in held:
        title += sought.weight * saturated(uses.title, lengths.title / USUAL_TITLE_LENGTH, 0.75)
        for number, count in uses.sections.items():
            length = lengths.sections[number] / corpus.section_length
            sections[number] += sought.weight * saturated(count, length)
    best = max(sections.values(), default=0)
    several = sum(score**4 for score in sections.values()) ** 0.25

    named = {
        number: weight
        for term, weight in sorted(query.names.items(), key=lambda each: each[1])
        if (of_name := tally.of(term))
        for number in of_name.sections
    }
    for number, weight in named.items():
        sections[number] += weight * (best or 1)
    evidence = Evidence(whole, best, several, title, max(named.values(), default=0))
    fit = Fit.GOOD if named else _fit(held, query, corpus)
    section = max(sorted(sections), key=sections.__getitem__, default=0)
    return evidence, Match(0, sections, bool(named), fit, section)


def _fit(held: list[_Held], query: Query, corpus: Corpus) -> Fit:
    """Some page of a large corpus mentions any word, so there a mention is no fit at all."""
    weight = sum(each.weight for each in query.subject) or 1
    shares: defaultdict[int, list[float]] = defaultdict(list)  # Of each section's words.
    support = 0.0
    for sought, uses, worth in held:
        if sought in query.words:
            share = sought.weight / weight if sought in query.subject else 0
            support += share * worth
            for number in uses.sections:
                shares[number].append(share)
    coverage = max(map(sum, shares.values()), default=0)
    if coverage >= GOOD_COVERAGE:
        return Fit.GOOD
    companions = max(map(len, shares.values()), default=1) - 1
    if not companions and coverage < MIN_COVERAGE_OF_ONE_WORD:
        return Fit.NONE
    support += SUPPORT_OF_A_COMPANION * companions
    weak, faint = (MIN_SUPPORT_IF_LARGE * corpus.largeness**n for n in (WEAK_POWER, FAINT_POWER))
    if support < faint:
        return Fit.NONE
    return Fit.FAINT if support < weak else Fit.WEAK
