"""Give each block its chance of being main content, and guess the kind of page.

A linear model scores each block by itself. A few boosted trees then find the box around the
content, and more rescore the doubtful blocks in the light of both.
"""

import attrs
import numpy as np

from webseam.extract._scoring.arrays import Flags, Floats, Indices
from webseam.extract._scoring.boxes import candidates, describe_boxes
from webseam.extract._scoring.context import describe_context, describe_place
from webseam.extract._scoring.features import Features, describe, stack
from webseam.extract._scoring.forest import Forest
from webseam.extract._scoring.linear import KINDS, EncodedPage, Lexicon, Linear
from webseam.extract._scoring.survey import Survey

# The trees seldom overturn a first chance outside these bounds, and so are not asked.
SURELY_NOT, SURELY = 0.05, 0.92
# That holds for a high chance only where the block is this likely to be in the content's box.
SURELY_WITHIN = 0.9


@attrs.frozen(eq=False)
class Scores:
    chance: Floats  # For each block, that it is main content.
    kinds: dict[str, float]  # For each of `KINDS`, that the page is of that kind.


@attrs.frozen(kw_only=True, eq=False)
class FirstPass:
    """What the linear model makes of a page."""

    survey: Survey
    scores: Scores
    features: Features
    boxes: Indices  # Those that may be the one around the content.
    box_features: Features


@attrs.frozen(eq=False)
class Scorer:
    """The trained models, whose weights `make train` fits."""

    lexicon: Lexicon
    linear: Linear
    box_forest: Forest
    forest: Forest

    def score(self, survey: Survey) -> Scores:
        features = describe(survey)
        first = first_pass(self.linear, self.lexicon.encode(survey, features), features)
        features = second_pass(self.box_forest, first)
        chance = first.scores.chance.copy()
        asked = is_doubtful(features, SURELY_NOT, SURELY)
        if asked.any():
            columns = stack(features, len(chance)).compress(asked, axis=1)
            chance[asked] = _logistic(self.forest.predict(columns))
        return Scores(chance, first.scores.kinds)


def first_pass(linear: Linear, page: EncodedPage, features: Features) -> FirstPass:
    survey = page.survey
    guesses = linear.guess_kinds(page)
    odds, evidence = linear.assess(page, guesses)
    chance = _logistic(odds)
    kinds = dict(zip(KINDS, guesses.tolist(), strict=True))
    boxes = candidates(survey, survey.length * chance)
    return FirstPass(
        survey=survey,
        scores=Scores(chance, kinds),
        features={**features, **evidence, **kinds},
        boxes=boxes,
        box_features={**describe_boxes(survey, chance, evidence, boxes), **kinds},
    )


def second_pass(box_forest: Forest, first: FirstPass) -> Features:
    """All the features that the blocks' trees see."""
    survey, chance = first.survey, first.scores.chance
    fits = _logistic(box_forest.predict(stack(first.box_features, len(first.boxes))))
    place = describe_place(survey, chance, first.boxes, fits)
    return first.features | describe_context(survey, chance) | place


def is_doubtful(features: Features, least: float, most: float) -> Flags:
    is_sure = np.greater(features["chance"], most) & np.greater(features["within"], SURELY_WITHIN)
    return np.greater(features["chance"], least) & ~is_sure


def _logistic(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)
