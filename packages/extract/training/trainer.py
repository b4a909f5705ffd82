"""Fit a whole scorer.

Invariants:
- Each stage learns from scores as poor as those of an unseen site: an example is scored by earlier
  stages that were fitted without its fold.
- The same pages and library versions give the same weights, bit for bit.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from packages.extract.training.examples import Example
from packages.extract.training.forest import Lesson, fit_forest
from packages.extract.training.linear import design, fit_lexicon, fit_linear
from webseam.extract._scoring.features import Features, stack
from webseam.extract._scoring.forest import Forest
from webseam.extract._scoring.scorer import FirstPass, Scorer, first_pass, is_doubtful, second_pass

# The trees learn from a somewhat wider range of first chances than they are asked about.
LEAST_TAUGHT, MOST_TAUGHT = 0.015, 0.97
BOX_TREES, BOX_RATE = 64, 0.15
BLOCK_TREES, BLOCK_RATE = 160, 0.09

Item = TypeVar("Item")
Model = TypeVar("Model")


def train(examples: list[Example]) -> Scorer:
    # Threads would share out each long sum by the number of cores, and round it differently.
    with threadpool_limits(1):
        return _train(examples)


def _train(examples: list[Example]) -> Scorer:
    lexicon = fit_lexicon([example for example in examples if not example.is_variant])
    pages = {e: lexicon.encode(e.survey, e.features) for e in examples}
    designs = {e: design(e, page, lexicon) for e, page in pages.items()}
    linears = _without_each_fold(fit_linear, designs)
    firsts = {e: first_pass(linears[e.sample.fold], page, e.features) for e, page in pages.items()}
    box_lessons = {e: _box_lesson(e, first) for e, first in firsts.items()}
    box_forests = _without_each_fold(_fit_box_forest, box_lessons)
    lessons = [_lesson(e, second_pass(box_forests[e.sample.fold], f)) for e, f in firsts.items()]
    return Scorer(
        lexicon,
        fit_linear(list(designs.values())),
        _fit_box_forest(list(box_lessons.values())),
        fit_forest(lessons, BLOCK_TREES, BLOCK_RATE),
    )


def _without_each_fold(
    fit: Callable[[list[Item]], Model], items: dict[Example, Item]
) -> dict[int, Model]:
    return {
        fold: fit([item for example, item in items.items() if example.sample.fold != fold])
        for fold in sorted({example.sample.fold for example in items})
    }


def _fit_box_forest(lessons: list[Lesson]) -> Forest:
    return fit_forest(lessons, BOX_TREES, BOX_RATE)


def _box_lesson(example: Example, first: FirstPass) -> Lesson:
    """A box's label is the F1 of taking it and nothing else."""
    survey, count = example.survey, len(first.boxes)
    content = survey.held(example.labels)
    fits = 2 * content / (survey.box_length + content[0])
    weights = np.full(count, example.weight / count**0.5)
    return stack(first.box_features, count).T, fits[first.boxes].clip(0, 1), weights


def _lesson(example: Example, features: Features) -> Lesson:
    weights = example.weights(0.9)
    taught = is_doubtful(features, LEAST_TAUGHT, MOST_TAUGHT)
    return stack(features, len(weights)).T[taught], example.labels[taught], weights[taught]
