"""Recognise the site's own clutter among a page's blocks, by names, labels and links."""

import re
from functools import cached_property

import numpy as np

from webseam.extract._metadata.pagination import NEXT_LABEL
from webseam.extract._scoring.survey import Survey, near
from webseam.extract._scoring.words import Flags
from webseam.extract._selection.roles import Roles

_MAX_NOTICE_LENGTH = 600
_TEASER_TITLE = re.compile(
    r"related|most (?:read|popular|viewed)|popular|trending|recommended|more (?:from|stories|news)"
    r"|you (?:may|might) (?:also )?(?:like|enjoy)|read (?:more|next)|also (?:read|bought|viewed)"
    r"|customers (?:also|who)|latest (?:news|posts|stories)|recent posts|share this|follow us"
    r"|相关(?:阅读|文章|新闻|推荐)|热门|推荐阅读|猜你喜欢|関連記事|人気記事|おすすめ|ランキング"
    r"|mehr zum thema|meistgelesen|à lire aussi|lire aussi|te puede interesar|читайте также",
    re.I,
)
_COPY_LABEL = re.compile(r"(?:copy(?: code| to clipboard)?|copied!?|复制(?:代码)?)$", re.I)
_POINTER = re.compile(
    r"\W*(?:related|also|read|see|more|watch|don.t miss|recommended|lesen sie|auch|mehr|lire|à lire"
    r"|lea|leia|veja|leggi|lees|baca|читайте)\b[\w ]{0,16}:",
    re.I,
)
_COPYRIGHT = re.compile(r".*(?:©|all rights reserved|copyright \d|版权所有|ICP备|無断転載)", re.I)


class Clutter:
    """Each property and method flags blocks of one sort."""

    def __init__(self, survey: Survey, roles: Roles) -> None:
        self._survey = survey
        self._roles = roles

    @property
    def furniture(self) -> Flags:
        """What is plainly the site's and not the page's, going by names alone."""
        roles = self._roles
        return (roles.part("frame") | roles.part("noise") | self._consent) & ~roles.line("note")

    @property
    def _consent(self) -> Flags:
        """A cookie notice, even where it is all the text that an empty page has."""
        survey, headline = self._survey, self._survey.headline
        notices = self._roles.boxes("consent") & (survey.box_length < _MAX_NOTICE_LENGTH)
        notices[0] = False  # The body's class tells only whether consent was given.
        if headline is not None:
            notices &= (survey.start > headline) | (survey.end <= headline)
        return (survey.inherited(notices) > 0) & ~self._roles.anywhere("landmark")

    @cached_property
    def buttons(self) -> Flags:
        """Buttons that do something, unlike those that name a tab or ask a folded question."""
        survey, roles = self._survey, self._roles
        found = roles.part("button") & (survey.length < 25) & ~roles.line("switch")
        for index in found.nonzero()[0]:
            found[index] = "aria-controls" not in survey.blocks[index].box.attributes
        return found | self._matching(_COPY_LABEL, near(survey.is_code, 1) & ~survey.is_code)

    @cached_property
    def teasers(self) -> Flags:
        """Links to other pages under a title such as "Most read"."""
        survey = self._survey
        found = np.zeros(len(survey.blocks), np.bool_)
        is_link = survey.linked > 0.5
        for index in self._matching(_TEASER_TITLE, (survey.length < 50) & ~is_link).nonzero()[0]:
            box = survey.ancestors[0, index]
            end = survey.end[box]
            if survey.start[box] < index:  # With no box of its own, it heads a run of links.
                end = index + 1
                while end < survey.end[box] and is_link[end]:
                    end += 1
            found[index:end] |= index != survey.headline and is_link[index:end].any()
        return found

    def pointers(self, among: Flags) -> Flags:
        """Lines such as "Read more: …" that interrupt an article to link to another."""
        return self._matching(_POINTER, among & (self._survey.linked > 0.5))

    def strays(self, body: Flags, kind: str) -> Flags:
        """The menus and footers of a small page that does not name them."""
        survey, index = self._survey, np.arange(len(body))
        is_link, is_outside = survey.linked > 0.5, ~self._roles.anywhere("landmark")
        is_prose = body & ~is_link
        prose = (is_prose if is_prose.any() else body).nonzero()[0]
        first = prose[0] if survey.headline is None else min(prose[0], survey.headline)
        found: Flags = is_outside & (index < first) & (is_link | (survey.headline is not None))
        is_last = (index >= len(body) - 3) & (index > first)
        found |= self._matching(_COPYRIGHT, is_last & (survey.length < 200))
        # Bare links are a menu when they are few beside the text, and a listing when they are not.
        links = is_outside & is_link & (index > prose[-1]) & ~survey.is_heading
        if kind != "forum" and survey.length[links].sum() < survey.length[is_prose].sum() / 2:
            found |= links & ~self._matching(NEXT_LABEL, links)
        return found

    def _matching(self, pattern: re.Pattern[str], among: Flags) -> Flags:
        blocks, found = self._survey.blocks, among.copy()
        found[among] = [bool(pattern.match(blocks[i].text)) for i in among.nonzero()[0].tolist()]
        return found
