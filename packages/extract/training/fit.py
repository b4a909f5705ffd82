"""Fit the scorer's parts to labelled pages."""

import codecs
from collections import Counter, defaultdict
from functools import cache

import attrs
import lightgbm
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from packages.extract.training.labels import label
from packages.extract.training.wcxb import words
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._metadata.titles import find_headline
from webseam.extract._scoring.features import describe
from webseam.extract._scoring.forest import MAX_LEAVES, Forest
from webseam.extract._scoring.scorer import (
    BINNED,
    KINDS,
    Lexicon,
    Linear,
    Scorer,
    is_doubtful,
    self_description,
)
from webseam.extract._scoring.survey import take_survey
from webseam.extract._scoring.words import MARKER, number

# A word needs this many sites behind it, so that no weight belongs to one site.
SITES_PER_NAME = 4
SITES_PER_WORD = 10
RANGES = 8
TREES = 128
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.11,
    "num_leaves": MAX_LEAVES,
    "max_bin": 24,
    "feature_fraction": 0.3,
    "bagging_fraction": 0.5,
    "bagging_freq": 1,
    "min_data_in_leaf": 100,
    "lambda_l2": 50,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


@attrs.frozen(eq=False)
class Example:
    sample: object
    survey: object
    metadata: object
    features: dict
    labels: np.ndarray
    sizes: np.ndarray
    is_disguised: bool

    @property
    def importance(self):
        """Articles have the cleanest labels, and a disguised copy is half a page."""
        return (1 + (self.sample.kind == "article")) / (1 + self.is_disguised)

    def weights(self, power):
        """Each page counts alike, and a block by its words against those of the truth."""
        sizes = (self.sizes + 1.0) ** power
        return sizes / ((sizes * self.labels).sum() + 0.15 * sizes.sum())


class Trainer:
    """Fits scorers to all folds or to all but one, sharing the work that they have in common."""

    def __init__(self, samples):
        self._examples = [e for n, sample in enumerate(samples) for e in _examples(sample, n)]

    def fit(self, held_out=None):
        examples = [e for e in self._examples if e.sample.fold != held_out]
        lexicon = _fit_lexicon([e for e in examples if not e.is_disguised])
        pages = {e: lexicon.encode(e.survey, e.metadata, e.features) for e in examples}
        plain = {e: page for e, page in pages.items() if not e.is_disguised}
        designs = {e: _design(page, lexicon) for e, page in plain.items()}

        @cache
        def linear_without(fold):
            kept = [e for e in plain if e.sample.fold != fold]
            return _fit_linear(kept, [plain[e] for e in kept], [designs[e] for e in kept], lexicon)

        # The trees must learn from first scores as poor as those of an unseen site.
        parts = []
        for example, page in pages.items():
            linear = linear_without(example.sample.fold)
            chance, features = linear.assess(page, linear.guess_kinds(page))
            columns = (features.T, example.labels, example.weights(0.7) * example.importance)
            parts.append([column[is_doubtful(chance)] for column in columns])
        forest = _fit_forest(*map(np.concatenate, zip(*parts, strict=True)))
        return Scorer(lexicon, linear_without(None), forest)


def _examples(sample, position):
    """The page, and for one in four a copy in no known language, at times with no class names."""
    tree = parse(sample.html)
    metadata = read_metadata(tree, sample.url)
    page = walk(tree, furniture=False)
    headline = find_headline(page, metadata)
    texts = [block.text for block in page.blocks if block.text]
    labels, sizes = label(texts, sample.truth), np.array([len(words(text)) for text in texts])
    if not 0 < len(words(sample.truth)) < 2 * (labels * sizes).sum():
        return  # The truth is empty or is not in the page, and would teach that nothing is content.
    for is_disguised in (False, True) if position % 4 == 0 else (False,):
        if is_disguised:
            metadata = _disguise(page, metadata, keep_names=position % 8 == 0)
        view = take_survey(page, headline)
        features = describe(view)
        yield Example(sample, view, metadata, features, labels, sizes, is_disguised)


def _disguise(page, metadata, keep_names):
    for block in page.blocks:
        block.text = codecs.encode(block.text, "rot13")
    if not keep_names:
        for box in page.boxes:
            box.attributes = {"class": codecs.encode(box.attributes.get("class") or "", "rot13")}
        for block in page.blocks:
            block.inlines = " ".join(word for word in block.inlines.split() if word[0] == "<")
        metadata = attrs.evolve(metadata, records=[], kind="", base=None)
    return metadata


def _fit_lexicon(examples):
    names, prose = defaultdict(set), defaultdict(set)
    for e in examples:
        named = (e.survey.box_names, e.survey.inline_names, self_description(e.metadata))
        names[e.sample.site].update(*(part.words for part in named))
        prose[e.sample.site].update(e.survey.prose.words)
    values = [
        np.concatenate([np.broadcast_to(e.features[name], e.labels.shape) for e in examples])
        for name in BINNED
    ]
    return Lexicon(
        names=_common(names, SITES_PER_NAME),
        prose=_common(prose, SITES_PER_WORD),
        edges=np.quantile(values, np.arange(1, RANGES) / RANGES, axis=1).T.astype(np.float32),
    )


