"""Recognise the site's own clutter among a page's blocks, by names, labels and links."""

import re

import numpy as np

from webseam.extract._outline import Outline
from webseam.extract._paging import NEXT_LABEL
from webseam.extract._roles import Roles
from webseam.extract._words import Flags

_TEASER_TITLE = re.compile(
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


def buttons(outline: Outline, roles: Roles) -> Flags:
    """Buttons that do something, unlike those that name a tab or ask a folded question."""
    found = roles.part("button") & (outline.length < 25) & ~roles.line("switch")
    for index in found.nonzero()[0]:
        found[index] = "aria-controls" not in outline.blocks[index].box.attributes
    return found


def teasers(outline: Outline) -> Flags:
    """Links to other pages under a title such as "Most read"."""
    found = np.zeros(len(outline.blocks), np.bool_)
    is_link = outline.linked > 0.5
    for index in ((outline.length < 50) & ~is_link).nonzero()[0].tolist():
        if _TEASER_TITLE.match(outline.blocks[index].text) and index != outline.headline:
            box = outline.ancestors[0, index]
            end = outline.end[box]
            if outline.start[box] < index:  # With no box of its own, it heads a run of links.
                end = index + 1
                while end < outline.end[box] and is_link[end]:
                    end += 1
            found[index:end] |= is_link[index:end].any()
    return found


def strays(outline: Outline, roles: Roles, body: Flags, is_thread: bool) -> Flags:
    """The menus and footers of a small page that does not name them."""
    index, texts = np.arange(len(body)), [block.text for block in outline.blocks]
    is_prose = body & (outline.linked < 0.5)
    prose = is_prose.nonzero()[0] if is_prose.any() else body.nonzero()[0]
    first = prose[0] if outline.headline is None else min(prose[0], outline.headline)
    is_outside = ~roles.anywhere("landmark")
    found = is_outside & (index < first) & ((outline.headline is not None) | (outline.linked > 0.5))
    is_notice = np.array([len(text) < 200 and bool(_COPYRIGHT.search(text)) for text in texts])
    found |= is_notice & (index >= len(body) - 3) & (index > first)
    # Bare links are a menu when they are few beside the text, and a listing when they are not.
    links = is_outside & (outline.linked > 0.7) & (index > prose[-1]) & ~outline.is_heading
    if not is_thread and outline.length[links].sum() < outline.length[is_prose].sum() / 2:
        found |= links & np.array([not NEXT_LABEL.match(text) for text in texts])
    return found
