"""`Finder`: the passages of one page, or of several, that answer a query."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import attrs

from webseam.web import WebError
from webseam.web._runtime.deadline import deadline

from .._meaning import ByWords, Candidate, Ranker
from .._page import Passage, WebPage
from .._workers import jobs
from .._workers.pool import Workers
from .outside import Outsides
from .pieces import Matches, Piece
from .selection import Selection

_MAX_QUERY_CHARS = 1000
_MIN_SIZE = 100
# Of an equal share of the budget: what each of several pages has before they compete for the rest.
_OWN_SHARE = 0.75

_OfPage = tuple[int, Piece]  # With the number of its page.


@attrs.frozen(kw_only=True)
class Found:
    """Passages that hold `shown` of a page's `count` matches. The next begin at `next_rank`.

    `is_whole` is false if the page's HTML could not be had, so only its main content was searched.
    """

    passages: tuple[Passage, ...]
    shown: int
    count: int
    next_rank: int | None
    is_whole: bool
    notice: str | None


@attrs.frozen
class Finder:
    workers: Workers
    ranker: Ranker
    outsides: Outsides
    seconds: float

    async def in_page(
        self, page: WebPage, query: str, size: int, links: bool, rank: int = 0
    ) -> Found:
        """The best passages in `size` characters, or those from a `rank` that a `Found` gave."""
        if len(query) > _MAX_QUERY_CHARS:
            message = f"find is over {_MAX_QUERY_CHARS:,} characters. Give a few words."
            raise WebError(message, "WEB_INVALID_ARGUMENTS")
        size = max(size, _MIN_SIZE)
        late = f"Searching the page took over {self.seconds:g} s ([tools] fetch_timeout)."
        async with deadline(self.seconds, WebError(late, "WEB_FETCH_TIMEOUT")):
            matches, is_whole = await self._matches_anywhere(page, query, size, links)
            ranked, notice = await self._ranked([matches], query)
        pieces = [piece for _, piece in ranked if piece.cost <= size]
        selection = _filled(page, pieces, size, matches.is_settled, may_skip=not matches.is_lookup)
        passed = set(selection.pieces)
        if 0 < rank < len(pieces):
            # The first answer to a question fills up with pieces of any rank.
            passed = {*pieces[:rank], *(() if matches.is_lookup else passed)}
            rest = [p for p in pieces if p not in passed and (p.is_match or matches.is_lookup)]
            selection = _filled(page, rest, size, matches.is_settled, may_skip=False)
            passed.update(selection.pieces)
        is_by_meaning = self.ranker.is_on and not matches.is_lookup and not notice
        caveat = None if is_by_meaning else matches.caveat
        later = (n for n, piece in enumerate(pieces) if piece.is_match and piece not in passed)
        return Found(
            passages=selection.passages(),
            shown=sum(piece.is_match for piece in selection.pieces),
            count=matches.count,
            next_rank=next(later, None),
            is_whole=is_whole or matches.is_settled,
            notice=" ".join(filter(None, (notice, caveat))) or None,
        )

    async def matches(self, page: WebPage, query: str, room: int) -> Matches:
        """What `in_pages` needs of a page's main content, with no piece longer than `room`."""
        return await self._matches(page, "", query, room, links=False)

    async def in_pages(
        self,
        pages: Sequence[tuple[WebPage, Matches]],
        query: str,
        *,
        size: int,
        most: int,
        seconds: float,
    ) -> tuple[list[tuple[Passage, ...]], str | None]:
        """Each page's passages, in `size` characters for all and `most` for one, and a notice.

        The models have `seconds` to rank them.
        """
        ranked, notice = await self._ranked([matches for _, matches in pages], query, seconds)
        ranked = [(n, piece) for n, piece in ranked if piece.is_named or not pages[n][1].is_settled]
        selections = [Selection(len(page.markdown)) for page, _ in pages]
        share = min(size // len(pages), most)
        for number, piece in ranked:
            selection = selections[number]
            selection.add(piece, int(_OWN_SHARE * share) if selection.pieces else share)
        for number, piece in ranked:
            selection = selections[number]
            room = size - sum(each.cost for each in selections)
            if piece not in selection.pieces:
                selection.add(piece, min(selection.cost + room, most))
        return [selection.passages() for selection in selections], notice

    async def _matches_anywhere(
        self, page: WebPage, query: str, room: int, links: bool
    ) -> tuple[Matches, bool]:
        """The matches in and outside the main content, and whether both could be searched."""
        from webseam.text.matching import is_name  # Its patterns would slow every start.

        if is_name(query) and self.outsides.needs_converting(page):
            matches = await self._matches(page, "", query, room, links)
            if matches.is_settled:
                return matches, True
        outside = await self.outsides.of(page)
        return await self._matches(page, outside or "", query, room, links), outside is not None

    async def _matches(
        self, page: WebPage, outside: str, query: str, room: int, links: bool
    ) -> Matches:
        options = {"query": query, "room": room, "links": links, "by_meaning": self.ranker.is_on}
        return await jobs.matches(self.workers, page, outside=outside, **options)

    async def _ranked(
        self, pages: Sequence[Matches], query: str, seconds: float | None = None
    ) -> tuple[list[_OfPage], str | None]:
        """The pieces worth showing with their pages' numbers, best first, and a notice.

        A score is a share of its own page's best, so it counts for as much of the query as that
        page has.
        """
        pool = [(n, piece) for n, matches in enumerate(pages) for piece in matches.pieces]
        named = [(n, piece) for n, piece in pool if piece.is_named]
        others = [(n, piece) for n, piece in pool if not piece.is_named]
        scores = [piece.score * pages[n].coverage for n, piece in others]
        order = sorted(filter(scores.__getitem__, range(len(others))), key=lambda n: -scores[n])
        notice = None
        if self.ranker.is_on and others and not all(matches.is_lookup for matches in pages):
            wordings = (piece.wording for _, piece in others)
            try:
                async with asyncio.timeout(seconds):
                    order = await self.ranker.order(query, [*map(Candidate, wordings, scores)])
            except TimeoutError:
                notice = ByWords("The pages left no time for the models.").notice
            except ByWords as why:
                notice = why.notice
        return named + _with_essentials([others[n] for n in order], others), notice


def _with_essentials(ranked: Sequence[_OfPage], every: Sequence[_OfPage]) -> list[_OfPage]:
    """The ranked pieces, with the essentials of each definition just after its best."""
    essentials = defaultdict(list)
    for number, piece in every:
        if piece.is_essential:
            essentials[number, piece.topic].append((number, piece))
    groups = ([(n, piece), *essentials.pop((n, piece.topic), ())] for n, piece in ranked)
    return list(dict.fromkeys(chain.from_iterable(groups)))


def _filled(
    page: WebPage, pieces: Sequence[Piece], size: int, is_settled: bool, *, may_skip: bool
) -> Selection:
    """The first pieces that fit. Unless it `may_skip` some, a next call can go on from its end."""
    selection = Selection(len(page.markdown))
    for piece in pieces:
        if is_settled and piece.is_named != pieces[0].is_named:
            break
        if not selection.add(piece, size) and not may_skip:
            break
    return selection
