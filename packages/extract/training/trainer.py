"""Fit a whole scorer.

Invariants:
- The trees learn from first scores as poor as those of an unseen site: each example is scored by
  a linear model that was fitted without its fold.
- The same pages and library versions give the same weights, bit for bit.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from packages.extract.training.examples import Example
from packages.extract.training.forest import fit_forest
from packages.extract.training.linear import design, fit_lexicon, fit_linear
from webseam.extract._scoring.arrays import Floats, Matrix
from webseam.extract._scoring.features import stack
from webseam.extract._scoring.linear import EncodedPage, Linear
from webseam.extract._scoring.scorer import Scorer, first_pass

# Articles have the cleanest labels.
ARTICLE_WEIGHT = 1.5
DISGUISE_WEIGHT = 0.5
# The trees learn from a somewhat wider range of first chances than they are asked about.
LEAST_TAUGHT, MOST_TAUGHT = 0.015, 0.97


def train(examples: list[Example]) -> Scorer:
    # Threads would share out each long sum by the number of cores, and round it differently.
    with threadpool_limits(1):
        return _train(examples)


def _train(examples: list[Example]) -> Scorer:
    plain = [example for example in examples if not example.is_disguised]
    lexicon = fit_lexicon(plain)
    pages = {example: lexicon.encode(example.survey, example.features) for example in examples}
    designs = [design(example, page, lexicon) for example, page in pages.items()]
    without = {
        fold: fit_linear([d for d in designs if d.example.sample.fold != fold])
        for fold in sorted({example.sample.fold for example in examples})
    }
    lessons = [_lesson(e, page, without[e.sample.fold]) for e, page in pages.items()]
    forest = fit_forest(*map(np.concatenate, zip(*lessons, strict=True)))
    return Scorer(lexicon, fit_linear(designs), forest)


def _lesson(example: Example, page: EncodedPage, linear: Linear) -> tuple[Matrix, Floats, Floats]:
    """The features, label and weight of each block that the trees learn from."""
    scores, features = first_pass(linear, page, example.features)
    weights = example.weights(0.9)
    if example.sample.kind == "article":
        weights *= ARTICLE_WEIGHT
    if example.is_disguised:
        weights *= DISGUISE_WEIGHT
    taught = (scores.chance > LEAST_TAUGHT) & (scores.chance < MOST_TAUGHT)
    return stack(features, len(weights)).T[taught], example.labels[taught], weights[taught]
