"""Ranking a page's units for a query, by BM25.

A unit counts the words of its headings, terms and table header as its own. Each of those is read
once, so the cost is in step with the page's size.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from webseam.text.markdown import without_addresses

from .units import Topic, Unit
from .words import folded, query_stems, stems

# Below this share of the best score, a unit has only the query's commonest words.
_SHARE_OF_BEST = 0.25
_USUAL_UNIT_CHARS = 1200
_ADDRESS = re.compile(r"\w[./]\w")
# What stems do not capture: `os.path.join`, `max_size`, `C++`, `@>`.
_LITERAL = re.compile(r"\w[\W_]+\w|\w[+#]|^\W\W")


def relevant_units(
    text: str, topics: Sequence[Topic], units: Sequence[Unit], query: str
) -> list[Unit]:
    """The units that match, best first."""
    counts = _counts(text, topics, units, _Query(query))
    holders = Counter(term for count in counts for term in count)
    rarity = {term: math.log(1 + (len(units) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}

    scored = []
    for unit, count in zip(units, counts, strict=True):
        # Units are of bounded size, so length is allowed to count for little.
        damping = 0.8 + 0.4 * (unit.end - unit.start) / _USUAL_UNIT_CHARS
        score = sum(rarity[term] * n / (n + damping) for term, n in count.items())
        if score:
            scored.append((score, unit))
    scored.sort(key=lambda pair: -pair[0])
    return [unit for score, unit in scored if score >= _SHARE_OF_BEST * scored[0][0]]


class _Query:
    def __init__(self, query: str) -> None:
        self._phrase = folded(query)
        self._stems = query_stems(self._phrase)
        words = (word.strip("`\"'“”,;?") for word in self._phrase.split())
        self._literals = set(filter(_LITERAL.search, words))
        if self._phrase and self._stems != {self._phrase}:
            self._literals.add(self._phrase)  # The very words in a row.
        self._is_address = bool(_ADDRESS.search(self._phrase))

    def count_in(self, markdown: str) -> Counter[str]:
        text = folded(without_addresses(markdown))
        count: Counter[str] = Counter()
        if any(stem in text for stem in self._stems):
            count.update(stem for stem in stems(text) if stem in self._stems)
        count.update(f'"{literal}"' for literal in self._literals if literal in text)
        if self._is_address and self._phrase in markdown.casefold():
            count[f'"{self._phrase}"'] = 1
        return count


def _counts(
    text: str, topics: Sequence[Topic], units: Sequence[Unit], query: _Query
) -> list[Counter[str]]:
    above: dict[Topic | None, frozenset[str]] = {None: frozenset()}
    for topic in topics:
        above[topic] = above[topic.parent].union(query.count_in(topic.title))
    in_header = cache(lambda header: frozenset(query.count_in(header)))

    counts = []
    for unit in units:
        count = query.count_in(text[unit.start : unit.end])
        count.update(above[unit.topic] | in_header(unit.header))
        counts.append(count)
    return counts
