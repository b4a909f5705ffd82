"""Describe each block in numbers: what it is like, and what its surroundings are like.

No feature here reads a word's meaning, so all of them hold in any language. Changing one means
rebuilding the weights with `make train`.
"""

import numpy as np
from numpy.typing import ArrayLike

from webseam.extract._scoring.forest import Matrix
from webseam.extract._scoring.survey import Survey, by_group, running
from webseam.extract._scoring.words import Floats

Features = dict[str, ArrayLike]

_TAG_GROUPS = (
    "p", "blockquote", "pre", "li", "td th", "dt dd", "h2", "h3", "h4 h5 h6", "h1", "div",
    "figcaption caption", "button summary",
)  # fmt: skip
_TAGS = {tag: code for code, tags in enumerate(_TAG_GROUPS, 1) for tag in tags.split()}
# The ancestors for which each measure of a box earns its cost.
_LEVELS = {
    "share": (1, 3), "size": (0, 3), "linked": (0, 1, 3), "mean length": (0, 1, 3),
    "images": (0, 2), "prices": (2,), "headings": (2,),
}  # fmt: skip
_FAR = 1e6
_TINY = 1e-6


def describe(survey: Survey) -> Features:
    """What can be said of each block before any is scored."""
    return _own(survey) | _from_headline(survey) | _of_ancestors(survey) | _of_groups(survey)


def _own(survey: Survey) -> Features:
    length, counts, index = survey.length, survey.counts, np.arange(len(survey.blocks))
    tag = np.array([_TAGS.get(block.box.tag, 0) for block in survey.blocks])
    total = survey.box_length[0]
    features: Features = {
        "length": length,
        "linked": survey.linked,
        "tag": tag,
        "depth": np.array([block.box.depth for block in survey.blocks]),
        "commas": counts["comma"],
        "stops": counts["stop"],
        "separators": counts["separator"],
        "capitals": counts["capital"] / length,
        "last character": survey.last_character,
        "since copy": index - survey.first_copy,
        "copies": by_group(survey.first_copy),
        "since heading": index - survey.heading,
        "position": (length.cumsum() - length) / total,
        "page length": total,
    }
    features["next tag"] = tag.take(index + 1, mode="clip")
    return features


def _from_headline(survey: Survey) -> Features:
    labels = ("blocks from headline", "text from headline", "share with headline", "boxes apart")
    headline = survey.headline
    if headline is None:
        return dict.fromkeys(labels, _FAR)
    lengths = running(survey.length)
    around = (survey.start <= headline) & (survey.end > headline)
    common = survey.inherited(around.astype(np.float64)).astype(np.intp)
    values = (
        np.arange(len(survey.blocks)) - headline,
        lengths[:-1] - lengths[headline + 1],
        survey.box_length[around][common - 1] / lengths[-1],
        around.sum() - common,
    )
    return dict(zip(labels, values, strict=True))


def _of_ancestors(survey: Survey) -> Features:
    size, length = survey.end - survey.start, survey.box_length
    of_boxes = {
        "share": length / length[0],
        "size": size,
        "linked": survey.within(survey.length * survey.linked) / length,
        "mean length": length / size,
        "images": survey.images / size,
        "prices": survey.within(survey.counts["currency"] > 0) / size,
        "headings": survey.within(survey.is_heading) / size,
    }
    return {
        f"ancestor {level} {name}": values[survey.ancestors[level]]
        for name, values in of_boxes.items()
        for level in _LEVELS[name]
    }


def _of_groups(survey: Survey) -> Features:
    features: Features = {}
    for name, groups in (("path", survey.path), ("look", survey.look)):
        size, length = by_group(groups), by_group(groups, survey.length)
        features[f"{name} size"] = size
        features[f"{name} share"] = length / survey.box_length[0]
        features[f"{name} mean length"] = length / size
    return features


def surround(survey: Survey, chance: Floats) -> Features:
    """How each block stands to the likely content, given a first `chance` for every block."""
    mass = survey.length * chance
    return (
        {"chance": chance, "relative chance": chance / (chance.max() + _TINY)}
        | _in_sequence(survey, chance, mass)
        | _in_tree(survey, mass)
        | _in_groups(survey, chance, mass)
    )


def _in_sequence(survey: Survey, chance: Floats, mass: Floats) -> Features:
    index = np.arange(len(chance))
    masses, lengths, misses = running(mass), running(survey.length), running(1 - chance)
    headline, waste = survey.headline or 0, lengths - masses
    features: Features = {
        "mass": masses[-1],
        "mass before": masses[:-1] / (masses[-1] + _TINY),
        "waste since headline": np.abs(waste[:-1] - waste[headline]),
        "misses since headline": np.abs(misses[:-1] - misses[headline]),
    }
    for step in (-1, 1):
        features[f"chance {step}"] = chance.take(index + step, mode="clip")
    for reach in (-4, 4, 15):
        near = index + (reach > 0)
        near_mass = masses.take(near + reach, mode="clip") - masses[near]
        near_length = lengths.take(near + reach, mode="clip") - lengths[near]
        features[f"density {reach}"] = np.abs(near_mass) / (np.abs(near_length) + 1)
    return features


def _in_tree(survey: Survey, mass: Floats) -> Features:
    held, total = survey.within(mass), mass.sum() + _TINY
    fit = 2 * held / (survey.box_length + total)  # The F1 of taking the box and nothing else.
    best = fit.argmax()
    index = np.arange(len(mass))
    features: Features = {
        "best fit": fit[best],
        "from best box": index - index.clip(survey.start[best], survey.end[best] - 1),
        "ancestor fit": fit[survey.ancestors].max(axis=0) / (fit[best] + _TINY),
    }
    around = held[survey.ancestors]
    density = (around - mass) / (survey.box_length[survey.ancestors] - survey.length + 1)
    for level in range(len(around)):
        features[f"ancestor {level} density"] = density[level]
        features[f"ancestor {level} mass"] = around[level] / total
    return features


def _in_groups(survey: Survey, chance: Floats, mass: Floats) -> Features:
    total = mass.sum() + _TINY
    features: Features = {
        "heading chance": chance[survey.heading],
        "chance of copies": by_group(survey.first_copy, chance) - chance,
        "relative length": survey.length * total / ((survey.length * mass).sum() + _TINY),
    }
    groupings = {"path": survey.path, "look": survey.look, "passage": survey.heading}
    for name, groups in groupings.items():
        held = by_group(groups, mass)
        features[f"{name} density"] = held / by_group(groups, survey.length)
        features[f"{name} mass"] = held / total
    return features


def stack(features: Features, count: int) -> Matrix:
    """A row for each feature and a column for each block."""
    matrix = np.empty((len(features), count), np.float32)
    for row, values in enumerate(features.values()):
        matrix[row] = values
    return matrix
