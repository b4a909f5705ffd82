"""Sums over runs and groups of blocks, without a loop in Python."""

from collections.abc import Hashable, Sequence
from itertools import count

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.number | np.bool_]
Matrix = NDArray[np.float32]


def integers(values: list[int]) -> Indices:
    return np.fromiter(values, np.intp, len(values))


def running(values: Numbers) -> Floats:
    """Running totals from zero: entry `i` is the sum of the values before `i`."""
    totals = np.zeros(len(values) + 1)
    totals[1:] = values
    return np.add.accumulate(totals)


def near(flags: Flags, reach: int) -> Flags:
    """The blocks within `reach` of a flagged one."""
    totals, index = running(flags), np.arange(len(flags))
    return totals.take(index + reach + 1, mode="clip") > totals.take(index - reach, mode="clip")


def precedes(flags: Flags) -> Flags:
    """The blocks just before a flagged one."""
    shifted = np.zeros(len(flags), np.bool_)
    shifted[:-1] = flags[1:]
    return shifted


def first_of(flags: Flags, limit: int) -> Flags:
    """The first `limit` of the flagged blocks."""
    first = np.zeros(len(flags), np.bool_)
    first[flags.nonzero()[0][:limit]] = True
    return first


def first_equal(values: Sequence[Hashable]) -> Indices:
    """For each value, the index of the first that equals it. These serve as group numbers."""
    seen: dict[Hashable, int] = {}
    return np.fromiter(map(seen.setdefault, values, count()), np.intp, len(values))


def renumber(keys: Indices) -> Indices:
    """Small group numbers that are equal exactly where the keys are."""
    ordered = keys.copy()
    ordered.sort()
    return ordered.searchsorted(keys)


def pairs(first: Indices, second: Indices) -> Indices:
    """Group numbers that are equal exactly where both of the given ones are."""
    return renumber(first << 32 | second)


def by_group(groups: Indices, values: ArrayLike | None = None) -> Floats:
    """For each member, the sum of `values` over its group, or the group's size."""
    return np.asarray(np.bincount(groups, values)[groups], np.float64)
