"""Evaluate boosted trees for all of a page's blocks at once.

Walking trees is slow in numpy, so they are stored by feature instead (the QuickScorer method of
Lucchese and others). A tree's leaves are the bits of a mask, left to right. A split that sends a
block right rules out the leaves on its left, and the block ends in the first leaf left standing.
"""

import attrs
import numpy as np
from numpy.typing import NDArray

from webseam.extract._words import Floats

MAX_LEAVES = 32
_BATCH = 1_024

Masks = NDArray[np.uint32]


@attrs.frozen(kw_only=True, eq=False)
class Forest:
    """Entry `i` of the first four arrays is one split. `leaves` has a row for each tree."""

    feature: NDArray[np.int16]
    threshold: Floats
    tree: NDArray[np.int16]
    survivors: Masks
    leaves: Floats
    _tables: list[tuple[int, Floats, Masks]] = attrs.field(init=False)

    @_tables.default
    def _tabulate(self) -> list[tuple[int, Floats, Masks]]:
        """For each feature, its thresholds, and every tree's mask after passing each."""
        tables = []
        for feature in sorted(set(self.feature.tolist())):
            splits = self.feature == feature
            thresholds, passed = np.unique(self.threshold[splits], return_inverse=True)
            masks = np.full((len(thresholds) + 1, len(self.leaves)), 0xFFFFFFFF, np.uint32)
            np.bitwise_and.at(masks, (passed + 1, self.tree[splits]), self.survivors[splits])
            tables.append((feature, thresholds, np.bitwise_and.accumulate(masks)))
        return tables

    def predict(self, features: Floats) -> Floats:
        """The sum over the trees, for each column of `features`."""
        batches = range(0, features.shape[1], _BATCH)
        return np.concatenate([self._predict(features[:, at : at + _BATCH]) for at in batches])

    def _predict(self, features: Floats) -> Floats:
        standing = np.full((features.shape[1], len(self.leaves)), 0xFFFFFFFF, np.uint32)
        for feature, thresholds, masks in self._tables:
            standing &= masks.take(thresholds.searchsorted(features[feature]), axis=0)
        # The exponent of the lowest bit, read as a float, is that bit's position.
        leaf = ((standing & -standing).astype(np.float32).view(np.int32) >> 23) - 127
        leaf += np.arange(len(self.leaves), dtype=np.int32) * MAX_LEAVES
        return np.asarray(self.leaves.take(leaf).sum(axis=1))
