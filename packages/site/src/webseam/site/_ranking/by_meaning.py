"""Add what vectors say of the same pages to what their words say."""

from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

from .by_words import Match, site_weight
from .query import Query
from .store import Page, PageVectors, Vectors

# Beside 1 for words.
WEIGHT_IN_PAGE = 1.0
WEIGHT_IN_SECTION = 1.0


class Meaning(NamedTuple):
    """A query's vector, and the model that made it."""

    embedder: str
    vector: Vectors


def with_meaning(
    found: dict[int, Match],
    pages: Mapping[int, Page],
    query: Query,
    vectors: Mapping[int, PageVectors],
    meaning: Meaning,
) -> dict[int, Match]:
    """A page has the cosine of its best piece, or the usual one if it has no vectors."""
    from webseam.read._meaning import Ranker

    cosines = {
        number: (each.rows @ meaning.vector).tolist()
        for number, each in vectors.items()
        if each.sections
    }
    if not cosines:
        return found
    usual = median(map(max, cosines.values()))

    def cosine(number: int) -> float:
        above = max(cosines.get(number, [usual])) - usual
        return float(usual + above * pages[number].weight * site_weight(pages[number].site, query))

    by_words = [match.score for match in found.values()]
    scores = Ranker.fuse(by_words, list(map(cosine, found)), WEIGHT_IN_PAGE)
    fused = {}
    for (number, match), score in zip(found.items(), scores, strict=True):
        best_cosine = max(cosines[number]) if number in cosines else None
        fused[number] = match._replace(score=float(score), cosine=best_cosine)
        if number in cosines and not match.is_named:
            fused[number] = _by_piece(fused[number], vectors[number].sections, cosines[number])
    return fused


def _by_piece(match: Match, sections: list[int], cosines: list[float]) -> Match:
    """The match, with each section scored as its best piece. `sections` has each piece's."""
    from webseam.read._meaning import Ranker

    by_words = [match.sections.get(section, 0) for section in sections]
    scores = Ranker.fuse(by_words, cosines, WEIGHT_IN_SECTION)
    best = int(scores.argmax())
    return match._replace(
        sections=dict(sorted(zip(sections, scores.tolist(), strict=True))),  # The last one stays.
        section=sections[best],
        piece=best - sections.index(sections[best]),
    )
