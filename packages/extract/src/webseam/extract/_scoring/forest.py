"""Evaluate boosted trees for all of a page's blocks at once.

Walking trees is slow in numpy, so they are stored by feature instead (the QuickScorer method of
Lucchese and others). A tree's leaves are the bits of a mask, left to right. A split that sends a
block right rules out the leaves on its left, and the block ends in the first leaf left standing.
"""

import attrs
import numpy as np
from numpy.typing import NDArray

from webseam.extract._scoring.arrays import Floats, Indices, Matrix

MAX_LEAVES = 16
_BATCH = 512
_GROUP = 16  # The masks of so many blocks stay in the processor's cache.
_EXPONENT_SHIFT, _EXPONENT_BIAS = 23, 127  # Of a 32-bit float.


@attrs.frozen(kw_only=True, eq=False)
class Forest:
    """Boosted trees, as tables by feature.

    `thresholds[f]` are those of feature `f`, rising and padded with infinity. `masks[f, n]` holds
    each tree's leaves that a value above `n` of them leaves standing. `leaves[t]` are the values
    of tree `t`.
    """

    thresholds: Matrix
    masks: NDArray[np.uint16]
    leaves: Matrix

    def predict(self, features: Matrix) -> Floats:
        """The sum over the trees, for each column of `features`."""
        batches = range(0, features.shape[1], _BATCH)
        return np.concatenate([self._predict(features[:, at : at + _BATCH]) for at in batches])

    def _predict(self, features: Matrix) -> Floats:
        passed = count_passed(features, self.thresholds)
        count, bins, trees = self.masks.shape
        masks, rows = self.masks.reshape(-1, trees), passed + bins * np.arange(count)[:, None]
        groups = (rows[:, at : at + _GROUP] for at in range(0, rows.shape[1], _GROUP))
        standing = np.concatenate([np.bitwise_and.reduce(masks.take(g, axis=0)) for g in groups])
        # The exponent of the lowest bit, read as a float, is that bit's position.
        leaf = (standing & -standing).astype(np.float32).view(np.int32) >> _EXPONENT_SHIFT
        leaf += np.arange(len(self.leaves), dtype=np.int32) * MAX_LEAVES - _EXPONENT_BIAS
        return np.asarray(self.leaves.take(leaf).sum(axis=1), np.float64)


def count_passed(features: Matrix, thresholds: Matrix) -> Indices:
    """For each value, how many of its feature's thresholds it is above."""
    above = np.greater(features, thresholds.T[:, :, None], order="C")
    return np.asarray(above.view(np.uint8).sum(axis=0, dtype=np.uint8), np.intp)
