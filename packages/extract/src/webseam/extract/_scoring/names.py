"""Split many class names and ids into words at once, and look the words up in a vocabulary."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import attrs
import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices, first_equal

Vocabulary = Mapping[bytes, int]

# A word that opens each name. It parts the names, and leaves none of them empty.
MARKER = b"\x01"
UNKNOWN_ROW, MARKER_ROW = 0, 1

_HUMP = re.compile(rb"[A-Z]*[^A-Z]*")
# Lowers letters, keeps the `<` that marks a tag, and turns all else into spaces.
_LETTERS_ONLY = bytes(
    ord(character.lower() if character.isalpha() or character in "\x01<" else " ")
    for character in map(chr, range(128))
) + bytes(range(128, 256))


def number(words: Iterable[bytes]) -> Vocabulary:
    """Give each word a row, after the two that are reserved."""
    return {word: row for row, word in enumerate([MARKER, *words], MARKER_ROW)}


@attrs.frozen(eq=False)
class Bags:
    """The words of many names, as rows of a vocabulary.

    Equal names share a bag: name `n` has bag `bag_of[n]`. Bag `b` is the `sizes[b]` entries of
    `rows` from `starts[b]` on.
    """

    rows: Indices
    starts: Indices
    sizes: Indices
    bag_of: Indices

    def union(self, masks: Indices) -> Indices:
        """For each name, the union of its words' bit masks, given one for each of `rows`."""
        return np.bitwise_or.reduceat(masks, self.starts)[self.bag_of]

    def score(self, weights: Floats) -> Floats:
        """For each table and each name: the sum of its weights, over the root of their number."""
        totals = np.add.reduceat(weights.take(self.rows, axis=1), self.starts, axis=1)
        return np.asarray(totals / np.sqrt(self.sizes)).take(self.bag_of, axis=1)


@attrs.frozen(eq=False)
class Names:
    """The words of each distinct name in one list, and which of those names each given one is."""

    words: list[bytes]
    bag_of: Indices

    @classmethod
    def split(cls, names: Sequence[str]) -> "Names":
        """Split names into words: `post-body` and `postBody2` both give `post` and `body`."""
        first = first_equal(names)
        distinct = (first == np.arange(len(names))).nonzero()[0]
        joined = "\0".join(["", *map(names.__getitem__, distinct.tolist())])
        marked = joined.encode(errors="replace").replace(MARKER, b" ").replace(b"\0", b" \x01 ")
        words = b" ".join(_HUMP.findall(marked)).translate(_LETTERS_ONLY).split()
        return cls(words, distinct.searchsorted(first))

    def look_up(self, vocabulary: Vocabulary) -> Bags:
        found = map(vocabulary.get, self.words, repeat(UNKNOWN_ROW))
        rows = np.fromiter(found, np.intp, len(self.words))
        starts = (rows == MARKER_ROW).nonzero()[0]
        sizes = np.concatenate((starts[1:], [len(rows)])) - starts
        return Bags(rows, starts, sizes, self.bag_of)
