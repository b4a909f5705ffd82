"""Settle what kind of page it is, where the page's word or its build beats the scorer's guess."""

import re
from enum import Enum, auto

import numpy as np

from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.arrays import by_group, near
from webseam.extract._scoring.scorer import Scores
from webseam.extract._scoring.survey import (
    LEAST_SENTENCES,
    PARAGRAPH_LENGTH,
    TAGS,
    Survey,
    is_one_of,
)
from webseam.extract._scoring.texts import Link, Mark
from webseam.extract._selection.offers import by_headline, offer_lines, order_form
from webseam.extract._selection.openings import rankings
from webseam.extract._selection.roles import Role, Roles


class Kind(Enum):
    ARTICLE = auto()
    MANUAL = auto()
    THREAD = auto()
    PRODUCT = auto()
    LISTING = auto()
    OTHER = auto()


# A lesser guess than the best is enough for a manual, since to take one for less loses content.
LEAST_MANUAL_GUESS = 0.3
# And for a kind that the address bears out.
LEAST_BACKED_GUESS = 0.2
# A listing too may open with a text, and only so sure a guess tells it from a short article.
SURE_GUESS = 0.9
LEAST_TECHNICAL_SHARE = 0.1
LEAST_ANCHORS, ANCHORED_SHARE = 3, 0.7
DATE_REACH = 3
ONE_TEXT_SHARE = 0.6
MOST, MINOR_SHARE = 0.7, 0.05

_GUESSES = {
    "article": Kind.ARTICLE,
    "collection": Kind.LISTING,
    "documentation": Kind.MANUAL,
    "forum": Kind.THREAD,
    "listing": Kind.LISTING,
    "product": Kind.PRODUCT,
    "service": Kind.OTHER,
}
_STORY_TYPES = frozenset({"Article", "BlogPosting"})
_THREAD_TYPES = frozenset({"DiscussionForumPosting", "QAPage"})
_THREAD_ADDRESS = re.compile(
    r"(?://|\.|/)(?:forums?|community|discuss|bbs)[./]|viewtopic|showthread"
    r"|/(?:threads?|topics?|questions?|issues|item)[/?]|/t/(?:[^/]+/)?\d+\b"
)
_DATED_ADDRESS = re.compile(r"(?<!\d)20[0-3]\d(?:[-/]?[01]\d[-/]?[0-3]\d|/[01]\d/\w)")
_REPLIES = re.compile(r"(?:\d+ )?(?:repl(?:y|ies)|answers?)\b.{0,12}", re.I)


def settle_kind(survey: Survey, scores: Scores, roles: Roles, metadata: Metadata) -> Kind:
    """The kind that the page states, or else that its build shows, or else the scorer's guess."""
    stated = metadata.types
    if stated & _THREAD_TYPES:
        return Kind.THREAD
    if "NewsArticle" in stated:
        return Kind.ARTICLE
    if _is_thread_under_notice(survey, scores):
        return Kind.THREAD
    if backed := _kind_by_address(survey, scores, metadata):
        return backed
    if _is_text_among_links(survey, scores):
        return Kind.ARTICLE
    guess = _GUESSES[max(scores.kinds, key=scores.kinds.__getitem__)]
    is_blog = roles.boxes(Role.STORY).sum() == 1 or roles.boxes(Role.BLOG).any()
    is_story = bool(is_blog or metadata.kind == "article" or stated & _STORY_TYPES)
    if not is_story and _has_replies(survey, scores, roles, metadata, guess):
        return Kind.THREAD
    # The guess goes by the names on a page, of which a small page has too few to be sure.
    if scores.kinds["documentation"] > LEAST_MANUAL_GUESS and not _is_small_and_plain(survey):
        return Kind.MANUAL
    if not (is_story or stated) and _is_built_like_manual(survey, roles):
        return Kind.MANUAL
    if not is_story and _sells_one_thing(survey, roles, guess):
        return Kind.PRODUCT
    if guess is Kind.THREAD:
        is_doubted = is_blog or (survey.is_small and not _has_posts(survey))
        return Kind.ARTICLE if is_doubted else Kind.THREAD
    if guess is Kind.ARTICLE:
        return Kind.PRODUCT if metadata.kind == "product" else Kind.ARTICLE
    is_text = guess is Kind.MANUAL or _is_one_text(survey, scores, roles)
    return Kind.ARTICLE if is_text else guess


def _kind_by_address(survey: Survey, scores: Scores, metadata: Metadata) -> Kind | None:
    """A thread at a forum's address, or an article at a dated one, if the scorer allows it."""
    # A `base` element hides the page's own address, and many forums have one.
    guesses, address = scores.kinds, f"{metadata.base} {metadata.canonical_url}"
    if _THREAD_ADDRESS.search(address):
        return Kind.THREAD if guesses["forum"] > LEAST_BACKED_GUESS else None
    if not _DATED_ADDRESS.search(address) or survey.is_code.any():
        return None
    is_allowed = guesses["article"] > LEAST_BACKED_GUESS > guesses["documentation"]
    return Kind.ARTICLE if is_allowed else None


def _is_small_and_plain(survey: Survey) -> bool:
    """Whether a small page has a text, and no code, term, cell or link to a neighbouring file."""
    is_technical = is_one_of(survey.tag, "pre dt td") | (survey.link == Link.NEIGHBOUR)
    if not survey.is_small or is_technical.any() or not survey.opening_text.any():
        return False
    return not any("<code" in block.inlines for block in survey.blocks)


