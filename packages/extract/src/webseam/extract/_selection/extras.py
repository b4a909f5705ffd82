"""Choose what to show beside the body: authors, prices, captions, replies, cards and images.

The scorer learned from labels that leave such things out, and from pages larger than many. An
agent loses more by a missing price than by a stray line, so this errs towards keeping.
"""

import numpy as np

from webseam.extract._dom.layout import Box, Layout
from webseam.extract._metadata.pagination import NEXT_LABEL
from webseam.extract._scoring.scorer import Scores
from webseam.extract._scoring.survey import Survey, by_group, pairs, running
from webseam.extract._scoring.words import Flags
from webseam.extract._selection.clutter import Clutter
from webseam.extract._selection.roles import Roles

# Up to this many characters of doubtful text cost a reader too little to risk dropping them.
CHEAP_LENGTH = 2_500
DOUBTFUL_CHANCE = 0.15
MAX_WRAPPERS = 8
OFFER_REACH = 30


def choose_extras(
    survey: Survey, scores: Scores, roles: Roles, clutter: Clutter, body: Flags
) -> Flags:
    span, is_thread = _span(survey, body), scores.kind == "forum"
    is_offer = roles.line("offer") | ((survey.counts["currency"] > 0) & (survey.length < 60))
    is_offer &= span | _near_headline(survey)
    candidates = _candidates(survey, roles, span, is_offer, is_thread)
    candidates &= ~(body | clutter.buttons | clutter.teasers)

    is_new = (survey.first_copy == np.arange(len(body))) | (survey.length < 40)
    is_doubtful = (scores.chance > DOUBTFUL_CHANCE) & is_new
    extras = span & (roles.part("caption") | roles.line("byline") | roles.part("note"))
    if scores.kind == "article":
        extras |= is_doubtful & span
    else:
        extras |= is_doubtful | is_offer | (_like(survey, body) & is_new)
    if is_thread:
        extras |= roles.line("byline") | roles.line("verdict") | roles.part("comment")
        extras |= span & _opens_post(survey, body)
    if survey.is_small:
        rest = candidates & ~clutter.strays(body, scores.kind)
        if survey.length[rest].sum() < CHEAP_LENGTH:
            extras = rest
    extras &= candidates
    if scores.kind != "article":
        extras |= _next_page_links(survey, roles)
    heads_something: Flags = np.append((body | extras)[1:], False)
    return extras | (candidates & survey.is_heading & heads_something)


def _candidates(
    survey: Survey, roles: Roles, span: Flags, is_offer: Flags, is_thread: bool
) -> Flags:
    """Blocks that nothing marks as belonging to the site."""
    noise = roles.part("noise") | roles.part("signature")
    noise |= roles.line("control") & ~roles.line("switch") & (survey.linked > 0.5)
    frame = roles.part("frame") & ~span & ~roles.part("note")
    if is_thread:
        frame &= ~roles.part("comment")
    else:
        noise |= roles.part("comment")
    if is_offer.any():  # A box with the price, and so the stock, is often an `aside`.
        holds_offer = by_group(survey.ancestors[0], is_offer & (survey.linked < 0.5)) > 0
        frame &= ~(holds_offer & roles.anywhere("landmark"))
    return _region(survey, roles, span, is_thread) & ~(noise | frame)


def with_images(layout: Layout, survey: Survey, shown: Flags) -> list[int]:
    """The indices in the page of the blocks shown, and of the images among them."""
    framed = shown.copy()
    if survey.headline is not None:
        framed[survey.headline] = True
    wanted = np.zeros(len(layout.blocks), np.bool_)
    wanted[survey.place] = shown
    ranks = running([bool(block.text) for block in layout.blocks]).astype(np.intp).tolist()
    totals = running(framed).tolist()
    for index, block in enumerate(layout.blocks):
        if not block.text:
            start, end = _text_around(block.box, ranks)
            # An image goes with the text on each side of it, or with most of its box's.
            before, after = max(start, ranks[index] - 1), min(end, ranks[index] + 1)
            beside = totals[after] - totals[before]
            is_mostly_shown = totals[end] - totals[start] > (end - start) / 2
            wanted[index] = beside > 0 and (beside == after - before or is_mostly_shown)
    return [int(index) for index in wanted.nonzero()[0].tolist()]


def _text_around(box: Box, ranks: list[int]) -> tuple[int, int]:
    """The range of text blocks in the nearest box that has any."""
    for _ in range(MAX_WRAPPERS):
        if box.parent is not None and ranks[box.start] == ranks[box.end]:
            box = box.parent
    return ranks[box.start], ranks[box.end]


def _span(survey: Survey, body: Flags) -> Flags:
    """From the headline, or else the body's first block, to the body's last."""
    ends = np.flatnonzero(body)
    span = np.zeros(len(body), np.bool_)
    span[min(ends[0], ends[0] if survey.headline is None else survey.headline) : ends[-1] + 1] = 1
    return span


def _region(survey: Survey, roles: Roles, content: Flags, is_thread: bool) -> Flags:
    """The outermost `main` or `article` around the content, or else the whole page."""
    holds = survey.within(content) == content.sum()
    landmarks = np.flatnonzero(holds & roles.boxes("landmark"))
    if is_thread:
        landmarks = landmarks[[survey.boxes[box].tag == "main" for box in landmarks]]
    box = landmarks[0] if len(landmarks) else 0
    index = np.arange(len(content))
    return (int(survey.start[box]) <= index) & (index < int(survey.end[box]))


def _next_page_links(survey: Survey, roles: Roles) -> Flags:
    found = roles.line("pager") & (survey.linked > 0)
    found[found] = [bool(NEXT_LABEL.search(survey.blocks[i].text)) for i in found.nonzero()[0]]
    return found


def _near_headline(survey: Survey) -> Flags:
    distance = np.arange(len(survey.blocks)) - (survey.headline or 0)
    return (distance > -OFFER_REACH / 6) & (distance < OFFER_REACH)


def _like(survey: Survey, body: Flags) -> Flags:
    """Blocks marked up just as a good share of the body is: the rest of the cards or posts."""
    twins = pairs(survey.path, survey.look)
    kept = by_group(twins, body)
    return (kept >= 2) & (kept >= by_group(twins) / 4)


def _opens_post(survey: Survey, body: Flags) -> Flags:
    """Short lines just before a post that recur for each post: its author, date and votes."""
    totals, index = running(body), np.arange(len(body))
    precedes = totals.take(index + 5, mode="clip") > totals[index]
    is_varied = by_group(survey.first_copy) < np.maximum(2, 0.7 * by_group(survey.look))
    return precedes & is_varied & (survey.length < 120)
