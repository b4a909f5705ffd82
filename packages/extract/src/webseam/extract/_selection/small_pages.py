"""On a small page, keep all that nothing marks as the site's.

The scorer learned from larger pages, and a few stray lines cost an agent less than a lost one.
"""

import numpy as np

from webseam.extract._scoring.arrays import Flags, by_group
from webseam.extract._scoring.survey import TAGS
from webseam.extract._selection import articles, clutter, headings
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.roles import Role

# Up to this many characters of doubtful text cost too little to risk dropping them.
CHEAP_LENGTH = 2_500
FAINT_CHANCE = 0.03
# So many paragraphs show where an article is, with or without a landmark.
LEAST_PARAGRAPHS = 3


def unmarked_text(page: Evidence, body: Flags) -> Flags:
    """The blocks around the body that no rule takes for clutter, if they are few."""
    rest = _region(page, body) & ~body & ~_clutter(page, body)
    if page.kind is Kind.ARTICLE:
        is_in_text = page.span(body) | (by_group(page.survey.flow, body) > 1)
        rest &= is_in_text | (page.chance > articles.FAIR_CHANCE)
    elif page.kind is Kind.THREAD:  # Its ranks, counts and labels come again with every post.
        rest &= page.survey.is_sentence | page.survey.is_heading | (page.chance > FAINT_CHANCE)
    return rest if page.length_of(rest) < CHEAP_LENGTH else np.zeros_like(rest)


def all_there_is(page: Evidence, body: Flags, unframed: Flags) -> Flags:
    """The body of a page on which the scorer found next to nothing."""
    survey = page.survey
    found = unframed | (page.in_landmark & page.is_link)
    is_under_headline = survey.index >= (survey.headline or 0)
    if (found & is_under_headline & survey.is_sentence).any():
        found &= is_under_headline | body
    return found


def _clutter(page: Evidence, body: Flags) -> Flags:
    """The blocks that count as clutter on this kind of page."""
    found = _named_clutter(page, body) | clutter.unnamed_furniture(page, body)
    found |= clutter.second_copies(page, body)
    if page.kind not in (Kind.PRODUCT, Kind.THREAD):  # Their forms hold prices and posts.
        found |= clutter.forms(page, body)
    if page.kind is not Kind.LISTING:
        found |= clutter.teasers(page, body)
    if page.kind is Kind.ARTICLE:
        found |= clutter.closing_cards(page, body) | articles.named_clutter(page)
        found |= headings.promoted_lists(page)
    return found


def _region(page: Evidence, body: Flags) -> Flags:
    """The outermost `main` or `article` around the content, or else the whole page."""
    tree = page.survey.tree
    if page.kind is Kind.ARTICLE and (body & page.is_paragraph).sum() >= LEAST_PARAGRAPHS:
        return tree.blocks_of(page.box_around(body)) & ~page.is_inward_link
    is_landmark = tree.tag == TAGS["main"]
    if page.kind is not Kind.THREAD:
        is_landmark |= tree.tag == TAGS["article"]
    return tree.blocks_of((tree.around(*page.ends(body)) & is_landmark).argmax())


def _named_clutter(page: Evidence, body: Flags) -> Flags:
    """The parts that are named as noise, as comments, or as a frame outside the text."""
    roles = page.roles
    # <nav class="tabs"><button>Linux</button><button>Windows</button></nav>
    is_tab = roles.line(Role.SWITCH) & ~page.is_link
    noise = roles.part(Role.NOISE) & ~is_tab
    frame = roles.part(Role.FRAME) & ~page.span(body) & ~roles.part(Role.NOTE)
    if page.kind is Kind.THREAD:
        noise |= roles.part(Role.SIGNATURE)
        frame &= ~roles.part(Role.COMMENT)
    else:
        noise |= roles.part(Role.COMMENT)
    # <main><aside><p>£3.50</p><p>Ready in two days</p></aside></main>
    holds_offer = by_group(page.survey.flow, page.offers & ~page.is_link) > 0
    return noise | (frame & ~(holds_offer & page.in_landmark))
