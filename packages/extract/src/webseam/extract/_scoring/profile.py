"""Describe a page as a whole, for the guess at its kind.

A profile is a sparse row. Its columns are the words of the page's markup, the words that it says
of itself, the shapes of its blocks, the shapes of its opening, and the levels of its traits.
"""

import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices
from webseam.extract._scoring.names import Bags
from webseam.extract._scoring.survey import Survey

# So many blocks after the headline tell a text from a listing, whatever else the page holds.
OPENING_BLOCKS = 16
# A page with far fewer words in its markup says too little for any of them to count much.
FEW_WORDS = 10
TRAITS, LEVELS = 9, 8


def profile_width(word_rows: int, range_rows: int) -> int:
    return 2 * (word_rows + range_rows) + TRAITS * LEVELS


def take_profile(
    survey: Survey, names: Bags, ranges: Indices, word_rows: int, range_rows: int
) -> tuple[Indices, Floats]:
    """The columns that the page has a value in, and those values."""
    own = names.bag_of[-1]
    stated = np.bincount(names.rows[names.starts[own] :][: names.sizes[own]]).nonzero()[0]
    used = np.bincount(names.rows[: names.starts[own]]).nonzero()[0]
    sizes = np.sqrt(survey.length)
    start = min(0 if survey.headline is None else survey.headline + 1, len(sizes) - 1)
    opening = slice(start, start + OPENING_BLOCKS)
    levels = (_traits(survey, opening)[:, None] - np.arange(LEVELS)).clip(0, 1)
    values = (
        np.full(len(used), 2 * (len(used) + FEW_WORDS) ** -0.5),
        np.full(len(stated), 1.2 * (len(stated) + 1) ** -0.5),
        _mix(ranges, sizes, range_rows),
        _mix(ranges[:, opening], sizes[opening], range_rows),
        levels.ravel() / 4,
    )
    rest = np.arange(2 * word_rows, profile_width(word_rows, range_rows))
    return np.concatenate((used, word_rows + stated, rest)), np.concatenate(values)


def _mix(ranges: Indices, sizes: Floats, range_rows: int) -> Floats:
    """How much of some blocks, by their sizes, falls in each range."""
    mix = np.bincount(ranges.ravel(), sizes[None].repeat(len(ranges), axis=0).ravel(), range_rows)
    return np.asarray(2 * np.sqrt(mix / mix.sum()))


def _traits(survey: Survey, opening: slice) -> Floats:
    """What sets an article apart from a list of articles, each from zero to about `LEVELS`."""
    is_prose, path = survey.is_sentence, survey.address_path
    prose = survey.length * is_prose
    by_flow = np.bincount(survey.flow, prose)
    echoes = survey.echoes[opening] @ is_prose[opening] / (prose[opening].sum() + 1)
    headline = 0 if survey.headline is None else survey.length[survey.headline]
    return np.array([
        *np.log2(1 + np.array([headline, by_flow.max() / 100, 200 * echoes])),
        np.bincount(survey.flow[opening], is_prose[opening]).max(),
        6 * by_flow.max() / (by_flow.sum() + 1),
        survey.described is not None,
        path.count("/"),
        path.rpartition("/")[2].count("-"),
        sum(map(str.isdigit, path)) / 2,
    ])  # fmt: skip
