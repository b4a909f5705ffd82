"""Describe the boxes that may be the one around a page's content, so that trees can choose.

The box with most likely text is often the wrong one: a short article is outweighed by the teasers,
notices and comments around it. Its place by the headline, and its subject, give it away.
"""

import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices, by_group
from webseam.extract._scoring.features import Features
from webseam.extract._scoring.survey import Survey

MAX_CANDIDATES = 48
LEAST_CANDIDATE_MASS = 0.01

_TINY = 1e-6


def candidates(survey: Survey, mass: Floats) -> Indices:
    """The boxes with most mass. Of several around the same blocks, the outermost stands for all."""
    tree = survey.tree
    held = tree.within(mass)
    is_distinct = tree.size != tree.size[tree.parent]
    # A paragraph among others is no candidate, unless it is all that its page has.
    is_paragraph = (tree.size == 1) & (by_group(tree.series) > 1)
    is_candidate = is_distinct & ~is_paragraph & (held > LEAST_CANDIDATE_MASS * held[0])
    is_candidate[0] = True
    found: Indices = is_candidate.nonzero()[0]
    return found[np.argsort(-held[found], kind="stable")[:MAX_CANDIDATES]]


def describe_boxes(
    survey: Survey, chance: Floats, evidence: dict[str, Floats], boxes: Indices
) -> Features:
    tree, length = survey.tree, survey.length
    mass, is_link = length * chance, survey.linked > 0.5
    amounts = np.array([
        length, mass, mass * chance, mass * length, is_link, survey.is_heading, survey.echoes,
        mass * (survey.look_size > 1), mass * evidence["steps"], mass * evidence["steps down"],
    ])  # fmt: skip
    totals = np.zeros((len(amounts), len(length) + 1))
    amounts.cumsum(axis=1, out=totals[:, 1:])
    start, end = tree.start[boxes], tree.end[boxes]
    before, after = totals[:, start], totals[:, end]
    size, held, sure, long, links, headings, echoes, alike, steps, falls = after - before + _TINY
    page_size, page_mass = totals[:2, -1] + _TINY
    headline = survey.headline or 0
    since = before - totals[:, headline, None]
    described = survey.described
    blocks, direct = end - start, np.bincount(survey.flow, mass, len(tree.size))
    return {
        "fit": 2 * held / (size + page_mass),
        "mass": held,
        "mass share": held / page_mass,
        "density": held / size,
        "sureness": sure / held,
        "paragraph length": long / held,
        "direct mass": direct[survey.innermost[boxes]] / held,
        "share of parent": held / (tree.within(mass)[tree.parent[boxes]] + _TINY),
        "links": links / blocks,
        "headings": headings / blocks,
        "echoes": echoes / size / (totals[6, -1] / page_size + _TINY),
        "alike": alike / held,
        "steps": steps / held,
        "steps down": falls / held,
        "holds headline": -1 if survey.headline is None else (start <= headline) & (headline < end),
        "holds description": 0.5 if described is None else (start <= described) & (described < end),
        "blocks to end": end - headline,
        "mass since headline": since[1],
        "waste since headline": since[0] - since[1],
        "links since headline": since[4],
        "mass after": (page_mass - after[1]) / held,
    }
