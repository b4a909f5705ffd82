"""Fit the lexicon and the linear model."""

from collections import Counter, defaultdict

import attrs
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from packages.extract.training.examples import Example
from webseam.extract._scoring.arrays import Floats
from webseam.extract._scoring.linear import KINDS, RANGES, SHAPE, EncodedPage, Lexicon, Linear
from webseam.extract._scoring.names import MARKER, number

# A word needs this many sites behind it, so that no weight belongs to one site.
SITES_PER_WORD = 4
BLOCK_PENALTY, BOX_PENALTY, KIND_PENALTY = 1 / 3, 1.5, 0.5


@attrs.frozen(kw_only=True, eq=False)
class Design:
    """An example as matrices, whose products with the weights are what `Linear` computes."""

    example: Example
    blocks: sparse.csr_matrix
    boxes: sparse.csr_matrix
    profile: sparse.csr_matrix


def fit_lexicon(examples: list[Example]) -> Lexicon:
    words_by_site: dict[str, set[bytes]] = defaultdict(set)
    for example in examples:
        words_by_site[example.sample.site].update(example.survey.names.words)
    sites = Counter(word for used in words_by_site.values() for word in used - {MARKER})
    words = sorted(word for word, count in sites.items() if count >= SITES_PER_WORD)
    edges = [_edges(examples, name) for name in SHAPE]
    return Lexicon(words=number(words), edges=np.array(edges, np.float32))


def _edges(examples: list[Example], feature: str) -> Floats:
    """Cut a feature into ranges that hold about as many blocks each."""
    values = np.concatenate(
        [np.broadcast_to(e.features[feature], e.labels.shape) for e in examples]
    )
    return np.asarray(np.quantile(values, np.arange(1, RANGES) / RANGES))


def design(example: Example, page: EncodedPage, lexicon: Lexicon) -> Design:
    survey, tree, bags = page.survey, page.survey.tree, page.names
    count = len(survey.blocks)
    names = _rows(bags.sizes**-0.5, bags.rows, bags.sizes, lexicon.word_rows)[bags.bag_of]
    boxes, inlines = names[survey.box_names], names[survey.inline_names]
    members = np.concatenate([np.arange(a, b) for a, b in zip(tree.start, tree.end, strict=True)])
    around = _rows(page.locality, members, tree.size, count).T @ boxes
    ranges = _rows(np.ones(count), page.ranges.T.ravel(), [len(SHAPE)] * count, len(SHAPE) * RANGES)
    profile = (page.profile_values, page.profile_rows, [0, len(page.profile_rows)])
    return Design(
        example=example,
        blocks=sparse.hstack([around.tocsr(), boxes[survey.box], inlines, ranges], format="csr"),
        boxes=boxes,
        profile=sparse.csr_matrix(profile, (1, lexicon.profile_rows)),
    )


def _rows(values: Floats, columns: ArrayLike, sizes: ArrayLike, width: int) -> sparse.csr_matrix:
    """Row `i` holds `values[i]` in the next `sizes[i]` of `columns`."""
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    entries = (np.repeat(values, sizes), np.array(columns), bounds)
    return sparse.csr_matrix(entries, (len(values), width))


def fit_linear(designs: list[Design]) -> Linear:
    """Disguised examples teach the kinds alone: their names would only blur the other weights."""
    plain = [d for d in designs if not d.example.is_disguised]
    of_blocks = _fit_blocks(plain)
    of_words, of_ranges = np.split(of_blocks, [-len(SHAPE) * RANGES])
    tables = [*np.split(of_words, 3), *_fit_boxes(plain)]
    return Linear(words=np.array(tables), ranges=of_ranges, kinds=_fit_kinds(designs))


def _fit_blocks(designs: list[Design]) -> Floats:
    model = LogisticRegression(
        C=1 / BLOCK_PENALTY, solver="liblinear", tol=0.01, fit_intercept=False, random_state=0
    )
    labels = np.concatenate([d.example.labels for d in designs]) > 0.5
    weights = np.concatenate([d.example.weights(0.5) for d in designs])
    model.fit(sparse.vstack([d.blocks for d in designs]), labels, weights)
    return np.asarray(model.coef_[0])


def _fit_boxes(designs: list[Design]) -> tuple[Floats, Floats]:
    """From a box's name alone: its share of content, and the step to that from its parent's."""
    columns = []
    for example in (d.example for d in designs):
        survey, tree = example.survey, example.survey.tree
        share = tree.within(survey.length * example.labels) / survey.box_length
        weight = np.sqrt(tree.within(example.weights(1)))
        columns.append([share, share[tree.parent], weight / np.sqrt(weight.sum())])
    share, outer, weight = np.concatenate(columns, axis=1)
    names = sparse.vstack([d.boxes for d in designs])
    return (
        _ridge(BOX_PENALTY, names, share, weight),
        _ridge(BOX_PENALTY, names, share - outer, weight * np.maximum(share, outer)),
    )


def _fit_kinds(designs: list[Design]) -> Floats:
    is_kind = np.array([[d.example.sample.kind == kind for kind in KINDS] for d in designs], float)
    return _ridge(KIND_PENALTY, sparse.vstack([d.profile for d in designs]), is_kind).T.copy()


def _ridge(
    penalty: float, rows: sparse.csr_matrix, targets: Floats, weights: Floats | None = None
) -> Floats:
    model = Ridge(penalty, fit_intercept=False, solver="sparse_cg", tol=1e-3)
    return np.asarray(model.fit(rows, targets, weights).coef_)
