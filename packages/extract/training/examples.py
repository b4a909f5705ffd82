"""Turn labelled pages into examples for the scorer to learn from."""

import codecs

import attrs
import numpy as np

from packages.extract.training.labels import label
from packages.extract.training.wcxb import Sample, words
from webseam.extract._dom.layout import Layout
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._metadata.tags import Metadata, read_metadata
from webseam.extract._metadata.titles import find_headline
from webseam.extract._scoring.arrays import Floats
from webseam.extract._scoring.features import Features, describe
from webseam.extract._scoring.survey import Survey, take_survey

# One page in so many is also learned from in disguise, for sites whose names say nothing.
DISGUISE_EVERY = 4
# A page that holds less of its truth than this would teach that nothing is content.
LEAST_FOUND = 0.5
# What a wrongly kept word costs beside a page's true ones, so that no page outweighs the rest.
CLUTTER_WEIGHT = 0.15


@attrs.frozen(kw_only=True, eq=False)
class Example:
    sample: Sample
    survey: Survey
    features: Features
    labels: Floats  # For each block, the share of it that is content.
    word_counts: Floats
    is_disguised: bool

    def weights(self, power: float) -> Floats:
        """Each page counts about alike, and a block by its words to this power."""
        sizes = (self.word_counts + 1.0) ** power
        return sizes / ((sizes * self.labels).sum() + CLUTTER_WEIGHT * sizes.sum())


def make_examples(samples: list[Sample]) -> list[Example]:
    return [
        example
        for number, sample in enumerate(samples)
        for example in _examples(sample, with_disguise=number % DISGUISE_EVERY == 0)
    ]


def _examples(sample: Sample, with_disguise: bool) -> list[Example]:
    tree = parse(sample.html)
    metadata = read_metadata(tree, sample.url)
    layout = walk(tree, furniture=False)
    headline = find_headline(layout, metadata)
    texts = [block.text for block in layout.blocks if block.text]
    labels = label(texts, sample.truth)
    word_counts = np.array([len(words(text)) for text in texts], np.float64)
    if not 0 < LEAST_FOUND * len(words(sample.truth)) < (labels * word_counts).sum():
        return []

    def example(metadata: Metadata, is_disguised: bool) -> Example:
        survey = take_survey(layout, headline, metadata)
        assert survey is not None
        return Example(
            sample=sample,
            survey=survey,
            features=describe(survey),
            labels=labels,
            word_counts=word_counts,
            is_disguised=is_disguised,
        )

    examples = [example(metadata, False)]
    if with_disguise:
        _scramble_names(layout)
        examples.append(example(attrs.evolve(metadata, records=[], kind=""), True))
    return examples


def _scramble_names(layout: Layout) -> None:
    """Equal classes stay equal, and mean nothing."""
    for box in layout.boxes:
        box.classes = box.names = codecs.encode(box.classes, "rot13")
    for block in layout.blocks:
        block.inlines = " ".join(word for word in block.inlines.split() if word.startswith("<"))
