"""Describe how each block stands to the likely content, given a first chance for every block.

A block's mass is its length times its chance: the content that it is expected to hold. The density
of some blocks is their mass over their length.
"""

import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices, by_group, running
from webseam.extract._scoring.features import Features
from webseam.extract._scoring.survey import Survey

_TINY = 1e-6
_NEIGHBOURS = (-4, 15)


def describe_context(survey: Survey, chance: Floats) -> Features:
    mass = survey.length * chance
    total = float(mass.sum()) + _TINY
    own: Features = {
        "chance": chance,
        "relative chance": chance / (chance.max() + _TINY),
        "next chance": chance.take(survey.index + 1, mode="clip"),
        "heading's chance": chance[survey.heading],
        "chance of copies": by_group(survey.first_copy, chance) - chance,
        "relative length": survey.length * total / ((survey.length * mass).sum() + _TINY),
        "page mass": total,
    }
    return (
        own
        | _in_sequence(survey, mass, total)
        | _in_boxes(survey, mass, total)
        | _from_main_flow(survey, mass, total)
        | _in_groups(survey, mass, total)
    )


def _in_sequence(survey: Survey, mass: Floats, total: float) -> Features:
    masses, lengths, headline = running(mass), running(survey.length), survey.headline or 0
    waste = lengths - masses
    # The balance rises through content and falls through clutter. Past its deepest fall, as past
    # a row of teasers, even good prose is seldom the page's own.
    balance = (masses - waste)[headline + 1 :]
    deepest_fall = np.full(len(mass), -1.0)
    deepest_fall[headline:] = np.maximum.accumulate(np.maximum.accumulate(balance) - balance)
    features: Features = {
        "mass before": masses[:-1] / total,
        "mass since headline": masses[:-1] - masses[headline],
        "waste since headline": np.abs(waste[:-1] - waste[headline]),
        "deepest fall": deepest_fall,
    }
    for reach in _NEIGHBOURS:
        edge = survey.index + (reach > 0)
        near_mass = masses.take(edge + reach, mode="clip") - masses[edge]
        near_length = lengths.take(edge + reach, mode="clip") - lengths[edge]
        features[f"density of next {reach}"] = np.abs(near_mass) / (np.abs(near_length) + 1)
    return features


def _in_boxes(survey: Survey, mass: Floats, total: float) -> Features:
    held = survey.tree.within(mass)
    fit = 2 * held / (survey.box_length + total)  # The F1 of taking the box and nothing else.
    best = fit.argmax()
    around = held[survey.ancestors]
    density = (around - mass) / (survey.box_length[survey.ancestors] - survey.length + 1)
    return {
        "best fit": fit[best],
        "blocks from best box": _blocks_from(survey, best),
        "fit of own boxes": fit[survey.ancestors].max(axis=0) / (fit[best] + _TINY),
        "flow density": density[0],
        "fourth box density": density[3],
        "fourth box mass": around[3] / total,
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
        "classes down from main flow": tree.inherited(tree.has_class & ~around),
    }


def _blocks_from(survey: Survey, box: np.intp) -> Indices:
    """Each block's distance from a box: zero within it, and negative before it."""
    first, last = int(survey.tree.start[box]), int(survey.tree.end[box]) - 1
    return survey.index - np.minimum(np.maximum(survey.index, first), last)


def _in_groups(survey: Survey, mass: Floats, total: float) -> Features:
    groupings = {
        "path": survey.path,
        "look": survey.look,
        "siblings'": survey.flow,
        "under heading": survey.heading,
    }
    features: Features = {}
    for name, groups in groupings.items():
        held = by_group(groups, mass)
        features[f"{name} density"] = held / by_group(groups, survey.length)
        features[f"{name} mass"] = held / total
    return features
