"""The answer to a query: by words, then by meaning if the models are there, with its notes."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from .by_meaning import Meaning
from .pieces import passage
from .search import Asked, Found, Hit
from .store import Site

if TYPE_CHECKING:
    from webseam.read._meaning import Ranker

RERANKED = 20
MIN_COVERAGE = 0.0
MIN_RELEVANCE = -99

Search = Callable[[Asked, Meaning | None], Awaitable[Found]]


class Answer(NamedTuple):
    hits: list[Hit]
    """None, if nothing is on the subject."""
    sites: list[Site]
    """Those that were searched."""
    notes: list[str]


async def answer(asked: Asked, search: Search, ranker: Callable[[], "Ranker"]) -> Answer:
    """`ranker` is called only if it could help, since it is slow to import."""
    found = await search(asked, None)
    hits = found.hits if _words_fit(found) else []
    notes: list[str] = []
    if found.query and not _is_lookup(found) and ranker().is_on:
        from webseam.read._meaning import ByWords

        try:
            hits, notes = await _by_meaning(asked, found.query.text, search, ranker())
        except ByWords as why:
            notes = [why.notice]
    if hits and found.query:
        notes[:0] = [
            f'No page has "{a}", so "{b}" was sought.' for a, b in found.query.respelt.items()
        ]
    return Answer(hits[: asked.limit], found.sites, notes)


def _words_fit(found: Found) -> bool:
    return any(hit.match.is_named or hit.match.coverage >= MIN_COVERAGE for hit in found.hits)


def _is_lookup(found: Found) -> bool:
    """Whether the query is the name of an entry. The models do harm to those."""
    return bool(found.query and found.query.is_name and found.hits and found.hits[0].match.is_named)


async def _by_meaning(
    asked: Asked, text: str, search: Search, ranker: "Ranker"
) -> tuple[list[Hit], list[str]]:
    from webseam.read._meaning import Candidate

    meaning = Meaning(ranker.embedder(), await ranker.embed_query(text))
    found = await search(asked._replace(limit=max(asked.limit, RERANKED)), meaning)
    candidates = [Candidate(passage(hit.section), hit.match.score) for hit in found.hits[:RERANKED]]
    views = await ranker.rerank(text, candidates)
    order = sorted(range(len(views)), key=lambda place: views[place].score, reverse=True)
    hits = [found.hits[place] for place in order] + found.hits[len(views) :]
    notes = []
    if found.unembedded:
        notes.append(f"{found.unembedded:,} pages lack vectors, which `webseam models` adds.")
    return hits, notes
