"""Choose the body of a page, its main content proper, from the blocks' scores."""

import numpy as np

from webseam.extract._dom.layout import Table
from webseam.extract._scoring.arrays import Flags, by_group, near, precedes
from webseam.extract._selection import articles, clutter, shops, threads
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.manuals import whole_manual
from webseam.extract._selection.roles import Role

LEAST_CHANCE = 0.1
# The cut, as a share of the one that the chances call for. They run low for a listing's cards.
STRICTNESS = {
    Kind.ARTICLE: 1.0,
    Kind.MANUAL: 0.8,
    Kind.THREAD: 1.0,
    Kind.PRODUCT: 1.2,
    Kind.LISTING: 0.55,
    Kind.OTHER: 0.9,
}
CODE_REACH = 3
LEAST_TABLE_SHARE = 1 / 3


def choose_body(page: Evidence, tables: list[Table]) -> Flags:
    """The blocks above the cut, with their gaps filled and the clutter of their kind trimmed."""
    body = page.chance >= _threshold(page)
    if not body.any():
        return body
    if page.kind is Kind.MANUAL:
        return whole_tables(page, whole_manual(page, body), tables)
    body |= _gaps(page, body)
    if page.kind is Kind.PRODUCT:
        body |= shops.specifications(page, body) | (page.survey.index == page.survey.headline)
    elif page.kind is Kind.THREAD:
        body |= threads.missed_replies(page, body)
    elif page.kind is Kind.ARTICLE:
        body &= ~articles.closing_teasers(page)
    for trimming in filter(np.count_nonzero, _trimmings(page, body)):
        # What holds most of the body is the content, whatever it is called.
        if page.length_of(body & trimming) < page.length_of(body) / 2:
            body &= ~trimming
    if page.kind is Kind.ARTICLE:
        body |= articles.missed_text(page, body)
    return whole_tables(page, body, tables)


def _threshold(page: Evidence) -> float:
    """The cut with the best expected F1, which is half of that F1."""
    length = page.survey.length
    order = np.argsort(-page.chance, kind="stable")
    found = (length * page.chance)[order].cumsum()
    expected = 2 * found / (length[order].cumsum() + found[-1])
    return max(LEAST_CHANCE, STRICTNESS[page.kind] * float(expected.max()) / 2)


def _gaps(page: Evidence, body: Flags) -> Flags:
    """Paragraphs, subheadings and code between kept paragraphs of the same flow."""
    survey = page.survey
    paragraphs = (body & page.is_paragraph).nonzero()[0]
    first, last = np.full(len(survey.tree.boxes), len(body)), np.full(len(survey.tree.boxes), -1)
    np.minimum.at(first, survey.flow[paragraphs], paragraphs)
    np.maximum.at(last, survey.flow[paragraphs], paragraphs)
    is_between = (first[survey.flow] < survey.index) & (survey.index < last[survey.flow])
    # <p>kept</p><p>Yes.</p><h2>Rye</h2><p>kept</p>
    is_like_body = by_group(survey.look, body) > survey.look_size / 2
    is_title = survey.is_heading & precedes(body)
    is_text: Flags = is_between & (is_like_body | is_title) & ~page.is_inward_link
    # <p>kept</p><pre>mill --grind</pre>
    is_sample = survey.is_code & near(body, CODE_REACH)
    return (is_text | is_sample) & ~page.roles.part(Role.NOISE)


def _trimmings(page: Evidence, body: Flags) -> list[Flags]:
    """The sorts of block that the scorer may mistake for content on this kind of page."""
    trimmings = [page.buttons, clutter.second_copies(page, body)]
    if page.kind is Kind.ARTICLE:
        trimmings += articles.surroundings(page, body)
    elif page.kind is Kind.THREAD:
        trimmings += threads.surroundings(page, body)
    elif page.kind is Kind.PRODUCT:
        trimmings += [page.controls, clutter.closing_cards(page, body)]
    elif page.kind is Kind.LISTING:
        trimmings += [page.controls, clutter.forms(page, body), page.roles.part(Role.NOISE)]
    else:
        trimmings.append(page.controls)
    if page.survey.is_small:
        trimmings += [page.roles.part(Role.NOISE), clutter.unnamed_furniture(page, body)]
    return trimmings


def whole_tables(page: Evidence, kept: Flags, tables: list[Table]) -> Flags:
    """Keep each table whole if enough of its text was chosen, and otherwise drop it."""
    whole = kept.copy()
    for table in tables:
        cells = slice(*page.survey.in_layout.searchsorted([table.box.start, table.box.end]))
        length = page.survey.length[cells]
        whole[cells] = length[kept[cells]].sum() >= LEAST_TABLE_SHARE * length.sum()
    return whole
