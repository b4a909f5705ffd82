"""Choose what to show beside the body: authors, prices, captions, replies, cards and images.

The scorer learned from labels that leave such things out, and from pages larger than many. An
agent loses more by a missing price than by a stray line, so this errs towards keeping.
"""

import re

import numpy as np

from webseam.extract._body import buttons
from webseam.extract._metadata import Metadata, types_of
from webseam.extract._outline import Outline, by_group, running
from webseam.extract._page import Box, Page
from webseam.extract._paging import NEXT_LABEL
from webseam.extract._roles import Roles
from webseam.extract._scorer import Scores
from webseam.extract._words import Flags, Indices

# Up to this many characters of doubtful text cost a reader too little to risk dropping them.
SMALL_PAGE = 2_500
DOUBTFUL_CHANCE = 0.15
MAX_WRAPPERS = 8
OFFER_REACH = 30

_THREAD_TYPES = frozenset({"DiscussionForumPosting", "QAPage"})
_THREAD_ADDRESS = re.compile(
    r"forum|communit|discuss|bbs|thread|viewtopic|/(?:t|topics?|questions?|issues|item)[/?]"
)
_REPLIES = re.compile(r"\d+ (?:replies|answers?)|(?:replies|answers)\b", re.I)
_ASIDE_HEADING = re.compile(
    r"related|most (?:read|popular|viewed)|popular|trending|recommended|more (?:from|stories|news)"
    r"|you (?:may|might) (?:also )?(?:like|enjoy)|read (?:more|next)|also (?:read|bought|viewed)"
    r"|customers (?:also|who)|latest (?:news|posts|stories)|recent posts|share this|follow us"
    r"|相关(?:阅读|文章|新闻|推荐)|热门|推荐阅读|猜你喜欢|関連記事|人気記事|おすすめ|ランキング"
    r"|mehr zum thema|meistgelesen|à lire aussi|lire aussi|te puede interesar|читайте также",
    re.I,
)
_COPYRIGHT = re.compile(r"©|all rights reserved|copyright \d|版权所有|ICP备|無断転載", re.I)


def furniture(outline: Outline, roles: Roles) -> Flags:
    """What is plainly the site's and not the page's, going by names alone."""
    return (roles.part("frame") | roles.part("noise")) & ~roles.line("note")


def choose_extras(
    outline: Outline, scores: Scores, roles: Roles, metadata: Metadata, body: Flags
) -> Flags:
    span = _span(outline, body)
    is_thread = _is_thread(outline, scores, roles, metadata)
    is_article = scores.kind == "article" and not is_thread
    noise = roles.part("noise") | _asides(outline) | buttons(outline, roles)
    noise |= roles.line("control") & ~roles.line("switch") & (outline.linked > 0.5)
    if not is_thread and _is_declared_article(metadata, roles, body):
        noise |= roles.part("comment")
    frame = roles.part("frame") & ~span & ~roles.part("note")
    if is_thread:
        frame &= ~roles.anywhere("comment")
    candidates = _region(outline, roles, body | span, is_thread) & ~(noise | frame | body)

    is_repeat = (outline.first_copy != np.arange(len(body))) & (outline.length > 40)
    is_offer = roles.line("offer") | ((outline.counts["currency"] > 0) & (outline.length < 60))
    extras = span & (roles.part("caption") | roles.line("byline") | roles.part("note"))
    extras |= (scores.chance > DOUBTFUL_CHANCE) & (span if is_article else True) & ~is_repeat
    if not is_article:
        extras |= is_offer & (span | _near_headline(outline))
        extras |= _like(outline, body) & ~is_repeat
    if is_thread:
        extras |= roles.line("byline") | roles.part("comment") | (span & _opens_post(outline, body))
    rest = candidates & ~_strays(outline, roles, body, span, is_thread)
    if outline.length[rest].sum() < (SMALL_PAGE if _is_small(outline) else SMALL_PAGE / 10):
        extras |= rest
    extras &= candidates
    return extras | (candidates & outline.is_heading & np.append((body | extras)[1:], False))


def with_images(page: Page, outline: Outline, shown: Flags) -> list[int]:
    """The indices in the page of the blocks shown, and of the images among them."""
    framed = shown.copy()
    if outline.headline is not None:
        framed[outline.headline] = True
    wanted = np.zeros(len(page.blocks), np.bool_)
    wanted[outline.place] = shown
    ranks = running([bool(block.text) for block in page.blocks]).astype(np.intp).tolist()
    totals = running(framed).tolist()
    for index, block in enumerate(page.blocks):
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


