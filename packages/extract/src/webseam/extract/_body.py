"""Choose the body of a page, its main content proper, from the blocks' scores."""

import numpy as np

from webseam.extract._clutter import buttons, strays, teasers
from webseam.extract._outline import Outline, by_group, running
from webseam.extract._page import Table
from webseam.extract._roles import Roles
from webseam.extract._scorer import Scores
from webseam.extract._words import Flags, Floats

LEAST_CHANCE = 0.1
PARAGRAPH_LENGTH = 80


def choose_body(outline: Outline, scores: Scores, roles: Roles, tables: list[Table]) -> Flags:
    body = scores.chance >= _threshold(outline.length, scores.chance)
    body |= _gaps(outline, body, roles)
    for trimming in _trimmings(outline, body, roles, scores.kind):
        # What holds most of the body is the content, whatever it is called.
        if outline.length[body & trimming].sum() < outline.length[body].sum() / 2:
            body &= ~trimming
    return _whole_tables(outline, body, tables)


def _threshold(length: Floats, chance: Floats) -> float:
    """The cut with the best expected F1 is half of that F1. A little less costs no F1."""
    order = np.argsort(-chance)
    found = (length * chance)[order].cumsum()
    expected = 2 * found / (length[order].cumsum() + found[-1])
    return max(LEAST_CHANCE, 0.46 * float(expected.max()))


def _gaps(outline: Outline, body: Flags, roles: Roles) -> Flags:
    """Paragraphs, subheadings and code between kept blocks of the same flow of text."""
    index = np.arange(len(body))
    flow = outline.ancestors[0]
    first, last = np.full(len(outline.boxes), len(body)), np.full(len(outline.boxes), -1)
    prose = np.flatnonzero(body & (outline.length > PARAGRAPH_LENGTH))
    np.minimum.at(first, flow[prose], prose)
    np.maximum.at(last, flow[prose], prose)
    is_between = (first[flow] < index) & (index < last[flow])
    is_like_body = by_group(outline.look, body) > by_group(outline.look) / 2
    is_text = is_like_body & (outline.linked < 0.7)
    is_title = outline.is_heading & (outline.linked < 0.5) & np.append(body[1:], False)
    is_code = np.array([block.language is not None for block in outline.blocks])
    totals = running(body)
    is_near = totals.take(index + 4, mode="clip") > totals.take(index - 3, mode="clip")
    gaps: Flags = (is_between & (is_text | is_title)) | (is_code & is_near)
    return gaps & ~roles.part("noise")


def _trimmings(outline: Outline, body: Flags, roles: Roles, kind: str) -> list[Flags]:
    """What the scorer may take for content, and is not."""
    trimmings = [buttons(outline, roles)]
    if kind == "article":
        trimmings += [
            roles.part("caption"),
            roles.part("comment"),
            roles.part("noise") & (outline.length < PARAGRAPH_LENGTH),
            roles.line("byline") & (outline.counts["stop"] == 0),
        ]
        if outline.headline is not None:
            trimmings.append(outline.first_copy == outline.first_copy[outline.headline])
    if kind == "forum":
        trimmings.append(roles.part("signature"))
    if outline.is_small and body.any():
        trimmings += [roles.part("noise"), teasers(outline)]
        trimmings.append(strays(outline, roles, body, kind == "forum"))
    return trimmings


def _whole_tables(outline: Outline, chosen: Flags, tables: list[Table]) -> Flags:
    """Keep or drop each table whole, as a third or more of its text was chosen or not."""
    chosen = chosen.copy()
    for table in tables:
        cells = slice(*outline.place.searchsorted([table.box.start, table.box.end]))
        length = outline.length[cells]
        chosen[cells] = length[chosen[cells]].sum() >= length.sum() / 3
    return chosen
