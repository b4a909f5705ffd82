"""Adding up what words, vectors and the reranker each say of the same texts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Scores = Sequence[float] | NDArray[np.floating]

# The reranker alone does harm on an API's reference, so the earlier order keeps a say.
_EARLIER_WEIGHT = 0.5


def fused(by_words: Scores, by_meaning: Scores, weight: float) -> NDArray[np.float64]:
    """Each as a share of its best. Any two texts are a little alike, so the median comes off."""
    above_usual = np.asarray(by_meaning, float) - np.median(by_meaning)
    return _share_of_best(by_words) + weight * _share_of_best(above_usual)


def blended(
    reranked: Scores, earlier: Scores, weight: float = _EARLIER_WEIGHT
) -> NDArray[np.float64]:
    return _standardized(reranked) + weight * _standardized(earlier)


def _share_of_best(scores: Scores) -> NDArray[np.float64]:
    return np.asarray(np.divide(scores, max(np.max(scores), 1e-6)), float)


def _standardized(scores: Scores) -> NDArray[np.float64]:
    return np.asarray(np.subtract(scores, np.mean(scores)) / max(np.std(scores), 1e-6), float)
