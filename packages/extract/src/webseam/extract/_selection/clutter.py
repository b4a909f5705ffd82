"""Recognise the site's own clutter among a page's blocks. Each function flags one sort."""

import re

import numpy as np

from webseam.extract._metadata.pagination import NEXT_LABEL
from webseam.extract._scoring.arrays import Flags, by_group, pairs, precedes
from webseam.extract._scoring.survey import TAGS, is_one_of
from webseam.extract._scoring.texts import Link
from webseam.extract._selection.evidence import MAX_LABEL_LENGTH, Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.roles import Role

MAX_NOTICE_LENGTH = 600
MAX_CARD_LENGTH = 500
LEAST_ECHO_LENGTH = 60
MAX_FOOTER_LENGTH = 200
FOOTER_BLOCKS = 3
MAX_FORM_SHARE = 0.25

_COPYRIGHT = re.compile(r"©|all rights reserved|copyright \d|版权所有|ICP备|無断転載", re.I)


def furniture(page: Evidence) -> Flags:
    """What is plainly the site's and not the page's, going by names alone."""
    named = page.roles.part(Role.FRAME | Role.NOISE) | _consent_notices(page)
    return named & ~page.roles.line(Role.NOTE)


def _consent_notices(page: Evidence) -> Flags:
    """A cookie notice, even where it is all the text that an empty page has."""
    survey, headline = page.survey, page.survey.headline
    notices = page.roles.boxes(Role.CONSENT) & (survey.box_length < MAX_NOTICE_LENGTH)
    notices[0] = False  # The body's class tells only whether consent was given.
    if headline is not None:
        notices &= ~survey.tree.around(headline, headline)
    return survey.tree.inside(notices) & ~page.in_landmark


def strays(page: Evidence, body: Flags) -> Flags:
    """The menus and footers of a small page that does not name them."""
    survey, is_link = page.survey, page.is_link
    is_at_foot = (survey.index >= len(body) - FOOTER_BLOCKS) & (survey.length < MAX_FOOTER_LENGTH)
    footers = page.matching(_COPYRIGHT, is_at_foot)
    is_prose = body & ~is_link & ~footers
    first, last = page.ends(is_prose if is_prose.any() else body)
    is_above = (survey.index < first) & (is_link | (survey.headline is not None))
    found = is_above | (footers & (survey.index > last))
    # Bare links are a menu when they are few beside the text, and a listing when they are not.
    links = is_link & (survey.index > last) & ~survey.is_heading & ~page.in_landmark
    links &= (survey.link != Link.ELSEWHERE) | (survey.flow != survey.flow[last])
    if page.kind is not Kind.THREAD and page.length_of(links) < page.length_of(is_prose) / 2:
        found |= links & ~page.matching(NEXT_LABEL, links)
    return found & ~page.in_landmark


def forms(page: Evidence, body: Flags) -> Flags:
    """Forms, other than one that wraps the content."""
    tree = page.survey.tree
    is_form = tree.tag == TAGS["form"]
    if not is_form.any():
        return np.zeros_like(body)
    held = tree.within(page.survey.length * body)
    return tree.inside(is_form & (held < MAX_FORM_SHARE * held[0]))


def echoes(page: Evidence, body: Flags) -> Flags:
    """Second copies of kept text: pull quotes, and what a page holds once for each size of screen.

    A copy under the same tags is an echo only if its title is repeated with it, since cards and
    sections may well have a paragraph in common.
    """
    survey, original = page.survey, page.survey.first_copy
    is_copy = (original != survey.index) & body[original]
    is_copy &= ~survey.is_code & (survey.tag != TAGS["td"])
    is_long: Flags = is_copy & (survey.length > LEAST_ECHO_LENGTH)
    if not is_long.any():
        return is_long
    distance = (survey.index - original) * is_copy
    run = np.diff(distance, prepend=-1).astype(np.bool_).cumsum()
    is_titled_run = (by_group(run, is_long) > 0) & (by_group(run, survey.is_heading) > 0)
    found: Flags = (is_long & (survey.path != survey.path[original])) | (is_copy & is_titled_run)
    if page.kind is Kind.THREAD:  # A quotation says what a reply is to.
        found &= ~survey.tree.inside(survey.tree.tag == TAGS["blockquote"])
    return found


def closing_cards(page: Evidence, body: Flags) -> Flags:
    """After the text, small boxes side by side that each lead to another page of the site."""
    survey, tree = page.survey, page.survey.tree
    is_title = page.is_inward_link & (survey.link != Link.SAME_PAGE)
    is_title &= survey.is_heading | (survey.length > MAX_LABEL_LENGTH)
    if np.count_nonzero(is_title) < 2:
        return np.zeros_like(body)
    is_card = (tree.size > 1) & (survey.box_length < MAX_CARD_LENGTH) & (tree.within(is_title) > 0)
    is_card &= tree.tag != TAGS["tr"]
    cards = tree.inside(is_card & (by_group(pairs(tree.style, tree.parent), is_card) > 1))
    text = (body & page.is_paragraph & ~cards).nonzero()[0]
    cards &= survey.index > (text[-1] if len(text) else len(body))
    return cards | (survey.is_heading & precedes(cards))


def teasers(page: Evidence, body: Flags) -> Flags:
    """Boxes outside the text's flow that hold only links into the site, under a short title."""
    survey, tree = page.survey, page.survey.tree
    links = tree.within(page.is_inward_link)
    is_titled = ~page.is_link[tree.start] & (survey.length[tree.start] < 2 * MAX_LABEL_LENGTH)
    is_list = is_titled & (links == tree.size - 1) & (links > 0)
    is_list &= ~is_one_of(tree.tag, "li table tr")
    is_list &= survey.box_length < page.length_of(body & ~page.is_link)
    if survey.headline is not None:
        is_list &= ~tree.around(survey.headline, survey.headline)
    return tree.inside(is_list)
