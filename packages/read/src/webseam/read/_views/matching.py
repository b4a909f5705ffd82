"""Choosing the pieces of a page that may answer a query, and scoring them."""

import heapq
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from webseam.text.matching import language_of

from .._finding.pieces import Matches, Piece
from .._page import WebPage
from .cutting import Cutter
from .names import named_entries
from .relevance import Relevance, with_context
from .units import Unit

# Below this share of the best score, a unit has only the query's commonest words.
_SHARE_OF_BEST = 0.25
_FAINT_COVERAGE = 0.3
_MAX_PIECES = 1000
_MAX_PIECES_BY_MEANING = 3000
_SHORT_DEFINITION_CHARS = 600
_OUTSIDE_UNIT_CHARS = 400
_OUTSIDE_BESIDE_CONTENT = 3


class _Scored(NamedTuple):
    unit: Unit
    score: float
    is_match: bool


class _Wanted(NamedTuple):
    has_wording: bool
    has_unmatched: bool
    short_definition: int


def matches_in(page: WebPage, outside: str, query: str, room: int, by_meaning: bool) -> Matches:
    """The pieces of a page, and of what lies `outside` its main content. Each fits in `room`.

    `by_meaning` adds those that have no word of a question, for the models to judge.
    """
    main = Cutter(page, room, longest=room * 3 // 4)
    rest = WebPage(url=page.url, status_code=page.status_code, markdown=outside)
    around = Cutter(rest, room, longest=min(room // 2, _OUTSIDE_UNIT_CHARS))
    language = language_of(page.markdown, page.language)
    relevance = Relevance(main.texts() + around.texts(), query, language)
    scores, coverages, edge = relevance.scores(), relevance.coverages(), len(main.units)

    named = named_entries(page, main.topics, main.units, query)
    entries = main.entries(named.entries[:_MAX_PIECES], may_cut=named.is_whole_query)
    is_lookup = named.is_plain or relevance.is_lookup
    inside = _beside(entries, _scored(main.units, scores[:edge], is_lookup))
    beyond = [] if named.is_plain else _outdoing(around.units, scores, coverages)

    wanted = _Wanted(
        has_wording=by_meaning,
        has_unmatched=by_meaning and not is_lookup,
        short_definition=room // 2 if is_lookup else _SHORT_DEFINITION_CHARS,
    )
    pieces = sorted([*entries, *_pieces(main, inside, wanted)], key=lambda piece: piece.start)
    pieces += [attrs.evolve(piece, is_outside=True) for piece in _pieces(around, beyond, wanted)]
    coverage = (max(coverages, default=0) + relevance.page_coverage()) / 2
    return Matches(
        pieces=tuple(pieces),
        count=len(entries) + sum(each.is_match for each in inside + beyond),
        coverage=1 if named.is_plain else coverage,
        is_lookup=is_lookup,
        is_settled=named.is_plain,
        caveat=_caveat(relevance) if any(scores) and not entries else None,
    )


def _caveat(relevance: Relevance) -> str | None:
    if relevance.is_lookup and relevance.is_respelt:
        return "The page lacks a word of the query, so its near spellings were matched."
    if relevance.page_coverage() < _FAINT_COVERAGE:
        return "The page lacks most of the query's words, so these passages may not answer it."
    return None


def _scored(units: Sequence[Unit], scores: Sequence[float], is_lookup: bool) -> list[_Scored]:
    """A lookup gets only its matches. A question also gets weaker ones, and their neighbours.

    Where a row is the best match, the rows around it are other records, and no context.
    """
    matching = [score >= _SHARE_OF_BEST for score in scores]
    table = units[scores.index(max(scores))].header if any(matching) else ""
    raised = scores if is_lookup else with_context(units, scores)
    scored = []
    for unit, score, is_match in zip(units, raised, matching, strict=True):
        must_match = is_lookup or (table and unit.header == table)
        scored.append(_Scored(unit, 0 if must_match and not is_match else score, is_match))
    return scored


def _beside(entries: Sequence[Piece], scored: Iterable[_Scored]) -> list[_Scored]:
    """Those units that are no part of the entries, which are in reading order."""

    def is_taken(unit: Unit) -> bool:
        begun = bisect_right(entries, unit.end - 1, key=lambda entry: entry.start)
        return begun > 0 and unit.start < entries[begun - 1].end

    return [each for each in scored if not is_taken(each.unit)]


def _outdoing(
    units: Sequence[Unit], scores: Sequence[float], coverages: Sequence[float]
) -> list[_Scored]:
    """The units outside that have all of the query, or more of it than any inside has.

    Menus have a word or two of any query, and must not crowd out the content. The figures of the
    units outside come last.
    """
    edge = len(scores) - len(units)
    inside = max(coverages[:edge], default=0)
    fit = [
        (coverage, _Scored(unit, score, True))
        for unit, score, coverage in zip(units, scores[edge:], coverages[edge:], strict=True)
        if score >= _SHARE_OF_BEST and (coverage > inside or coverage >= 1)
    ]
    fit.sort(key=lambda pair: (pair[0], pair[1].score), reverse=True)
    return [each for _, each in fit[: _OUTSIDE_BESIDE_CONTENT if inside else None]]


def _pieces(cutter: Cutter, scored: Sequence[_Scored], wanted: _Wanted) -> Iterator[Piece]:
    """The best units, and the essentials of their definitions: the opening, or all if short."""
    most = _MAX_PIECES_BY_MEANING if wanted.has_unmatched else _MAX_PIECES
    worthy = (each for each in scored if each.score or wanted.has_unmatched)
    best = {each.unit for each in heapq.nlargest(most, worthy, key=lambda each: each.score)}
    definitions = {unit.topic for unit in best if unit.topic and unit.topic.is_definition}
    for unit, score, is_match in sorted(scored, key=lambda each: each.unit.start):
        topic = unit.topic if unit.topic in definitions else None
        is_essential = topic is not None and (
            unit.start == topic.start or topic.end - topic.start <= wanted.short_definition
        )
        if is_essential or unit in best:
            piece = cutter.piece(unit, has_wording=wanted.has_wording)
            yield attrs.evolve(piece, score=score, is_match=is_match, is_essential=is_essential)
