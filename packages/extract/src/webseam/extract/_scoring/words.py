"""Split many short strings into words at once, and look the words up in a vocabulary."""

import re
from collections.abc import Hashable, Iterable, Mapping
from itertools import repeat
from typing import TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Vocabulary = Mapping[bytes, int]

_Value = TypeVar("_Value", bound=Hashable)

MARKER = b"\x01"

_HUMP = re.compile(rb"[A-Z]*[^A-Z]*")


def _folding(digit: str, kept: str) -> bytes:
    """A translation of bytes that lowers letters, levels digits and blanks punctuation."""
    characters = [
        c.lower() if c.isalpha() or c in kept else digit if c.isdigit() else " "
        for c in map(chr, range(128))
    ]
    return "".join(characters).encode() + bytes(range(128, 256))


_NAMES = _folding(" ", "\x01<")
_PROSE = _folding("0", "\x01$%@?")


@attrs.frozen(eq=False)
class Bags:
    """Strings as rows of a vocabulary. Distinct string `i` has `sizes[i]` rows from `starts[i]`."""

    rows: Indices
    starts: Indices
    sizes: Indices
    distinct: Indices

    def union(self, masks: Indices) -> Indices:
        """For each string, the union of its words' bit masks."""
        return np.bitwise_or.reduceat(masks[self.rows], self.starts)[self.distinct]

    def score(self, weights: Floats) -> Floats:
        """For each string, its words' weights, summed so that length does not outweigh sense."""
        totals = np.add.reduceat(weights[self.rows], self.starts)
        return np.asarray(totals / np.sqrt(self.sizes))[self.distinct]


@attrs.frozen(eq=False)
class Words:
    """The words of the distinct strings in one list, where each string opens with `MARKER`.

    `distinct` tells which of those each original string is.
    """

    words: list[bytes]
    distinct: Indices

    @classmethod
    def of_names(cls, strings: Iterable[str]) -> "Words":
        """Split identifiers such as `post-body` and `shareBar2`."""
        joined, numbers = _join(strings)
        return cls(b" ".join(_HUMP.findall(joined)).translate(_NAMES).split(), numbers)

    @classmethod
    def of_prose(cls, strings: Iterable[str]) -> "Words":
        joined, numbers = _join(strings)
        return cls(joined.translate(_PROSE).split(), numbers)

    def look_up(self, vocabulary: Vocabulary) -> Bags:
        rows = np.fromiter(map(vocabulary.get, self.words, repeat(0)), np.intp, len(self.words))
        starts = (rows == 1).nonzero()[0]
        return Bags(rows, starts, np.concatenate((starts[1:], [len(rows)])) - starts, self.distinct)


def number(words: Iterable[bytes]) -> Vocabulary:
    """Give each word a row. Row 0 is for unknown words and row 1 for the marker."""
    return {word: row for row, word in enumerate([MARKER, *words], 1)}


def distinct(values: Iterable[_Value]) -> tuple[list[_Value], Indices]:
    """The distinct values in order, and which of them each value is."""
    seen: dict[_Value, int] = {}
    numbers = np.array([seen.setdefault(value, len(seen)) for value in values])
    return list(seen), numbers


def _join(strings: Iterable[str]) -> tuple[bytes, Indices]:
    unique, numbers = distinct(strings)
    joined = "\0".join(["", *unique]).encode(errors="replace")
    return joined.replace(MARKER, b" ").replace(b"\0", b" \x01 "), numbers
