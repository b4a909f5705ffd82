"""Tell an article's text from what surrounds it, and find what belongs with that text."""

import re
from itertools import takewhile

import numpy as np

from webseam.extract._metadata.byline import Byline
from webseam.extract._scoring.arrays import Flags, Floats, by_group, first_of, near
from webseam.extract._scoring.survey import LEAST_SENTENCES, TAGS, Survey
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection import clutter, headings
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import Role, Roles

# The story is the innermost box with this share of the body.
STORY_SHARE = 0.85
SURE_CHANCE = 0.8
FAIR_CHANCE = 0.15
SLIGHT_CHANCE = 0.1
LEAST_STRAY_LENGTH = 150
# Text of this expected length is the article, however many comments follow.
LEAST_STORY_MASS = 150
LEAST_STANDFIRST_LENGTH = 50
STANDFIRST_REACH = 12
BYLINE_REACH = 4
MAX_INSERT_LENGTH = 500
MAX_POINTER_LABEL = 30
MAX_CREDIT_LENGTH = 60

_CREDIT = re.compile(r"^\W*(?:©|(?:photo|foto|bild|image|cr[eé]dit)\w* ?[:：©])", re.I)


def without_comments(survey: Survey, chance: Floats, roles: Roles) -> Floats:
    """The chances, less those of the comments, so that these cannot outweigh a short article."""
    of_story = chance * ~roles.part(Role.COMMENT)
    return of_story if (survey.length * of_story).sum() > LEAST_STORY_MASS else chance


def closing_teasers(page: Evidence) -> Flags:
    """The cards after the box of a text that opens the page, though they outweigh that text."""
    text = page.survey.opening_text
    if not text.any():
        return text
    return clutter.closing_cards(page, text) & ~page.survey.tree.blocks_of(page.box_around(text))


def missed_text(page: Evidence, body: Flags) -> Flags:
    """Paragraphs that a box of teasers cuts off from the text, and the summary above it."""
    survey = page.survey
    # <div><p class="t">kept</p></div><div>teasers</div><div><p class="t">…</p></div>
    is_long = page.is_paragraph & (survey.length > LEAST_STRAY_LENGTH) & (survey.tag == TAGS["p"])
    found: Flags = is_long & (page.chance > SLIGHT_CHANCE) & survey.is_original & ~body
    if found.any():
        kept = body & page.is_paragraph
        least_alike = np.maximum(2, by_group(survey.look, page.is_paragraph) / 2)
        is_alike = by_group(survey.look, kept) >= least_alike
        is_beside = (by_group(survey.flow, kept) >= LEAST_SENTENCES) & (survey.flow > 0)
        is_foreign = page.roles.part(Role.FRAME) | (survey.index < page.ends(body)[0])
        found &= (is_alike | is_beside) & ~is_foreign
    # <meta name="description" content="It turns again"><h1>Mill</h1><div>It turns again</div>
    if survey.described is not None and not body[survey.described]:
        found[survey.described] |= _standfirst(page, body)[survey.described]
    return found & ~page.roles.part(Role.NOISE | Role.COMMENT | Role.CAPTION | Role.BIOGRAPHY)


def surroundings(page: Evidence, body: Flags) -> list[Flags]:
    """The sorts of block around and within an article that the scorer may take for its text."""
    survey, roles = page.survey, page.roles
    is_after_story = survey.index >= survey.tree.end[page.innermost_holding(body, STORY_SHARE)]
    is_unsure = page.chance < SURE_CHANCE
    found = [
        is_after_story & is_unsure,
        clutter.closing_cards(page, body),
        page.controls & is_unsure,
        clutter.forms(page, body),
        _pointers(page, body),
        headings.promoted_lists(page),
        roles.part(Role.CAPTION | Role.CREDIT),
        roles.part(Role.COMMENT),
        _inserts(page),
    ]
    if survey.headline is not None:
        found.append(survey.first_copy == survey.first_copy[survey.headline])
    return found


def companions(page: Evidence, body: Flags) -> Flags:
    """The standfirst, captions and notes, and the plain text and sources within the story."""
    survey, roles = page.survey, page.roles
    story = page.innermost_holding(body, STORY_SHARE)
    is_within = page.span(body) | survey.tree.blocks_of(story)
    # <figure><img src="wheel.jpg"><figcaption>The wheel in 1910</figcaption></figure>
    is_caption = roles.part(Role.CAPTION) & ~page.is_link & survey.is_original
    is_aside = is_within & (is_caption | roles.part(Role.NOTE))
    found: Flags = _standfirst(page, body) | is_aside | _plain_text(page, body, story)
    if survey.is_small:
        found &= ~clutter.unnamed_furniture(page, body)
    return found & ~named_clutter(page)


def settle_byline(page: Evidence, body: Flags, shown: Flags, byline: Byline) -> tuple[Flags, Flags]:
    """Drop the lines that the document's author and date stand for, or else show the author's."""
    survey = page.survey
    is_repeated = np.zeros_like(body)
    is_repeated[survey.in_layout.searchsorted(list(byline.blocks))] = True
    if byline.author is None and survey.headline is not None:
        by_headline = near(survey.index == survey.headline, BYLINE_REACH)
        shown = shown | first_of(page.roles.line(Role.AUTHOR) & by_headline, 1)
    if page.length_of(body & is_repeated) > page.length_of(body) / 2:
        return body, shown
    return body & ~is_repeated, shown & ~is_repeated


