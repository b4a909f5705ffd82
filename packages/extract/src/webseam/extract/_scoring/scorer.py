"""Give each block its chance of being main content, and guess the kind of page.

A linear model scores each block by itself. Boosted trees then rescore the doubtful ones in the
light of the others.
"""

import attrs
import numpy as np

from webseam.extract._scoring.arrays import Floats
from webseam.extract._scoring.context import describe_context
from webseam.extract._scoring.features import Features, describe, stack
from webseam.extract._scoring.forest import Forest
from webseam.extract._scoring.linear import KINDS, EncodedPage, Lexicon, Linear
from webseam.extract._scoring.survey import Survey

# The trees seldom overturn a first chance outside these bounds, and so are not asked.
SURELY_NOT, SURELY = 0.03, 0.92


@attrs.frozen(eq=False)
class Scores:
    chance: Floats  # For each block, that it is main content.
    kinds: dict[str, float]  # For each of `KINDS`, from about 0 to about 1.


@attrs.frozen(eq=False)
class Scorer:
    """The trained models, whose weights `make train` fits."""

    lexicon: Lexicon
    linear: Linear
    forest: Forest

    def score(self, survey: Survey) -> Scores:
        features = describe(survey)
        scores, features = first_pass(self.linear, self.lexicon.encode(survey, features), features)
        chance = scores.chance.copy()
        is_doubtful = (chance > SURELY_NOT) & (chance < SURELY)
        if is_doubtful.any():
            columns = stack(features, len(chance)).compress(is_doubtful, axis=1)
            chance[is_doubtful] = _logistic(self.forest.predict(columns))
        return Scores(chance, scores.kinds)


def first_pass(linear: Linear, page: EncodedPage, features: Features) -> tuple[Scores, Features]:
    """What the linear model makes of a page, and all the features that the trees see."""
    odds, evidence = linear.assess(page)
    chance = _logistic(odds)
    kinds = dict(zip(KINDS, linear.guess_kinds(page).tolist(), strict=True))
    context = describe_context(page.survey, chance)
    return Scores(chance, kinds), {**features, **evidence, **kinds, **context}


def _logistic(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)
