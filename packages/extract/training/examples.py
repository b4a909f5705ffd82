"""Turn labelled pages into examples for the scorer to learn from."""

from collections.abc import Callable, Iterator
from random import Random

import attrs

from packages.extract.training.labels import label
from packages.extract.training.variants import LabelledPage, cut_short, disguise, strip
from packages.extract.training.wcxb import Sample, words
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._metadata.titles import find_headline
from webseam.extract._scoring.arrays import Floats
from webseam.extract._scoring.features import Features, describe
from webseam.extract._scoring.survey import Survey, take_survey

# A page that holds less of its truth than this would teach that nothing is content.
LEAST_FOUND = 0.5
# What a wrongly kept word costs beside a page's true ones, so that no page outweighs the rest.
CLUTTER_WEIGHT = 0.15
# The multilingual pages are a tenth of all, and stand for most of the web.
MULTILINGUAL_WEIGHT = 3.0
# WCXB's other kinds, beside its articles, which are half of it and have most variants.
RARE_KIND_WEIGHT = 1.5
# A variant beside its page. With more, WCXB's variants teach that a listing is a short article.
VARIANT_WEIGHT, MULTILINGUAL_VARIANT_WEIGHT = 0.12, 0.3

Change = Callable[[LabelledPage, Random], LabelledPage]
# The changes that make each variant, and the share of WCXB's pages that give it. A multilingual
# page gives all. Only articles and threads are cut short.
VARIANTS: dict[tuple[Change, ...], float] = {
    (disguise,): 0.25,
    (strip,): 0.3,
    (cut_short,): 0.2,
    (cut_short, disguise): 0.5,
    (cut_short, strip): 0.5,
}


@attrs.frozen(kw_only=True, eq=False)
class Example:
    sample: Sample
    survey: Survey
    features: Features
    labels: Floats  # For each block, the share of it that is content.
    is_variant: bool
    is_disguised: bool
    weight: float

    def weights(self, power: float) -> Floats:
        """The page's weight, shared among its blocks by their length to this power."""
        sizes = (self.survey.length + 5) ** power
        return self.weight * sizes / ((sizes * self.labels).sum() + CLUTTER_WEIGHT * sizes.sum())


def make_examples(samples: list[Sample]) -> list[Example]:
    return [example for sample in samples for example in _examples(sample, _labelled(sample))]


def _labelled(sample: Sample) -> LabelledPage:
    tree = parse(sample.html)
    metadata = read_metadata(tree, sample.url)
    layout = walk(tree, furniture=False)
    labels = label([block.text for block in layout.blocks], sample.truth)
    return LabelledPage(layout, find_headline(layout, metadata), metadata, labels)


def _examples(sample: Sample, page: LabelledPage) -> Iterator[Example]:
    """The page itself, and some of its variants."""
    found = page.labels @ [len(words(block.text)) for block in page.layout.blocks]
    if not (0 < LEAST_FOUND * len(words(sample.truth)) < found and page.labels.max() > 0.5):
        return
    random = Random(sample.name)
    if sample.writing:
        weight, of_variants = MULTILINGUAL_WEIGHT, MULTILINGUAL_VARIANT_WEIGHT
    else:
        weight, of_variants = 1 if sample.kind == "article" else RARE_KIND_WEIGHT, VARIANT_WEIGHT
    yield _example(sample, page, weight, ())
    for changes, share in VARIANTS.items():
        if cut_short in changes and sample.kind not in ("article", "forum"):
            continue
        if sample.writing or random.random() < share:
            variant = page
            for change in changes:
                variant = change(variant, random)
            yield _example(sample, variant, of_variants * weight, changes)


def _example(
    sample: Sample, page: LabelledPage, weight: float, changes: tuple[Change, ...]
) -> Example:
    survey = take_survey(page.layout, page.headline, page.metadata)
    assert survey is not None
    return Example(
        sample=sample,
        survey=survey,
        features=describe(survey),
        labels=page.labels[survey.in_layout],
        is_variant=bool(changes),
        is_disguised=disguise in changes,
        weight=weight,
    )
