"""Boost trees with LightGBM, and tabulate them as the extractor evaluates them."""

from typing import Any

import lightgbm
import numpy as np

from packages.extract.training.sampling import thin
from webseam.extract._scoring.arrays import Floats, Matrix
from webseam.extract._scoring.forest import MAX_LEAVES, Forest

BINS = 24
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": MAX_LEAVES,
    "max_bin": BINS,
    "feature_fraction": 0.25,
    "bagging_fraction": 0.5,
    "bagging_freq": 1,
    "min_data_in_leaf": 60,
    "lambda_l2": 50,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "seed": 0,
    "num_threads": 1,
    "verbose": -1,
}
# A page's blocks or boxes: a row of features, a label and a weight for each.
Lesson = tuple[Matrix, Floats, Floats]

_ALL_LEAVES = (1 << MAX_LEAVES) - 1


def fit_forest(lessons: list[Lesson], size: int, rate: float) -> Forest:
    """Boost `size` trees, at a learning rate."""
    rows, labels, weights = map(np.concatenate, zip(*lessons, strict=True))
    drawn, weights = thin(weights / weights.mean())
    data = lightgbm.Dataset(rows[drawn], labels[drawn], weight=weights)
    booster = lightgbm.train(BOOSTING | {"learning_rate": rate}, data, size)
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    forest = _tabulate(trees, rows.shape[1])
    expected = booster.predict(rows[::100], raw_score=True, num_threads=1)
    np.testing.assert_allclose(forest.predict(rows[::100].T), expected, atol=1e-4)
    return forest


def _tabulate(trees: list[dict[str, Any]], width: int) -> Forest:
    # For each feature: a threshold, a tree, and the leaves that a value above it leaves standing.
    splits: list[list[tuple[np.float32, int, int]]] = [[] for _ in range(width)]
    leaves = np.zeros((len(trees), MAX_LEAVES), np.float32)

    def visit(node: dict[str, Any], tree: int, first: int) -> int:
        """Number the node's leaves from `first`, and return the number after the last."""
        if "leaf_value" in node:
            leaves[tree, first] = node["leaf_value"]
            return first + 1
        middle = visit(node["left_child"], tree, first)
        standing = _ALL_LEAVES ^ ((1 << middle) - (1 << first))
        splits[node["split_feature"]].append((_round_down(node["threshold"]), tree, standing))
        return visit(node["right_child"], tree, middle)

    for tree, root in enumerate(trees):
        visit(root, tree, 0)
    thresholds = np.full((width, BINS - 1), np.inf, np.float32)
    masks = np.full((width, BINS, len(trees)), _ALL_LEAVES, np.uint16)
    for feature, own in enumerate(splits):
        rising = sorted({threshold for threshold, _, _ in own})
        thresholds[feature, : len(rising)] = rising
        for threshold, tree, standing in own:
            masks[feature, rising.index(threshold) + 1 :, tree] &= standing
    return Forest(thresholds=thresholds, masks=masks, leaves=leaves)


def _round_down(threshold: float) -> np.float32:
    """The single-precision threshold that divides single-precision values the same way."""
    near = np.float32(threshold)
    return near if float(near) <= threshold else np.nextafter(near, np.float32(-np.inf))
