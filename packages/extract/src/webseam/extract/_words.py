"""Split many short strings into words at once, and look the words up in a vocabulary."""

import re
from collections.abc import Iterable, Mapping
from itertools import repeat

import attrs
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Vocabulary = Mapping[bytes, int]

MARKER = b"\x01"

_CAMEL_CASE = re.compile(rb"[A-Z](?<=[a-z][A-Z])")


def _folding(digit: str, kept: str) -> bytes:
    """A translation of bytes that lowers letters, levels digits and blanks punctuation."""
    characters = [
        c.lower() if c.isalpha() or c in kept else digit if c.isdigit() else " "
        for c in map(chr, range(128))
    ]
    return "".join(characters).encode() + bytes(range(128, 256))


_NAMES = _folding(" ", "\x01<")
_PROSE = _folding("0", "\x01$%@?")


@attrs.frozen
class Bags:
    """Strings as rows of a vocabulary. String `i` has `sizes[i]` rows, from `starts[i]` on."""

    rows: Indices
    starts: Indices
    sizes: Indices

    def total(self, table: Floats) -> Floats:
        """For each string, the sum of its words' entries in `table`."""
        return np.add.reduceat(table.take(self.rows, axis=0), self.starts)

    def score(self, table: Floats) -> Floats:
        """The same, damped so that a long string does not outweigh a telling one."""
        return np.asarray(self.total(table).T / np.sqrt(self.sizes))


@attrs.frozen
class Words:
    """The words of several strings in one list, where each string opens with `MARKER`."""

    words: list[bytes]

    @classmethod
    def of_names(cls, strings: Iterable[str]) -> "Words":
        """Split identifiers such as `post-body` and `shareBar2`."""
        return cls(_CAMEL_CASE.sub(rb" \g<0>", _join(strings)).translate(_NAMES).split())

    @classmethod
    def of_prose(cls, strings: Iterable[str]) -> "Words":
        return cls(_join(strings).translate(_PROSE).split())

    def look_up(self, vocabulary: Vocabulary) -> Bags:
        rows = np.fromiter(map(vocabulary.get, self.words, repeat(0)), np.intp, len(self.words))
        starts = np.flatnonzero(rows == 1)
        return Bags(rows, starts, np.append(starts[1:], len(rows)) - starts)


def number(words: Iterable[bytes]) -> Vocabulary:
    """Give each word a row. Row 0 is for unknown words and row 1 for the marker."""
    return {word: row for row, word in enumerate([MARKER, *words], 1)}


def _join(strings: Iterable[str]) -> bytes:
    return "\0".join(["", *strings]).replace("\x01", " ").replace("\0", " \x01 ").encode()
