"""Turn a page's true text into a label for each of its blocks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from packages.extract.training.wcxb import words
from webseam.extract._scoring.arrays import Floats

SHORTEST_MATCH = 3
MAX_PLACES = 30


def label(texts: list[str], truth: str) -> Floats:
    """For each text, the share of its words that the truth takes from it.

    The longest common passages are matched first, and each true word is used once. So a teaser
    that repeats a sentence of the article earns nothing.
    """
    blocks = [words(text) for text in texts]
    lines = [words(line) for line in truth.splitlines()]
    page, wanted = ([word for part in parts for word in part] for parts in (blocks, lines))
    matched, used = np.zeros(len(page), bool), np.zeros(len(wanted), bool)
    for length, here, there in _passages(page, wanted):
        free = ~matched[here : here + length] & ~used[there : there + length]
        if free.sum() >= SHORTEST_MATCH:
            matched[here : here + length] |= free
            used[there : there + length] |= free
    shares = np.array([matched[a:b].mean() if b > a else 0.0 for a, b in _ranges(blocks)])
    left = [line for line, (a, b) in zip(lines, _ranges(lines), strict=True) if not used[a:b].any()]
    _match_short_lines(blocks, left, shares)
    return shares


def _ranges(parts: list[list[str]]) -> Iterator[tuple[int, int]]:
    return pairwise(np.cumsum([0, *map(len, parts)]))


def _passages(page: list[str], wanted: list[str]) -> list[tuple[int, int, int]]:
    """Every maximal common passage as (length, start in page, start in wanted), longest first."""
    places = defaultdict(list)
    for there in range(len(wanted) - SHORTEST_MATCH + 1):
        places[tuple(wanted[there : there + SHORTEST_MATCH])].append(there)
    found = []
    for here in range(len(page)):
        for there in places.get(tuple(page[here : here + SHORTEST_MATCH]), ())[:MAX_PLACES]:
            if here and there and page[here - 1] == wanted[there - 1]:
                continue
            length, room = SHORTEST_MATCH, min(len(page) - here, len(wanted) - there)
            while length < room and page[here + length] == wanted[there + length]:
                length += 1
            found.append((length, here, there))
    return sorted(found, key=lambda passage: -passage[0])


def _match_short_lines(blocks: list[list[str]], lines: list[list[str]], shares: Floats) -> None:
    """Give each line too short for a passage to the equal block nearest to matched text."""
    anchors = np.flatnonzero(shares > 0.5)
    candidates = defaultdict(list)
    for index, block in enumerate(blocks):
        if 0 < len(block) < SHORTEST_MATCH and not shares[index] and len(anchors):
            candidates[tuple(block)].append((np.abs(anchors - index).min(), index))
    for line in lines:
        if equal := candidates.get(tuple(line)):
            equal.remove(nearest := min(equal))
            shares[nearest[1]] = 1.0