def _is_text_among_links(survey: Survey, scores: Scores) -> bool:
    """Whether a text opens the page, and nearly all the other likely content is rankings."""
    text = survey.opening_text
    if not text.any() or survey.is_code.any() or scores.kinds["listing"] > SURE_GUESS:
        return False
    mass = survey.length * scores.chance
    rest = mass[survey.flow != survey.flow[text.argmax()]].sum()
    return bool(MINOR_SHARE * mass.sum() < MOST * rest < mass[rankings(survey)].sum())


def _is_thread_under_notice(survey: Survey, scores: Scores) -> bool:
    """Whether posts follow a small page's title, and are outweighed by what stands above it."""
    headline, text = survey.headline, survey.opening_text
    if not (headline and survey.is_small and survey.blocks[headline].text in survey.title):
        return False
    # <div><p>Be kind to others…</p></div><h1>When?</h1><div class="reply">At six.</div>…
    posts = text & survey.tree.has_class[survey.box] & (survey.tag != TAGS["p"])
    mass = survey.length * scores.chance
    has_posts = (by_group(survey.look, posts) >= LEAST_SENTENCES).any()
    return bool(has_posts and mass[:headline].sum() > MOST * mass.sum())


def _sells_one_thing(survey: Survey, roles: Roles, guess: Kind) -> bool:
    """Whether a price stands by the headline: in a form, or anywhere on a small page."""
    if guess is Kind.LISTING and (not survey.is_small or _has_posts(survey)):
        return False
    if order_form(survey, roles).any():
        return True
    if not survey.is_small or _has_posts(survey):
        return False
    is_sentence = survey.characters.last == Mark.STOP
    is_other = is_sentence | (survey.linked > 0.5) | is_one_of(survey.tag, "td li h1 h2 h3")
    return bool((offer_lines(survey, roles) & by_headline(survey) & ~is_other).any())


def _is_one_text(survey: Survey, scores: Scores, roles: Roles) -> bool:
    """Whether most of the content is a single run of paragraphs, with nothing to buy or answer."""
    if roles.line(Role.OFFER).any() or roles.boxes(Role.THREAD).sum() > 1:
        return False
    mass = survey.length * scores.chance
    is_paragraph = (survey.length > PARAGRAPH_LENGTH) & (survey.linked < 0.5)
    return bool(np.bincount(survey.flow, mass * is_paragraph).max() > ONE_TEXT_SHARE * mass.sum())


def _has_replies(
    survey: Survey, scores: Scores, roles: Roles, metadata: Metadata, guess: Kind
) -> bool:
    """Whether what is marked as comments, on a page with no sign of a story, are the answers."""
    comments = roles.part(Role.COMMENT)
    if not survey.is_small:
        mass = survey.length * scores.chance
        return guess is Kind.ARTICLE and bool(mass[comments].sum() > mass.sum() / 2)
    headings = (survey.blocks[index].text for index in survey.is_heading.nonzero()[0])
    replies = comments & (survey.characters.counts[Mark.STOP] > 0) & (survey.linked < 0.5)
    has_one_article = (survey.tree.tag == TAGS["article"]).sum() == 1
    return bool(
        roles.boxes(Role.THREAD).sum() > 1
        or _THREAD_ADDRESS.search(metadata.base or "")
        or any(map(_REPLIES.fullmatch, headings))
        or (replies.sum() > 1 and not has_one_article)
    )


def _is_built_like_manual(survey: Survey, roles: Roles) -> bool:
    """Whether the page links from file to file, anchors its headings, or is full of code."""
    if roles.line(Role.OFFER).any() or _is_dated_post(survey, roles):
        return False
    links = np.bincount(survey.link, minlength=Link.ELSEWHERE + 1)
    if links[Link.NEIGHBOUR] > links[Link.SAME_SITE]:
        return True
    if _has_anchored_headings(survey):
        return True
    if not survey.is_code.any():
        return False
    technical = (survey.is_code | (survey.tag == TAGS["dt"])).sum()
    technical += sum("<code" in block.inlines for block in survey.blocks)
    return bool(technical > LEAST_TECHNICAL_SHARE * len(survey.blocks))


def _has_anchored_headings(survey: Survey) -> bool:
    """Whether nearly every heading can be linked to."""
    headings = [survey.blocks[index].box for index in survey.is_heading.nonzero()[0].tolist()]
    anchored = sum("id" in heading.attributes for heading in headings)
    return anchored >= max(LEAST_ANCHORS, ANCHORED_SHARE * len(headings))


def _is_dated_post(survey: Survey, roles: Roles) -> bool:
    """Whether a line that is named as a date stands by the headline."""
    return bool(roles.line(Role.DATE)[near(survey.index == survey.headline, DATE_REACH)].any())


def _has_posts(survey: Survey) -> bool:
    """Whether boxes of several blocks, styled alike, hold most of the text from the headline on."""
    tree = survey.tree
    # <article><p>ada</p><p>…</p></article><article><p>bob</p><p>…</p></article>
    is_marked = (tree.size > 1) & (tree.has_class | (tree.tag == TAGS["article"]))
    is_post = is_marked & (by_group(tree.style, is_marked) > 1)
    length = survey.length[survey.headline :]
    return bool(length @ tree.inside(is_post)[survey.headline :] > length.sum() / 2)
