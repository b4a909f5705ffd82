"""Tell an article's text from what surrounds it, and find what belongs with that text."""

import re

import numpy as np

from webseam.extract._metadata.byline import Byline
from webseam.extract._scoring.arrays import Flags, Floats, by_group, first_of, near
from webseam.extract._scoring.survey import TAGS, Survey
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection import clutter
from webseam.extract._selection.evidence import LEAST_REPEATS, Evidence
from webseam.extract._selection.roles import Role, Roles

# The story is the innermost box with this share of the body.
STORY_SHARE = 0.85
SURE_CHANCE = 0.8
FAIR_CHANCE = 0.15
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


def surroundings(page: Evidence, body: Flags) -> list[Flags]:
    """What stands around and within an article's text, and the scorer may take for it."""
    survey, roles = page.survey, page.roles
    story_end = survey.tree.end[page.innermost_holding(body, STORY_SHARE)]
    is_sentence = survey.characters.last == Mark.STOP
    is_unsure = page.chance < SURE_CHANCE
    inserts = roles.boxes(Role.NOISE) & (survey.box_length < MAX_INSERT_LENGTH)
    is_byline = roles.line(Role.BYLINE) & ~is_sentence & ~survey.is_heading
    found = [
        (survey.index >= story_end) & is_unsure,
        clutter.teasers(page, body) & is_unsure,
        clutter.closing_cards(page, body),
        page.controls & is_unsure,
        clutter.forms(page, body),
        _pointers(page, body),
        roles.part(Role.CAPTION | Role.CREDIT),
        roles.part(Role.COMMENT),
        roles.part(Role.BIOGRAPHY) & is_unsure,
        roles.part(Role.NOISE) & (survey.tree.inside(inserts) | page.is_link),
        is_byline & (by_group(survey.look) < LEAST_REPEATS),
    ]
    if survey.headline is not None:
        found.append(survey.first_copy == survey.first_copy[survey.headline])
    return found


def _pointers(page: Evidence, among: Flags) -> Flags:
    """Lines such as "Read more: …", where a label leads to another of the site's articles."""
    found: Flags = among & page.is_inward_link & (page.survey.characters.counts[Mark.COLON] > 0)
    found &= ~page.survey.is_heading
    for index in found.nonzero()[0].tolist():
        runs = page.survey.blocks[index].runs
        linked_at = next(at for at, (_, _, address) in enumerate(runs) if address is not None)
        label = "".join(text for text, _, _ in runs[:linked_at]).strip()
        found[index] = len(label) < MAX_POINTER_LABEL and label.endswith((":", "："))
    return found


def companions(page: Evidence, body: Flags) -> Flags:
    """The standfirst, captions and notes, and the plain text and sources within the story."""
    survey, roles = page.survey, page.roles
    story = page.innermost_holding(body, STORY_SHARE)
    span = page.span(body)
    within = span | survey.tree.blocks_of(story)
    is_caption = roles.part(Role.CAPTION) & ~page.is_link & (survey.first_copy == survey.index)
    found: Flags = _standfirst(page, body) | (within & (is_caption | roles.part(Role.NOTE)))
    found |= _plain_text(page, body, story)
    if survey.is_small:
        found &= ~clutter.strays(page, body)
    return found & ~never_shown(page)


def settle_byline(page: Evidence, body: Flags, shown: Flags, byline: Byline) -> tuple[Flags, Flags]:
    """Drop the lines that the document's author and date stand for, or else show the author's."""
    survey = page.survey
    is_told = np.zeros_like(body)
    is_told[survey.place.searchsorted(list(byline.blocks))] = True
    if byline.author is None and survey.headline is not None:
        by_headline = near(survey.index == survey.headline, BYLINE_REACH)
        shown = shown | first_of(page.roles.line(Role.AUTHOR) & by_headline, 1)
    if page.length_of(body & is_told) > page.length_of(body) / 2:
        return body, shown
    return body & ~is_told, shown & ~is_told


def never_shown(page: Evidence) -> Flags:
    """What is no companion of an article, however near it stands."""
    roles = page.roles
    is_short_caption = roles.part(Role.CAPTION) & (page.survey.length < MAX_CREDIT_LENGTH)
    is_filing = roles.line(Role.DATE | Role.FILING) & page.is_link
    is_named = roles.part(Role.NOISE | Role.COMMENT | Role.CREDIT | Role.BIOGRAPHY)
    return is_named | is_filing | page.matching(_CREDIT, is_short_caption)


def _standfirst(page: Evidence, body: Flags) -> Flags:
    """The summary between the headline and the text."""
    survey, headline = page.survey, page.survey.headline
    if headline is None:
        return np.zeros_like(body)
    paragraphs = (body & page.is_paragraph)[headline + 1 :]
    text_start = headline + 1 + (paragraphs.argmax() if paragraphs.any() else 0)
    end = min(int(text_start), headline + STANDFIRST_REACH)
    is_between = (headline < survey.index) & (survey.index < end)
    is_summary = (survey.length > LEAST_STANDFIRST_LENGTH) & ~page.is_link
    is_summary &= survey.characters.counts[Mark.SEPARATOR] < 2
    is_byline = page.roles.line(Role.BYLINE)
    found: Flags = is_between & is_summary & ~is_byline & ~page.roles.part(Role.CAPTION)
    return first_of(found, 1)


def _plain_text(page: Evidence, body: Flags, story: np.intp) -> Flags:
    """What the author typed into the story: no class but the text's own sets it apart."""
    survey, tree = page.survey, page.survey.tree
    holds_body = tree.within(survey.length * body) > survey.box_length / 2
    is_familiar = by_group(tree.style, holds_body) > by_group(tree.style) / 2
    is_foreign = (tree.has_class & ~is_familiar) | (tree.tag == TAGS["form"])
    is_foreign[: story + 1] = False
    is_plain = tree.blocks_of(story) & ~tree.inside(is_foreign)
    is_plain &= (survey.index > page.ends(body)[0]) & ~page.roles.part(Role.FRAME)
    # Links to other sites are sources. Those into this one are promotion.
    is_source = page.is_link & ~page.is_inward_link
    is_text = ~page.is_link & ~survey.is_heading & (page.chance > FAIR_CHANCE)
    is_text &= ~page.roles.line(Role.BYLINE)
    is_in_text = story in survey.flow[body & page.is_paragraph]
    found: Flags = is_plain & ((is_source & is_in_text) | is_text)
    return found
