"""The answer to a query: by words, then by meaning if the models are there, with its notes."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from .by_meaning import Meaning
from .by_words import Fit
from .pieces import passage
from .query import Query
from .search import Asked, Found, Hit, with_rivals
from .store import Site

if TYPE_CHECKING:
    from webseam.read._meaning import Ranker

RERANKED = 20
# The least cosine that shows a page to be on the subject: in any corpus, and in a large one.
MIN_COSINE = 0.24
MIN_COSINE_IF_LARGE = 0.37
MIN_COSINE_AGAINST_WORDS = 0.42  # In a large one, if words fit faintly at best.

_DOUBT = "No page fits well, so the index may have nothing on this."

Search = Callable[[Asked, Meaning | None], Awaitable[Found]]


class Answer(NamedTuple):
    hits: list[Hit]
    """There are none if nothing is on the subject."""
    sites: list[Site]
    """Those that were searched."""
    notes: list[str]


async def answer(asked: Asked, search: Search, ranker: Callable[[], "Ranker"]) -> Answer:
    """`ranker` is called only if it could help, since it is slow to import."""
    found = await search(asked, None)
    if not found.query:
        return Answer([], found.sites, [])
    hits = found.hits if found.fit > Fit.NONE else []
    notes = _on_words(found.query, found.fit) if hits else []
    remarks = [_DOUBT] if found.fit == Fit.FAINT else []
    if not _is_lookup(found.query, hits) and ranker().is_on:
        from webseam.read._meaning import ByWords

        try:
            hits, remarks = await _by_meaning(asked, found.query, search, ranker())
        except ByWords as why:
            remarks.append(why.notice)
    notes = (notes if hits else _on_unknown(found.query)) + remarks
    first = [with_rivals(hit, found.query) for hit in hits[:1]]
    return Answer(first + hits[1 : asked.limit], found.sites, notes)


def _on_words(query: Query, fit: Fit) -> list[str]:
    notes = [f'No page has "{a}", so "{b}" was sought.' for a, b in query.spellings.items()]
    return notes + (_on_unknown(query) if fit < Fit.GOOD else [])


def _on_unknown(query: Query) -> list[str]:
    return [f"""No page has "{'" or "'.join(query.unknown)}"."""] if query.unknown else []


def _is_lookup(query: Query, hits: list[Hit]) -> bool:
    """Whether the query is the name of an entry, or an identifier. The models do harm to those."""
    return bool(hits) and query.is_name and (hits[0].match.is_named or query.is_code)


async def _by_meaning(
    asked: Asked, query: Query, search: Search, ranker: "Ranker"
) -> tuple[list[Hit], list[str]]:
    from webseam.read._meaning import Candidate

    meaning = Meaning(ranker.embedder(), await ranker.embed_query(query.text))
    found = await search(asked._replace(limit=max(asked.limit, RERANKED)), meaning)
    notes = [f"Pages without vectors: {found.unembedded:,}. `webseam models` adds them."]
    notes = notes if found.unembedded else []
    first = [Candidate(passage(hit.section), hit.match.score) for hit in found.hits[:RERANKED]]
    views = await ranker.rerank(query.text, first)

    if not _is_on_subject(found) and not any(view.relevance > 0 for view in views):
        return [], notes
    return _reordered(found.hits, [view.score for view in views], query.sites), notes


def _reordered(hits: list[Hit], scores: list[float], named: set[int]) -> list[Hit]:
    """The first hits by their scores. A site that the query names keeps the places that it has."""
    reordered = list(hits)
    for is_named in (True, False):
        places = [at for at in range(len(scores)) if (hits[at].page.site in named) == is_named]
        best_first = sorted(places, key=scores.__getitem__, reverse=True)
        for place, taker in zip(places, best_first, strict=True):
            reordered[place] = hits[taker]
    return reordered


def _is_on_subject(found: Found) -> bool:
    cosines = [hit.match.cosine for hit in found.hits if hit.match.cosine is not None]
    if_large = MIN_COSINE_IF_LARGE if found.fit >= Fit.WEAK else MIN_COSINE_AGAINST_WORDS
    is_near = max(cosines, default=0) >= max(MIN_COSINE, if_large * found.largeness)
    # Only if every page has vectors can they gainsay words that fit weakly.
    return is_near or found.fit >= (Fit.FAINT if found.unembedded else Fit.GOOD)
