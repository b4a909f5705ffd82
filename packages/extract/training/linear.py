"""Fit the lexicon and the linear model."""

from collections import Counter, defaultdict

import attrs
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from packages.extract.training.examples import Example
from packages.extract.training.sampling import thin
from webseam.extract._scoring.arrays import Floats, Indices
from webseam.extract._scoring.linear import (
    FAMILIES,
    KINDS,
    RANGES,
    SHAPE,
    EncodedPage,
    Lexicon,
    Linear,
)
from webseam.extract._scoring.names import MARKER, number

# A word needs this many sites behind it, so that no weight belongs to one site. Those of the
# multilingual set count twice.
SITES_PER_WORD = 4
BLOCK_PENALTY, BOX_PENALTY, KIND_PENALTY = 0.5, 2.0, 0.25
# The scale of a family's own weights, beside those that all families share.
FAMILY_SCALE = 0.7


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
    multilingual = {example.sample.site for example in examples if example.sample.writing}
    voters = [*words_by_site, *multilingual]
    sites = Counter(word for site in voters for word in words_by_site[site] - {MARKER})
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
    of_words, of_ranges = np.hsplit(_fit_blocks(plain), [-len(SHAPE) * RANGES])
    tables = [*np.hsplit(of_words, 3), *_fit_boxes(plain)]
    return Linear(words=np.stack(tables, axis=1), ranges=of_ranges, kinds=_fit_kinds(designs))


def _fit_blocks(designs: list[Design]) -> Floats:
    labels = np.concatenate([d.example.labels for d in designs]) > 0.5
    drawn, weights = thin(np.concatenate([d.example.weights(0.5) for d in designs]))
    rows = _with_families(designs, [d.blocks for d in designs], drawn)
    model = LogisticRegression(
        C=1 / BLOCK_PENALTY, solver="liblinear", tol=0.01, fit_intercept=False, random_state=0
    )
    return _by_family(model.fit(rows, labels[drawn], weights).coef_[0])


def _fit_boxes(designs: list[Design]) -> tuple[Floats, Floats]:
    """From a box's name alone: its share of content, and the step to that from its parent's."""
    columns = []
    for example in (d.example for d in designs):
        survey, tree = example.survey, example.survey.tree
        share = tree.within(survey.length * example.labels) / survey.box_length
        weight = np.sqrt(tree.within(example.weights(1)))
        columns.append([share, share[tree.parent], weight / np.sqrt(weight.sum())])
    share, outer, weight = np.concatenate(columns, axis=1)

    model = Ridge(BOX_PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)

    def fit(targets: Floats, weights: Floats) -> Floats:
        drawn, weights = thin(weights)
        names = _with_families(designs, [d.boxes for d in designs], drawn)
        return _by_family(model.fit(names, targets[drawn], weights).coef_)

    return fit(share, weight), fit(share - outer, weight * np.maximum(share, outer))


def _with_families(
    designs: list[Design], matrices: list[sparse.csr_matrix], drawn: Indices
) -> sparse.csr_matrix:
    """The drawn rows of the matrices, each with a copy of itself in the columns of its family."""
    rows = sparse.vstack(matrices, format="csr")[drawn]
    kinds = np.repeat([d.example.sample.kind for d in designs], [m.shape[0] for m in matrices])
    scales = [FAMILY_SCALE * np.isin(kinds[drawn], family) for family in FAMILIES]
    return sparse.hstack([rows, *(sparse.diags(scale) @ rows for scale in scales)], format="csr")


def _by_family(weights: Floats) -> Floats:
    """For each family, the shared weights plus its own."""
    tables = weights.reshape(len(FAMILIES) + 1, -1)
    return np.asarray(tables[0] + FAMILY_SCALE * tables[1:])


def _fit_kinds(designs: list[Design]) -> Floats:
    kinds = [KINDS.index(d.example.sample.kind) for d in designs]
    if len(set(kinds)) < len(KINDS):
        raise SystemExit(f"Training needs pages of each kind, from several sites: {KINDS}.")
    # Articles and threads have most variants, which must not make those kinds seem commoner.
    versions = Counter(d.example.sample.name for d in designs)
    weights = np.array([d.example.weight / versions[d.example.sample.name] ** 0.5 for d in designs])
    profiles = sparse.vstack([d.profile for d in designs])
    model = LogisticRegression(C=1 / KIND_PENALTY, fit_intercept=False, tol=1e-3, max_iter=200)
    return np.asarray(model.fit(profiles, kinds, weights).coef_.T.copy())
