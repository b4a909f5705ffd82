"""Describe each block in numbers, before any is scored: what it is like, and what holds it.

The weights record these names. After a change here, `make train` rebuilds them.
"""

import numpy as np
from numpy.typing import ArrayLike

from webseam.extract._scoring.arrays import Flags, Floats, Matrix, by_group, running
from webseam.extract._scoring.survey import TAGS, Survey
from webseam.extract._scoring.texts import Mark

# A name, and either a value for each block or one for the whole page.
Features = dict[str, ArrayLike]

# Stands for the distance to a headline that the page lacks.
_FAR = 1e6
# So many boxes of one style side by side are cards or posts.
_LEAST_RECORDS = 3


def describe(survey: Survey) -> Features:
    return _own(survey) | _from_headline(survey) | _of_boxes(survey) | _of_groups(survey)


def stack(features: Features, count: int) -> Matrix:
    """A row for each feature and a column for each of `count` blocks."""
    matrix = np.empty((len(features), count), np.float32)
    for row, values in enumerate(features.values()):
        matrix[row] = values
    return matrix


def _own(survey: Survey) -> Features:
    length, counts, index = survey.length, survey.characters.counts, survey.index
    return {
        "length": length,
        "linked": survey.linked,
        "link": survey.link,
        "tag": survey.tag,
        "depth": survey.tree.depth[survey.box],
        "commas": counts[Mark.COMMA],
        "stops": counts[Mark.STOP],
        "separators": counts[Mark.SEPARATOR],
        "colons": counts[Mark.COLON],
        "echoes": survey.echoes / length,
        "last character": survey.characters.last,
        "from description": _FAR if survey.described is None else index - survey.described,
        "since copy": index - survey.first_copy,
        "copies": by_group(survey.first_copy),
        "since heading": index - survey.heading,
        "position": (length.cumsum() - length) / survey.box_length[0],
        "page length": survey.box_length[0],
    }


def _from_headline(survey: Survey) -> Features:
    headline, tree = survey.headline, survey.tree
    if headline is None:
        distances = (f"{what} from headline" for what in ("blocks", "text", "links", "boxes"))
        return dict.fromkeys((*distances, "share with headline", "in headline's article"), _FAR)
    lengths, links = running(survey.length), running(survey.linked > 0.5)
    around = survey.around_headline
    shared = tree.inherited(around).astype(np.intp)
    return {
        "blocks from headline": survey.index - headline,
        "text from headline": lengths[:-1] - lengths[headline + 1],
        "links from headline": links[:-1] - links[headline + 1],
        "boxes from headline": around.sum() - shared,
        "share with headline": survey.box_length[around][shared - 1] / lengths[-1],
        "in headline's article": _inside_if_any(survey, around & (tree.tag == TAGS["article"])),
    }


def _inside_if_any(survey: Survey, boxes: Flags) -> Floats | float:
    """1 for blocks in the boxes and 0 for the others. Without such a box, that tells nothing."""
    return survey.tree.inherited(boxes) if boxes.any() else 0.5


def _of_boxes(survey: Survey) -> Features:
    tree, length = survey.tree, survey.box_length
    flow, second, third, fourth = survey.ancestors
    linked = survey.held(survey.linked) / length
    mean_length = length / tree.size
    has_price = survey.characters.counts[Mark.CURRENCY] > 0
    siblings = by_group(tree.series)
    is_record = (siblings >= _LEAST_RECORDS) & (tree.size > 1)
    return {
        "flow size": tree.size[flow],
        "flow linked": linked[flow],
        "flow mean length": mean_length[flow],
        "flow echoes": (tree.within(survey.echoes) / length)[flow],
        "second box share": length[second] / length[0],
        "second box linked": linked[second],
        "second box mean length": mean_length[second],
        "third box images": (tree.images / tree.size)[third],
        "third box prices": (tree.within(has_price) / tree.size)[third],
        "fourth box linked": linked[fourth],
        "fourth box mean length": mean_length[fourth],
        "fellow records": tree.inherited(siblings * is_record),
        "in main": _inside_if_any(survey, tree.tag == TAGS["main"]),
    }


def _of_groups(survey: Survey) -> Features:
    length, page_length = survey.length, survey.box_length[0]
    of_look = by_group(survey.look, length)
    return {
        "path share": by_group(survey.path, length) / page_length,
        "look length": of_look / survey.look_size,
        "look size": survey.look_size,
        "look share": of_look / page_length,
        "length under heading": by_group(survey.heading, length),
    }
