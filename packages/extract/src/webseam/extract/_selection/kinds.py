"""Settle what kind of page it is, where the page's own word beats the scorer's guess."""

import re

from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.scorer import Scores
from webseam.extract._scoring.survey import Survey
from webseam.extract._selection.roles import Roles

_STORY_TYPES = frozenset({"Article", "BlogPosting"})
_THREAD_TYPES = frozenset({"DiscussionForumPosting", "QAPage"})
_THREAD_ADDRESS = re.compile(
    r"forum|communit|discuss|bbs|论坛|thread|viewtopic|/(?:t|topics?|questions?|issues|item)[/?]"
)
_REPLIES = re.compile(r"(?:\d+ )?(?:repl(?:y|ies)|answers?)\b.{0,12}", re.I)


def settle_kind(scores: Scores, survey: Survey, roles: Roles, metadata: Metadata) -> str:
    stated, guess = metadata.types, scores.kind
    if stated & _THREAD_TYPES:
        return "forum"
    if "NewsArticle" in stated:
        return "article"
    if survey.is_small and _reads_like_thread(survey, roles, metadata):
        return "forum"
    # With no sign of a story, what is marked as comments may well be the answers.
    is_story = metadata.kind == "article" or bool(stated & _STORY_TYPES)
    if not survey.is_small:
        mass = survey.length * scores.chance
        is_mostly_comments = mass[roles.part("comment")].sum() > mass.sum() / 2
        return "forum" if guess == "article" and is_mostly_comments and not is_story else guess
    if is_story or sum(box.tag == "article" for box in survey.boxes) == 1:
        return "article" if guess == "forum" else guess
    return "forum" if roles.boxes("comment").any() else guess


def _reads_like_thread(survey: Survey, roles: Roles, metadata: Metadata) -> bool:
    """The guess goes by a page's vocabulary, of which a small page has too little."""
    headings = (survey.blocks[index].text for index in survey.is_heading.nonzero()[0])
    return bool(
        roles.boxes("thread").any()
        or _THREAD_ADDRESS.search(f"{metadata.base} {metadata.title.lower()}")
        or any(map(_REPLIES.fullmatch, headings))
    )
