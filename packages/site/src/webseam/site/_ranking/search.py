"""One pass over a store: the best pages for a query, each with its best section."""

import heapq
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import NamedTuple

from .by_meaning import Meaning, with_meaning
from .by_words import Fit, Match, likely_pages, matches
from .corpus import Corpus
from .pieces import cut
from .query import Query, query_of
from .snippets import snippet
from .store import Page, Section, Site, Store

PAGES_BY_WORDS = 50
PAGES_BY_MEANING = 50
NEAREST_PAGES = 500  # Filters may rule out many.
PAGES_A_CALL = 100
# A section with less text than this beside its name is shown with what follows it.
MIN_TEXT_CHARACTERS = 12
SECTIONS_SHOWN = 4
# A long page is often the right one while its best section is not, so the first shows its rivals.
MAX_RIVALS = 3
MIN_RIVAL_SHARE = 0.7  # Of the best section's score.
RIVAL_BYTES = 200


class Asked(NamedTuple):
    text: str
    limit: int
    names: Collection[str]
    """Of the only sites to search, or none for all."""
    is_wanted: Callable[[Page], bool]


class Hit(NamedTuple):
    page: Page
    section: Section
    snippet: str
    match: Match
    rivals: list[Section]
    """The page's other sections that match nearly as well."""


class Found(NamedTuple):
    hits: list[Hit]
    sites: list[Site]
    """Those that were searched."""
    query: Query | None = None
    unembedded: int = 0
    """How many pages could not be compared by meaning."""
    fit: Fit = Fit.NONE
    """Of the page that fits best, though it be no hit."""
    largeness: float = 0


def search(store: Store, asked: Asked, meaning: Meaning | None = None) -> Found:
    corpus = Corpus(store, asked.names)
    sites = list(corpus.sites.values())
    if not corpus.pages:
        return Found([], sites)
    query = query_of(asked.text, corpus)
    likely = _wanted(store, likely_pages(query, corpus), asked)
    pages = dict(islice(likely, max(PAGES_BY_WORDS, 2 * asked.limit)))
    unembedded = 0
    if meaning:
        near = store.nearest(meaning.embedder, meaning.vector, corpus.sites, NEAREST_PAGES)
        pages.update(islice(_wanted(store, iter(near), asked), PAGES_BY_MEANING))
        unembedded = corpus.pages.total() - store.count_embedded(meaning.embedder, corpus.sites)
    found = matches(query, corpus, pages)
    if meaning:
        found = with_meaning(found, pages, query, store.vectors(meaning.embedder, pages), meaning)

    ranked: dict[str, int] = {}  # By address, as sites that overlap have a page twice.
    for number in sorted(found, key=lambda each: found[each].score, reverse=True):
        ranked.setdefault(pages[number].url, number)
    best = islice(ranked.values(), asked.limit)
    hits = [_hit(store, query, number, pages[number], found[number]) for number in best]
    fit = max((match.fit for match in found.values()), default=Fit.NONE)
    return Found(hits, sites, query, unembedded, fit, corpus.largeness)


def with_rivals(hit: Hit, query: Query) -> Hit:
    """The hit, with a line in its snippet for each of its rivals."""
    weights = _weights(query, hit.page)
    lines = [hit.snippet]
    for section in hit.rivals:
        label = f"Also at #{section.fragment}" if section.fragment else "Also"
        lines.append(f"{label}: {snippet(section, weights, hit.page.read_as, room=RIVAL_BYTES)}")
    return hit._replace(snippet="\n".join(lines))


def _wanted(store: Store, numbers: Iterator[int], asked: Asked) -> Iterator[tuple[int, Page]]:
    while batch := list(islice(numbers, PAGES_A_CALL)):
        pages = store.pages(batch)
        yield from ((each, pages[each]) for each in batch if asked.is_wanted(pages[each]))


def _hit(store: Store, query: Query, number: int, page: Page, match: Match) -> Hit:
    section = _with_text(store.sections(number, match.section, match.section + SECTIONS_SHOWN))
    usual_start = sum(map(len, islice(cut(section.body), match.piece)))
    # Whoever asks for an entry by its name wants its beginning.
    weights = {} if match.is_named else _weights(query, page)
    shown = snippet(section, weights, page.read_as, usual_start)
    is_settled = query.is_name or match.is_named
    rivals = () if is_settled else _rivals(store, number, match, section)
    return Hit(page, section, shown, match, list(islice(rivals, MAX_RIVALS)))


def _weights(query: Query, page: Page) -> dict[str, float]:
    return {
        term: sought.weight
        for sought in query.words + query.hints
        if (term := sought.forms.get(page.read_as))
    }


def _rivals(store: Store, page: int, match: Match, shown: Section) -> Iterator[Section]:
    scores = match.sections
    least = MIN_RIVAL_SHARE * scores.get(match.section, 0)
    for number in heapq.nlargest(2 * MAX_RIVALS, scores, key=scores.__getitem__):
        if number != match.section and scores[number] > least:
            [section] = store.sections(page, number, number + 1)
            has_text = len(section.body) - len(section.name) >= MIN_TEXT_CHARACTERS
            if has_text and section.body not in shown.body:
                yield section


def _with_text(sections: list[Section]) -> Section:
    """The first section. One that is little more than its name gets the text of the next."""
    first, *following = sections or [Section("", "", "", "")]
    body, names = first.body, len(first.name)
    for section in following:
        if len(body) - names >= MIN_TEXT_CHARACTERS:
            break
        body, names = f"{body} {section.body}", names + len(section.name)
    return first._replace(body=body)