def _span(outline: Outline, body: Flags) -> Flags:
    """From the headline, or else the body's first block, to the body's last."""
    ends = np.flatnonzero(body)
    span = np.zeros(len(body), np.bool_)
    span[min(ends[0], ends[0] if outline.headline is None else outline.headline) : ends[-1] + 1] = 1
    return span


def _region(outline: Outline, roles: Roles, content: Flags, is_thread: bool) -> Flags:
    """The innermost `main` or `article` around the content, or else the whole page."""
    holds = outline.within(content) == content.sum()
    landmarks = np.flatnonzero(holds & roles.boxes("landmark"))
    if is_thread:
        landmarks = landmarks[[outline.boxes[box].tag == "main" for box in landmarks]]
    box = landmarks[0] if len(landmarks) else 0
    index = np.arange(len(content))
    return (outline.start[box] <= index) & (index < outline.end[box])


def _is_small(outline: Outline) -> bool:
    return len(outline.blocks) < 80


def _is_thread(outline: Outline, scores: Scores, roles: Roles, metadata: Metadata) -> bool:
    if scores.kind == "forum" or any(types_of(r) & _THREAD_TYPES for r in metadata.records):
        return True
    if not _is_small(outline):
        return False
    return bool(
        roles.boxes("thread").any()
        or _THREAD_ADDRESS.search(f"{metadata.base} {metadata.title.lower()}")
        or any(_REPLIES.fullmatch(outline.blocks[i].text) for i in _headings(outline))
    )


def _is_declared_article(metadata: Metadata, roles: Roles, body: Flags) -> bool:
    return (
        metadata.kind == "article"
        or not _is_small(roles._outline)
        or any(box.tag == "article" for box in roles._outline.boxes)
    )


def _headings(outline: Outline) -> Indices:
    return np.flatnonzero(outline.is_heading)


def _asides(outline: Outline) -> Flags:
    """Teasers under a title such as "Most read"."""
    asides = np.zeros(len(outline.blocks), np.bool_)
    for index in np.flatnonzero((outline.length < 50) & (outline.linked < 0.5)):
        if index != outline.headline and _ASIDE_HEADING.match(outline.blocks[index].text):
            box = outline.ancestors[0, index]
            end = outline.end[box]
            if outline.start[box] < index:  # With no box of its own, it heads a run of links.
                end = index + 1
                while end < outline.end[box] and outline.linked[end] > 0.5:
                    end += 1
            if end > index + 1 and outline.linked[index:end].max() > 0.5:
                asides[index:end] = True
    return asides


def _near_headline(outline: Outline) -> Flags:
    distance = np.arange(len(outline.blocks)) - (outline.headline or 0)
    return (distance > -OFFER_REACH / 6) & (distance < OFFER_REACH)


def _like(outline: Outline, body: Flags) -> Flags:
    """Blocks marked up just as a good share of the body is: the rest of the cards or posts."""
    _, twins = np.unique(
        outline.path * (outline.look.max() + 1) + outline.look, return_inverse=True
    )
    kept = by_group(twins, 1.0 * body)
    return (kept >= 2) & (kept >= by_group(twins) / 4)


def _opens_post(outline: Outline, body: Flags) -> Flags:
    """Short lines just before a post that recur for each post: its author, date and votes."""
    totals, index = running(body), np.arange(len(body))
    precedes = totals.take(index + 5, mode="clip") > totals[index]
    is_varied = by_group(outline.first_copy) < np.maximum(2, 0.7 * by_group(outline.look))
    return precedes & is_varied & (outline.length < 120)


def _strays(outline: Outline, roles: Roles, body: Flags, span: Flags, is_thread: bool) -> Flags:
    """The menus and footers of a page that does not name them."""
    index, in_landmark = np.arange(len(body)), roles.anywhere("landmark")
    strays = ~span & (index < span.argmax()) & ~in_landmark
    after = np.flatnonzero(~span & ~strays & (outline.length < 200))
    strays[[i for i in after if _COPYRIGHT.search(outline.blocks[i].text)]] = True
    # Bare links are a menu when they are few beside the text, and a listing when they are not.
    box = outline.ancestors[0]
    share = outline.within(outline.length * outline.linked)[box] / outline.box_length[box]
    is_bare = (outline.linked > 0.7) & ((share > 0.7) | ~span) & ~in_landmark & ~outline.is_heading
    links = is_bare & ~strays
    if not is_thread and outline.length[links].sum() < outline.length[body].sum() / 2:
        strays |= links
    strays[[i for i in after if NEXT_LABEL.match(outline.blocks[i].text)]] = False
    return strays
