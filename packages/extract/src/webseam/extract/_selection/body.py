"""Choose the body of a page, its main content proper, from the blocks' scores."""

import numpy as np

from webseam.extract._dom.layout import Table
from webseam.extract._scoring.scorer import Scores
from webseam.extract._scoring.survey import Survey, by_group, near
from webseam.extract._scoring.words import Flags
from webseam.extract._selection.clutter import Clutter
from webseam.extract._selection.roles import Roles

LEAST_CHANCE = 0.15
SURE_CHANCE = 0.8
PARAGRAPH_LENGTH = 80
STORY_LENGTH = 1_000  # Enough to be the article, however many comments follow.
# Outside articles the labels disagree on what counts, and a lower cut loses less at no cost in F1.
LENIENCE = 0.82


def choose_body(
    survey: Survey, scores: Scores, roles: Roles, clutter: Clutter, tables: list[Table]
) -> Flags:
    body = scores.chance >= _threshold(survey, scores)
    if not body.any():
        return body
    body |= _gaps(survey, body) & ~roles.part("noise")
    trimmings = [clutter.buttons]
    if scores.kind == "article":
        story = body & ~roles.part("comment")
        body = story if survey.length[story].sum() > STORY_LENGTH else body
        trimmings += _around_article(survey, scores, roles, clutter, body)
    if scores.kind == "forum":
        trimmings.append(roles.part("signature"))
    if survey.is_small:
        trimmings += [roles.part("noise"), clutter.teasers, clutter.strays(body, scores.kind)]
    for trimming in trimmings:
        # What holds most of the body is the content, whatever it is called.
        if survey.length[body & trimming].sum() < survey.length[body].sum() / 2:
            body &= ~trimming
    return _whole_tables(survey, body, tables)


def _threshold(survey: Survey, scores: Scores) -> float:
    """The cut with the best expected F1, which is half of that F1."""
    order = np.argsort(-scores.chance)
    found = (survey.length * scores.chance)[order].cumsum()
    expected = 2 * found / (survey.length[order].cumsum() + found[-1])
    lenience = 1 if scores.kind == "article" else LENIENCE
    return max(LEAST_CHANCE, lenience * float(expected.max()) / 2)


def _gaps(survey: Survey, body: Flags) -> Flags:
    """Paragraphs, subheadings and code between kept blocks of the same flow of text."""
    index = np.arange(len(body))
    flow = survey.ancestors[0]
    first, last = np.full(len(survey.boxes), len(body)), np.full(len(survey.boxes), -1)
    prose = np.flatnonzero(body & (survey.length > PARAGRAPH_LENGTH))
    np.minimum.at(first, flow[prose], prose)
    np.maximum.at(last, flow[prose], prose)
    is_between = (first[flow] < index) & (index < last[flow])
    is_like_body = by_group(survey.look, body) > by_group(survey.look) / 2
    is_text = is_like_body & (survey.linked < 0.7)
    is_title = survey.is_heading & (survey.linked < 0.5) & np.append(body[1:], False)
    gaps: Flags = (is_between & (is_text | is_title)) | (survey.is_code & near(body, 3))
    return gaps


def _around_article(
    survey: Survey, scores: Scores, roles: Roles, clutter: Clutter, body: Flags
) -> list[Flags]:
    """What surrounds an article's text, and the scorer may take for it."""
    held = survey.within(survey.length * body)
    story = np.flatnonzero(held >= 0.85 * held[0])[-1]
    is_after_story = np.arange(len(body)) >= survey.end[story]
    trimmings = [
        is_after_story & (scores.chance < SURE_CHANCE),
        clutter.teasers,
        clutter.pointers(body),
        roles.part("caption"),
        roles.part("comment"),
        roles.part("noise") & (survey.length < PARAGRAPH_LENGTH),
        roles.line("byline") & (survey.counts["stop"] == 0),
    ]
    if survey.headline is not None:
        trimmings.append(survey.first_copy == survey.first_copy[survey.headline])
    return trimmings


def _whole_tables(survey: Survey, body: Flags, tables: list[Table]) -> Flags:
    """Keep each table whole if a third of its text was chosen, and otherwise drop it."""
    whole = body.copy()
    for table in tables:
        cells = slice(*survey.place.searchsorted([table.box.start, table.box.end]))
        length = survey.length[cells]
        whole[cells] = length[body[cells]].sum() >= length.sum() / 3
    return whole
