"""Read a page from its headline, where a short text would be outweighed by the site around it."""

import numpy as np

from webseam.extract._scoring.arrays import Flags, by_group, running
from webseam.extract._scoring.survey import LEAST_SENTENCES, OPENING_BLOCKS, Survey, is_one_of
from webseam.extract._scoring.texts import Link
from webseam.extract._selection.roles import Role, Roles

LEAST_TEASERS, LEAST_TEASER_LENGTH = 5, 20
LINKED_SHARE = 0.6
MAX_NOTICE_LENGTH, MAX_BANNER_LENGTH = 600, 3_000


def rankings(survey: Survey) -> Flags:
    """Boxes that hold little but the titles of the site's other pages."""
    tree = survey.tree
    # <div><h2>Most read</h2><ul><li><a href="/oats">Oats are dear this year</a></li>…</ul></div>
    is_link = (survey.linked > 0.5) & (survey.link == Link.SAME_SITE)
    has_teasers = tree.within(is_link & (survey.length > LEAST_TEASER_LENGTH)) >= LEAST_TEASERS
    is_links = survey.held(is_link) > LINKED_SHARE * survey.box_length
    is_ranking = has_teasers & is_links & (tree.within(survey.is_sentence) == 0)
    # but not <h1>Reports</h1><div><p>…</p><p>…</p><p>…</p><div>links</div></div>
    text = survey.flow[survey.opening_text.argmax()]
    if survey.opening_text.any() and not survey.around_headline[text]:
        is_ranking &= (tree.start < tree.start[text]) | (tree.start >= tree.end[text])
    return tree.inside(is_ranking & ~is_one_of(tree.tag, "ul table tr") & ~survey.around_headline)


def notices(survey: Survey, roles: Roles) -> Flags:
    """The boxes that are named as the site's notices, and stand apart from the page's own text."""
    tree, headline = survey.tree, survey.headline or 0
    is_named = roles.boxes(Role.CONSENT | Role.ANNOUNCEMENT) & ~survey.around_headline
    is_named &= survey.box_length < MAX_BANNER_LENGTH
    is_named[0] = False  # The body's class tells only whether consent was given.
    if not is_named.any():
        return np.zeros(len(survey.blocks), np.bool_)
    # <div class="notice">Be kind to others.</div><h1>Wheel stops</h1>
    is_above = tree.end <= headline
    # <div><h1>Wheel stops</h1><p>…</p><p>…</p><p>…</p></div><div class="notice">…</div>
    sentences = running(survey.is_sentence)
    is_enough = sentences[tree.end] - sentences[headline] >= LEAST_SENTENCES
    has_text = survey.around_headline & is_enough
    is_below = tree.start >= tree.end[has_text].min(initial=len(survey.blocks))
    # Several in a row, or one of several paragraphs, are what that text introduces.
    is_below &= (by_group(tree.series) == 1) & (tree.within(survey.is_sentence) < LEAST_SENTENCES)
    # <body><div id="cookie-bar">We use cookies.</div><div id="root"></div></body>
    has_button = tree.within(roles.anywhere(Role.CONTROL)) > 0
    asks = roles.boxes(Role.CONSENT) & (has_button | (survey.box_length < MAX_NOTICE_LENGTH))
    return tree.inside(is_named & (is_above | is_below | asks)) & ~roles.anywhere(Role.LANDMARK)


def around_thread(survey: Survey) -> Flags:
    """The rankings, and what stands above a thread's title, if posts follow that title."""
    headline = survey.headline or 0
    if survey.is_sentence[headline : headline + 2 * OPENING_BLOCKS].sum() < LEAST_SENTENCES:
        return np.zeros(len(survey.blocks), np.bool_)
    found: Flags = (survey.index < headline) | rankings(survey)
    return found
