"""Recognise the site's own clutter among a page's blocks. Each function flags one sort."""

import re

import numpy as np

from webseam.extract._metadata.pagination import NEXT_LABEL
from webseam.extract._scoring.arrays import Flags, by_group, precedes
from webseam.extract._scoring.survey import LEAST_SENTENCES, TAGS, is_one_of
from webseam.extract._scoring.texts import Link
from webseam.extract._selection.evidence import MAX_LABEL_LENGTH, Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.roles import Role

MAX_CARD_LENGTH = 500
LEAST_COPY_LENGTH = 60
MAX_FOOTER_LENGTH = 200
FOOTER_BLOCKS = 3
MAX_FORM_SHARE = 0.25

_COPYRIGHT = re.compile(r"©|All [Rr]ights [Rr]eserved|[Cc]opyright \d|版权所有\b|ICP备|無断転載")


def named_furniture(page: Evidence) -> Flags:
    """The blocks that are plainly the site's and not the page's, going by names alone."""
    named = page.roles.part(Role.FRAME | Role.NOISE)
    return (named & ~page.roles.line(Role.NOTE)) | page.ruled_out


def unnamed_furniture(page: Evidence, body: Flags) -> Flags:
    """The menus and footers of a small page that does not name them."""
    survey = page.survey
    # <div><a href="/">Home</a></div><h1>Rye</h1><p>…</p>
    # <div>© Weir Trust</div>
    is_at_foot = (survey.index >= len(body) - FOOTER_BLOCKS) & (survey.length < MAX_FOOTER_LENGTH)
    is_section = survey.is_heading[survey.heading] & (survey.heading == survey.index - 1)
    footers = page.matching(_COPYRIGHT, is_at_foot & ~(is_section & survey.is_sentence))
    prose = body & ~page.is_link & ~footers
    first, last = page.ends(prose if prose.any() else body)
    is_above = (survey.index < first) & (page.is_link | (survey.headline is not None))
    is_below = footers & (survey.index > last)
    return (is_above | is_below | _closing_menu(page, prose, last)) & ~page.in_landmark


def _closing_menu(page: Evidence, prose: Flags, last: int) -> Flags:
    """Bare links after the `last` prose, if they are too few beside it to be a listing."""
    survey = page.survey
    # <div><p>…</p><p><a href="https://archive.example/">A source, which stays</a></p></div>
    # <div><a href="/contact">Contact</a></div>
    is_source = (survey.link == Link.ELSEWHERE) & (survey.flow == survey.flow[last])
    is_content = is_source | survey.is_heading | page.in_landmark
    links: Flags = page.is_link & (survey.index > last) & ~is_content
    if page.kind is Kind.THREAD or page.length_of(links) >= page.length_of(prose) / 2:
        return np.zeros_like(links)
    return links & ~page.matching(NEXT_LABEL, links)


def forms(page: Evidence, body: Flags) -> Flags:
    """Forms, other than one that wraps the content."""
    tree = page.survey.tree
    is_form = tree.tag == TAGS["form"]
    if is_form.any():
        held = page.survey.held(body)
        is_form &= held < MAX_FORM_SHARE * held[0]
    return tree.inside(is_form)


def second_copies(page: Evidence, body: Flags) -> Flags:
    """Repeats of kept text: pull quotes, and what a page holds once for each size of screen."""
    survey, original = page.survey, page.survey.first_copy
    may_recur = survey.is_code | (survey.tag == TAGS["td"])
    is_copy = ~survey.is_original & body[original] & ~may_recur
    is_long: Flags = is_copy & (survey.length > LEAST_COPY_LENGTH)
    if not is_long.any():
        return is_long
    # <p>The wheel turns…</p><aside><q>The wheel turns…</q></aside>
    is_set_apart = is_long & (survey.path != survey.path[original])
    # <div class="wide"><h2>Rye</h2><p>…</p></div><div class="narrow"><h2>Rye</h2><p>…</p></div>
    # It takes the title too, since cards and sections may well have a paragraph in common.
    distance = (survey.index - original) * is_copy
    run = np.diff(distance, prepend=-1).astype(np.bool_).cumsum()
    is_titled_run = (by_group(run, is_long) > 0) & (by_group(run, survey.is_heading) > 0)
    found: Flags = is_set_apart | (is_copy & is_titled_run)
    if page.kind is Kind.THREAD:  # A quotation says what a reply is to.
        found &= ~survey.tree.inside(survey.tree.tag == TAGS["blockquote"])
    return found


def closing_cards(page: Evidence, body: Flags) -> Flags:
    """After the text, small boxes side by side that each lead to another page of the site."""
    survey, tree = page.survey, page.survey.tree
    # <div class="card"><h3><a href="/oats">Oats</a></h3><p>…</p></div>
    # <div class="card"><h3><a href="/spelt">Spelt</a></h3><p>…</p></div>
    leads_away = page.is_inward_link & (survey.link != Link.SAME_PAGE)
    is_title = leads_away & (survey.is_heading | (survey.length > MAX_LABEL_LENGTH))
    if np.count_nonzero(is_title) < 2:
        return np.zeros_like(body)
    is_small = (tree.size > 1) & (survey.box_length < MAX_CARD_LENGTH)
    is_card = is_small & (tree.within(is_title) > 0) & (tree.tag != TAGS["tr"])
    in_cards = tree.inside(is_card & (by_group(tree.series, is_card) > 1))
    text = (body & survey.is_sentence & ~in_cards).nonzero()[0]
    closing: Flags = in_cards & (survey.index > (text[-1] if len(text) else len(body)))
    return closing | (survey.is_heading & precedes(closing))


def teasers(page: Evidence, body: Flags) -> Flags:
    """Boxes outside the text's flow that hold only links into the site, under a short title."""
    survey, tree = page.survey, page.survey.tree
    # <div><b>Also read</b>
    #   <ul><li><a href="/oats">Oats</a></li></ul></div>
    is_titled = ~page.is_link[tree.start] & (survey.length[tree.start] < 2 * MAX_LABEL_LENGTH)
    is_all_links = (tree.within(page.is_inward_link) == tree.size - 1) & (tree.size > 1)
    is_minor = survey.box_length < page.length_of(body & ~page.is_link)
    # Beside a few sentences the links are the content, and beside an article they never are.
    is_minor |= page.kind is Kind.ARTICLE and (body & survey.is_sentence).sum() >= LEAST_SENTENCES
    is_in_text = is_one_of(tree.tag, "li table tr") | survey.around_headline
    return tree.inside(is_titled & is_all_links & is_minor & ~is_in_text)
