"""Give each block its chance of being main content.

A linear model first scores blocks from the words in their markup and text, and guesses the kind
of page. Boosted trees then rescore each block in the light of the others. The weights were
trained on WCXB (Murrough Foley, CC BY 4.0), and `make train` rebuilds them.
"""

from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.features import Features, describe, stack, surround
from webseam.extract._scoring.forest import Forest, Matrix, count_passed
from webseam.extract._scoring.survey import Survey
from webseam.extract._scoring.words import Bags, Flags, Floats, Indices, Vocabulary, Words, number

WEIGHTS = Path(__file__).with_name("weights.npz")
KINDS = ("article", "collection", "documentation", "forum", "listing", "product", "service")
# The features that the linear model sees, each cut into ranges.
BINNED = (
    "length", "linked", "tag", "last character", "position", "since copy",
    "blocks from headline", "share with headline", "path share", "look share", "look size",
    "ancestor 0 linked", "ancestor 1 linked", "ancestor 0 mean length", "ancestor 1 mean length",
)  # fmt: skip


@attrs.frozen(eq=False)
class Scores:
    chance: Floats
    kind: str


@attrs.frozen(eq=False)
class Encoding:
    """A page in the terms of a lexicon."""

    survey: Survey
    features: Features
    boxes: Bags
    inlines: Bags
    prose: Bags
    bins: Indices
    profile: Floats  # Which words the page uses, scaled to unit length.

    @property
    def locality(self) -> Floats:
        """How much a box's name says of its blocks. A wrapper of everything says nothing."""
        return np.asarray(1 - self.survey.box_length / self.survey.box_length[0])


@attrs.frozen(kw_only=True, eq=False)
class Lexicon:
    """The words, and the ranges of the `BINNED` features, that have weights."""

    names: Vocabulary
    prose: Vocabulary
    edges: Matrix

    def encode(self, survey: Survey, metadata: Metadata, features: Features) -> Encoding:
        boxes = survey.box_names.look_up(self.names)
        inlines = survey.inline_names.look_up(self.names)
        prose = survey.prose.look_up(self.prose)
        stated = self_description(metadata).look_up(self.names)
        values = stack({name: features[name] for name in BINNED}, len(survey.blocks))
        bins = count_passed(values, self.edges)
        bins += np.arange(len(BINNED))[:, None] * (self.edges.shape[1] + 1)
        profile = [
            _usage(np.concatenate([boxes.rows, inlines.rows]), self.names),
            _usage(stated.rows, self.names) / 2,
            _usage(prose.rows, self.prose),
        ]
        return Encoding(survey, features, boxes, inlines, prose, bins, np.concatenate(profile))


@attrs.frozen(kw_only=True, eq=False)
class Linear:
    """Weights for each word, by where it stands to the block, and for each range and kind."""

    ancestor: Floats
    own: Floats
    inline: Floats
    prose: Floats
    heading: Floats
    bins: Floats
    # From a box's name alone: the share of it that is content, and that less its parent's.
    share: Floats
    step: Floats
    kinds: Floats

    def guess_kinds(self, page: Encoding) -> Floats:
        used = np.flatnonzero(page.profile > 0)
        return np.asarray(np.einsum("i,ij", page.profile[used], self.kinds.take(used, axis=0)))

    def assess(self, page: Encoding, kinds: Floats) -> tuple[Floats, Matrix]:
        """Each block's first chance, and all that the trees see."""
        survey = page.survey
        of_boxes, prose = page.boxes.score(self.ancestor), page.prose.score(self.prose)
        parts = {
            "ancestor names": survey.inherited(of_boxes * page.locality),
            "own names": page.boxes.score(self.own)[survey.box],
            "inline names": page.inlines.score(self.inline),
            "words": prose,
            "heading words": page.prose.score(self.heading)[survey.heading],
            "shape": self.bins[page.bins].sum(axis=0),
        }
        share, step = page.boxes.score(self.share), page.boxes.score(self.step)
        details: Features = {
            "good names": survey.inherited(np.maximum(of_boxes, 0)),
            "own share": share[survey.box],
            "mean share": survey.inherited(share) / (np.asarray(page.features["depth"]) + 1),
            "low shares": survey.inherited(np.minimum(share - 0.25, 0)),
            "own step": step[survey.box],
            "steps": survey.inherited(step),
            "steps down": survey.inherited(np.minimum(step + 0.05, 0)),
        }
        words = survey.within(prose) / (survey.end - survey.start)
        details["parent names"] = of_boxes[survey.ancestors[0]]
        details["section words"] = words[survey.ancestors[1]]
        details["section's first words"] = prose[survey.start[survey.ancestors[1]]]
        chance = _logistic(np.sum(list(parts.values()), axis=0))
        features = {**page.features, **parts, **details, **dict(zip(KINDS, kinds, strict=True))}
        return chance, stack(features | surround(survey, chance), len(survey.blocks))


@attrs.frozen(eq=False)
class Scorer:
    lexicon: Lexicon
    linear: Linear
    forest: Forest

    def score(self, survey: Survey, metadata: Metadata) -> Scores:
        page = self.lexicon.encode(survey, metadata, describe(survey))
        kinds = self.linear.guess_kinds(page)
        chance, features = self.linear.assess(page, kinds)
        doubtful = is_doubtful(chance)
        if doubtful.any():
            chance[doubtful] = _logistic(self.forest.predict(features.compress(doubtful, axis=1)))
        return Scores(chance, KINDS[kinds.argmax()])

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"edges": self.lexicon.edges}
        for name, vocabulary in (("names", self.lexicon.names), ("words", self.lexicon.prose)):
            arrays[name] = np.frombuffer(b" ".join(list(vocabulary)[1:]), np.uint8)
        arrays |= {name: getattr(self.linear, name).astype(np.float16) for name in _stored(Linear)}
        arrays |= {name: getattr(self.forest, name) for name in _stored(Forest)}
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Scorer":
        with np.load(path, allow_pickle=False) as arrays:
            names, prose = (number(arrays[name].tobytes().split()) for name in ("names", "words"))
            return cls(
                Lexicon(names=names, prose=prose, edges=arrays["edges"]),
                Linear(**{name: arrays[name].astype(np.float64) for name in _stored(Linear)}),
                Forest(**{name: arrays[name] for name in _stored(Forest)}),
            )


@cache
def packaged_scorer() -> Scorer:
    return Scorer.load(WEIGHTS)


def is_doubtful(chance: Floats) -> Flags:
    """The trees seldom overturn a sure first score, and so are not asked."""
    return (chance > 0.015) & (chance < 0.97)


def self_description(metadata: Metadata) -> Words:
    """The words in which a page states its kind: its types and its address."""
    types = sorted(metadata.types)
    path = (metadata.base or "").split("/")[3:5]
    return Words.of_names([" ".join([*types, metadata.kind, *(part[:20] for part in path)])])


def _usage(rows: Indices, vocabulary: Vocabulary) -> Floats:
    usage = np.zeros(len(vocabulary) + 1)
    usage[rows] = 1
    usage /= np.sqrt(np.count_nonzero(usage))
    return usage


def _logistic(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def _stored(part: type[Linear | Forest]) -> list[str]:
    return [field.name for field in attrs.fields(part)]
