"""Settle what kind of page it is, where the page's own word beats the scorer's guess."""

import re

from webseam.extract._metadata import Metadata
from webseam.extract._outline import Outline
from webseam.extract._roles import Roles

_THREAD_TYPES = frozenset({"DiscussionForumPosting", "QAPage"})
_THREAD_ADDRESS = re.compile(
    r"forum|communit|discuss|bbs|论坛|thread|viewtopic|/(?:t|topics?|questions?|issues|item)[/?]"
)
_REPLIES = re.compile(r"(?:\d+ )?(?:repl(?:y|ies)|answers?)\b.{0,12}", re.I)


def settle_kind(guess: str, outline: Outline, roles: Roles, metadata: Metadata) -> str:
    stated = metadata.types
    if stated & _THREAD_TYPES:
        return "forum"
    if "NewsArticle" in stated:
        return "article"
    if not outline.is_small:
        return guess
    # The guess goes by a page's vocabulary, of which a small page has too little.
    headings = (outline.blocks[index].text for index in outline.is_heading.nonzero()[0])
    is_thread = (
        roles.boxes("thread").any()
        or _THREAD_ADDRESS.search(f"{metadata.base} {metadata.title.lower()}")
        or any(map(_REPLIES.fullmatch, headings))
    )
    if is_thread:
        return "forum"
    articles = sum(box.tag == "article" for box in outline.boxes)
    if articles == 1 and guess == "forum":
        return "article"
    # With no sign of a story, what is marked as comments may well be the answers.
    is_story = articles > 0 or metadata.kind == "article"
    return "forum" if roles.boxes("comment").any() and not is_story else guess