def _common(words_by_site, least):
    sites = Counter(word for used in words_by_site.values() for word in used - {MARKER})
    return number(sorted(word for word, count in sites.items() if count >= least))


def _columns(lexicon):
    """The width of each table of the linear model, in the order of `_design`."""
    names, prose = len(lexicon.names) + 1, len(lexicon.prose) + 1
    tables = {"ancestor": names, "own": names, "inline": names, "prose": prose, "heading": prose}
    return tables | {"bins": len(BINNED) * RANGES}


def _design(page, lexicon):
    """The matrix whose product with the weights is the sum of the parts in `Linear.assess`."""
    view, columns = page.survey, _columns(lexicon)
    count, sizes = len(view.blocks), view.end - view.start
    members = np.concatenate([np.arange(a, b) for a, b in zip(view.start, view.end, strict=True)])
    around = _matrix(page.locality, members, sizes, count).T
    boxes, inlines = (_bags(bags, columns["own"]) for bags in (page.boxes, page.inlines))
    prose = _bags(page.prose, columns["prose"])
    bins = _matrix(np.ones(count), page.bins.T.ravel(), [len(BINNED)] * count, columns["bins"])
    parts = [around @ boxes, boxes[view.box], inlines, prose, prose[view.heading], bins]
    return sparse.hstack(parts, format="csr")


def _bags(bags, width):
    return _matrix(bags.sizes**-0.5, bags.rows, bags.sizes, width)[bags.distinct]


def _matrix(values, columns, sizes, width):
    """Row `i` holds `values[i]` in the next `sizes[i]` of `columns`."""
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    return sparse.csr_matrix(
        (np.repeat(values, sizes), columns.copy(), bounds), (len(sizes), width)
    )


def _fit_linear(examples, pages, designs, lexicon):
    blocks = LogisticRegression(C=3, solver="liblinear", tol=0.01, fit_intercept=False).fit(
        sparse.vstack(designs),
        np.concatenate([e.labels for e in examples]) > 0.5,
        np.concatenate([e.weights(0.5) for e in examples]),
    )
    kinds = Ridge(0.3, fit_intercept=False).fit(
        np.array([page.profile for page in pages]),
        [[e.sample.kind == kind for kind in KINDS] for e in examples],
    )
    columns = _columns(lexicon)
    tables = np.split(blocks.coef_[0], np.cumsum(list(columns.values()))[:-1])
    share, step = _fit_boxes(examples, [_bags(page.boxes, columns["own"]) for page in pages])
    of_blocks = dict(zip(columns, tables, strict=True))
    return Linear(**of_blocks, share=share, step=step, kinds=kinds.coef_.T.copy())


def _fit_boxes(examples, designs):
    rows = []
    for example in examples:
        view = example.survey
        share = view.within(view.length * example.labels) / view.box_length
        weight = np.sqrt(view.within(example.weights(1)))
        rows.append([share, share[view.parent], weight / np.sqrt(weight.sum())])
    share, outer, weight = np.concatenate(rows, axis=1)
    design, ridge = sparse.vstack(designs), Ridge(1.5, fit_intercept=False, solver="sparse_cg")
    return (
        ridge.fit(design, share, weight).coef_,
        ridge.fit(design, share - outer, weight * np.maximum(share, outer)).coef_,
    )


def _fit_forest(rows, labels, weights):
    data = lightgbm.Dataset(rows, labels, weight=weights / weights.mean())
    booster = lightgbm.train(BOOSTING, data, TREES)
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    forest = _tabulate(trees, rows.shape[1])
    expected = booster.predict(rows[::100], raw_score=True)
    np.testing.assert_allclose(forest.predict(rows[::100].T), expected, atol=1e-4)
    return forest


def _tabulate(trees, width):
    splits, leaves = [[] for _ in range(width)], np.zeros((len(trees), MAX_LEAVES), np.float32)

    def visit(node, tree, first):
        """Number the node's leaves from `first`, and return the number after the last."""
        if "leaf_value" in node:
            leaves[tree, first] = node["leaf_value"]
            return first + 1
        middle = visit(node["left_child"], tree, first)
        survivors = 0xFFFF ^ ((1 << middle) - (1 << first))
        splits[node["split_feature"]].append((_round_down(node["threshold"]), tree, survivors))
        return visit(node["right_child"], tree, middle)

    for tree, root in enumerate(trees):
        visit(root, tree, 0)
    thresholds = np.full((width, BOOSTING["max_bin"] - 1), np.inf, np.float32)
    masks = np.full((width, BOOSTING["max_bin"], len(trees)), 0xFFFF, np.uint16)
    for feature, own in enumerate(splits):
        rising = sorted({threshold for threshold, _, _ in own})
        thresholds[feature, : len(rising)] = rising
        for threshold, tree, survivors in own:
            masks[feature, rising.index(threshold) + 1 :, tree] &= survivors
    return Forest(thresholds=thresholds, masks=masks, leaves=leaves)


def _round_down(threshold):
    """The single-precision threshold that divides single-precision values the same way."""
    near = np.float32(threshold)
    return near if float(near) <= threshold else np.nextafter(near, np.float32(-np.inf))