def opening_sentences(page: Evidence, body: Flags) -> Flags:
    """Whole sentences right under the headline, whatever stands between them and the text."""
    survey, roles = page.survey, page.roles
    if survey.headline is None:
        return np.zeros_like(body)
    # <h1>The old mill</h1><div>It turns again.</div><div><a href="…">Share</a></div><p>…</p>
    is_under = (survey.headline < survey.index) & (survey.index <= survey.headline + BYLINE_REACH)
    is_before_text = ((body & page.is_paragraph & is_under).cumsum() == 0) & is_under
    is_named = roles.part(Role.NOISE | Role.COMMENT | Role.CAPTION) | roles.line(Role.BYLINE)
    found: Flags = is_before_text & (survey.characters.last == Mark.STOP) & ~page.is_link
    return found & ~is_named


def named_clutter(page: Evidence) -> Flags:
    """The noise, comments, credits and tags that never go with an article, however near."""
    roles = page.roles
    is_named = roles.part(Role.NOISE | Role.COMMENT | Role.CREDIT | Role.BIOGRAPHY)
    # <p class="tags"><a href="/t/rye">Rye</a></p>
    is_filing = roles.line(Role.DATE | Role.FILING) & page.is_link
    # <figcaption>Photo: Bo Weir</figcaption>
    is_short_caption = roles.part(Role.CAPTION) & (page.survey.length < MAX_CREDIT_LENGTH)
    return is_named | is_filing | page.matching(_CREDIT, is_short_caption)


def _inserts(page: Evidence) -> Flags:
    """Small boxes that are named as noise, and the links in large ones."""
    # <div class="newsletter"><p>Get our letter every Friday.</p></div>
    small = page.roles.boxes(Role.NOISE) & (page.survey.box_length < MAX_INSERT_LENGTH)
    return page.roles.part(Role.NOISE) & (page.survey.tree.inside(small) | page.is_link)


def _pointers(page: Evidence, among: Flags) -> Flags:
    """Lines in which a short label leads to another of the site's articles."""
    survey = page.survey
    # <p>Read more: <a href="/weir">How the weir was rebuilt</a></p>
    has_colon = survey.characters.counts[Mark.COLON] > 0
    found: Flags = among & page.is_inward_link & has_colon & ~survey.is_heading
    for index in found.nonzero()[0].tolist():
        unlinked = takewhile(lambda run: run[2] is None, survey.blocks[index].runs)
        label = "".join(text for text, _, _ in unlinked).strip()
        found[index] = len(label) < MAX_POINTER_LABEL and label.endswith((":", "："))
    return found


def _standfirst(page: Evidence, body: Flags) -> Flags:
    """The summary between the headline and the text."""
    survey, headline = page.survey, page.survey.headline
    if headline is None:
        return np.zeros_like(body)
    # <h1>The old mill</h1><div>After forty years, the wheel is turning once again</div>
    # <div class="text"><p>…</p></div>
    paragraphs = (body & page.is_paragraph)[headline + 1 :]
    text_start = headline + 1 + (paragraphs.argmax() if paragraphs.any() else 0)
    end = min(int(text_start), headline + STANDFIRST_REACH)
    is_between = (headline < survey.index) & (survey.index < end)
    is_menu = page.is_link | (survey.characters.counts[Mark.SEPARATOR] > 1)
    is_named = page.roles.line(Role.BYLINE) | page.roles.part(Role.CAPTION)
    is_summary = (survey.length > LEAST_STANDFIRST_LENGTH) & ~is_menu & ~is_named
    return first_of(is_between & is_summary, 1)


def _plain_text(page: Evidence, body: Flags, story: np.intp) -> Flags:
    """The short lines and the sources that the author typed into the story."""
    survey = page.survey
    # <ul><li>Rye, 40 sacks</li></ul>
    is_other = page.is_link | survey.is_heading | page.roles.line(Role.BYLINE)
    found = (page.chance > FAIR_CHANCE) & ~is_other
    # <p><a href="https://archive.example/">The map of 1740</a></p>
    if story in survey.flow[body & page.is_paragraph]:
        found |= page.is_link & ~page.is_inward_link  # Links into this site are promotion.
    is_after_opening: Flags = survey.index > page.ends(body)[0]
    return found & is_after_opening & _typed_into(page, body, story)


def _typed_into(page: Evidence, body: Flags, story: np.intp) -> Flags:
    """The story's blocks that no form, frame or class but the text's own sets apart."""
    survey, tree = page.survey, page.survey.tree
    # <div class="text"><p>…</p><ul>typed</ul><div class="box">set apart</div></div>
    holds_body = survey.held(body) > survey.box_length / 2
    is_familiar = by_group(tree.style, holds_body) > by_group(tree.style) / 2
    is_foreign = (tree.has_class & ~is_familiar) | (tree.tag == TAGS["form"])
    is_foreign[: story + 1] = False
    return tree.blocks_of(story) & ~(tree.inside(is_foreign) | page.roles.part(Role.FRAME))
