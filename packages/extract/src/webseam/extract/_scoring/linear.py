"""The first score: a sum of weights for the words in a block's markup, and for its shape."""

import attrs
import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices, Matrix
from webseam.extract._scoring.features import Features, stack
from webseam.extract._scoring.forest import count_passed
from webseam.extract._scoring.names import Bags, Vocabulary
from webseam.extract._scoring.profile import profile_width, take_profile
from webseam.extract._scoring.survey import Survey

KINDS = ("article", "collection", "documentation", "forum", "listing", "product", "service")
# A card or a comment is content on one kind of page, and clutter on another. So each family of
# kinds has its own weights, and a page is scored with a blend of those that it may belong to.
FAMILIES = (
    ("article",), ("documentation",), ("forum",), ("collection", "listing"), ("product", "service"),
)  # fmt: skip
# The features that make a block's shape. Each is cut into `RANGES`, and each range has a weight.
SHAPE = (
    "length", "linked", "link", "tag", "last character", "position", "since copy",
    "blocks from headline", "share with headline", "path share", "look share", "look size",
    "flow linked", "flow mean length", "second box linked", "second box mean length",
    "third box prices", "third box images", "fellow records", "links from headline",
    "flow echoes", "look length",
)  # fmt: skip
RANGES = 8
# A word has a weight in each of these tables. The first three add to a block's odds: for the name
# of any box around it, of its own box, and of an element within it. The others foretell the share
# of a box that is content, and how far that share steps up or down from its parent's.
TABLES = ("around", "own", "inline", "share", "step")

_MEMBERS = np.array([[kind in family for kind in KINDS] for family in FAMILIES], np.float64)
_LOW_SHARE = 0.25
_SLIGHT_STEP = 0.05


@attrs.frozen(kw_only=True, eq=False)
class EncodedPage:
    """A page in the terms of a lexicon."""

    survey: Survey
    names: Bags
    ranges: Indices  # For each feature of `SHAPE` and each block, the row of its weight.
    # What the kind of page is guessed from: some rows of `Linear.kinds`, and a value for each.
    profile_rows: Indices
    profile_values: Floats

    @property
    def locality(self) -> Floats:
        """How much each box's name says of its blocks. A wrapper of everything says nothing."""
        return np.asarray(1 - self.survey.box_length / self.survey.box_length[0])


@attrs.frozen(kw_only=True, eq=False)
class Lexicon:
    """The words that have weights, and the edges between the ranges of each `SHAPE` feature."""

    words: Vocabulary
    edges: Matrix

    @property
    def word_rows(self) -> int:
        return len(self.words) + 1

    @property
    def profile_rows(self) -> int:
        return profile_width(self.word_rows, len(SHAPE) * RANGES)

    def encode(self, survey: Survey, features: Features) -> EncodedPage:
        names = survey.names.look_up(self.words)
        shape = stack({name: features[name] for name in SHAPE}, len(survey.blocks))
        ranges = count_passed(shape, self.edges) + RANGES * np.arange(len(SHAPE))[:, None]
        rows, values = take_profile(survey, names, ranges, self.word_rows, len(SHAPE) * RANGES)
        return EncodedPage(
            survey=survey, names=names, ranges=ranges, profile_rows=rows, profile_values=values
        )


@attrs.frozen(kw_only=True, eq=False)
class Linear:
    """The weights of the first score, and of the guess at the kind of page."""

    words: Floats  # For each of `FAMILIES`, each of `TABLES` and each word.
    ranges: Floats  # For each of `FAMILIES` and each range.
    kinds: Floats  # For each row of a profile and each of `KINDS`.

    def guess_kinds(self, page: EncodedPage) -> Floats:
        """For each of `KINDS`, the chance that the page is of that kind."""
        weights = self.kinds.take(page.profile_rows, axis=0)
        # Unlike `@`, this leaves the threads of the linear algebra library asleep.
        odds = np.exp(np.einsum("i,ij", page.profile_values, weights))
        return np.asarray(odds / odds.sum())

    def assess(self, page: EncodedPage, kinds: Floats) -> tuple[Floats, dict[str, Floats]]:
        """Each block's odds as a logarithm, and the evidence behind them for the trees to weigh."""
        survey, tree = page.survey, page.survey.tree
        blend = (_MEMBERS * kinds).sum(axis=1, dtype=self.words.dtype)
        scores = page.names.score(np.einsum("i,ijk", blend, self.words))
        around, own, _, share, step = scores[:, survey.box_names]
        terms = {
            "names around": tree.inherited(around * page.locality),
            "own name": own[survey.box],
            "inline names": scores[TABLES.index("inline"), survey.inline_names],
            "shape": np.einsum("i,ij", blend, self.ranges)[page.ranges].sum(axis=0),
        }
        details = {
            "known words": np.full(1, (page.profile_rows < self.words.shape[-1]).sum(), np.float64),
            "good names around": tree.inherited(np.maximum(around, 0)),
            "own share": share[survey.box],
            "mean share": tree.inherited(share) / (tree.depth[survey.box] + 1),
            "low shares": tree.inherited(np.minimum(share - _LOW_SHARE, 0)),
            "own step": step[survey.box],
            "steps": tree.inherited(step),
            "steps down": tree.inherited(np.minimum(step + _SLIGHT_STEP, 0)),
        }
        return np.asarray(sum(terms.values())), {**terms, **details}
