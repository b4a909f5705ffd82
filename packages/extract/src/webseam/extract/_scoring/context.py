"""Describe how each block stands to the likely content, given a first chance for every block.

A block's mass is its length times its chance: the content that it is expected to hold. The density
of some blocks is their mass over their length.
"""

import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices, by_group, running
from webseam.extract._scoring.features import Features
from webseam.extract._scoring.survey import Survey

_TINY = 1e-6
# A box whose foretold fit is lower than another's by this much is less likely by a factor of e.
_FIT_SCALE = 0.04


def describe_context(survey: Survey, chance: Floats) -> Features:
    mass = survey.length * chance
    total = float(mass.sum()) + _TINY
    own: Features = {
        "chance": chance,
        "relative chance": chance / (chance.max() + _TINY),
        "heading's chance": chance[survey.heading],
        "chance of copies": by_group(survey.first_copy, chance) - chance,
        "page mass": total,
    }
    return (
        own
        | _in_sequence(survey, mass)
        | _in_boxes(survey, mass, total)
        | _from_main_flow(survey, mass, total)
        | _in_groups(survey, mass, total)
    )


def describe_place(survey: Survey, chance: Floats, boxes: Indices, fits: Floats) -> Features:
    """Where each block lies from the content's box, given the F1 foretold for some `boxes`."""
    tree, best = survey.tree, boxes[fits.argmax()]
    odds = np.zeros(len(tree.size))
    odds[boxes] = np.exp((fits - fits.max()) / _FIT_SCALE)
    within = tree.inherited(odds / odds.sum())
    masses = running(survey.length * chance * within)
    return {
        "within": within,
        "chance within": chance * within,
        "foretold fit": fits.max(),
        "blocks from content's box": _blocks_from(survey, best),
        "content": masses[-1],
        "content after": masses[-1] - masses[1:],
    }


def _in_sequence(survey: Survey, mass: Floats) -> Features:
    masses, lengths, headline = running(mass), running(survey.length), survey.headline or 0
    waste = lengths - masses
    # The balance rises through content and falls through clutter. Past its deepest fall, as past
    # a row of teasers, even good prose is seldom the page's own.
    balance = (masses - waste)[headline + 1 :]
    deepest_fall = np.full(len(mass), -1.0)
    deepest_fall[headline:] = np.maximum.accumulate(np.maximum.accumulate(balance) - balance)
    return {
        "mass since headline": masses[:-1] - masses[headline],
        "waste since headline": np.abs(waste[:-1] - waste[headline]),
        "deepest fall": deepest_fall,
    }


def _in_boxes(survey: Survey, mass: Floats, total: float) -> Features:
    held = survey.tree.within(mass)
    fit = 2 * held / (survey.box_length + total)  # The F1 of taking the box and nothing else.
    best, fourth = fit.max(), survey.ancestors[3]
    others = survey.box_length[fourth] - survey.length
    return {
        "best fit": best,
        "fit of own boxes": fit[survey.ancestors].max(axis=0) / (best + _TINY),
        "fourth box density": (held[fourth] - mass) / (others + 1),
        "fourth box mass": held[fourth] / total,
    }


def _from_main_flow(survey: Survey, mass: Floats, total: float) -> Features:
    """How far each block is from the box with most mass directly in it, as an article's text."""
    tree = survey.tree
    direct = np.bincount(survey.flow, mass)
    main = direct.argmax()
    around = tree.around(tree.start[main], tree.end[main] - 1)
    shared = tree.inherited(around)
    return {
        "main flow's mass": direct[main] / total,
        "blocks from main flow": _blocks_from(survey, main),
        "boxes up from main flow": around.sum() - shared,
        "boxes down from main flow": tree.depth[survey.box] + 1 - shared,
    }


def _blocks_from(survey: Survey, box: np.intp) -> Indices:
    """Each block's distance from a box: zero within it, and negative before it."""
    first, last = int(survey.tree.start[box]), int(survey.tree.end[box]) - 1
    return survey.index - np.minimum(np.maximum(survey.index, first), last)


def _in_groups(survey: Survey, mass: Floats, total: float) -> Features:
    of_path, of_look = by_group(survey.path, mass), by_group(survey.look, mass)
    return {
        "path density": of_path / by_group(survey.path, survey.length),
        "path mass": of_path / total,
        "look density": of_look / by_group(survey.look, survey.length),
        "look mass": of_look / total,
        "siblings' mass": by_group(survey.flow, mass) / total,
        "under heading mass": by_group(survey.heading, mass) / total,
    }
