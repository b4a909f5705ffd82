"""Give a thread as its posts, each with the one line that is likeliest to name its author.

A post comes with a profile card, a count of votes and a row of controls. Those are known by their
build: they are short, recur with every post, and lie outside the box that the author typed into.
"""

import numpy as np

from webseam.extract._scoring.arrays import Flags, by_group, pairs
from webseam.extract._scoring.survey import TAGS
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import LINE_LENGTH, Role

MAX_FIELD_LENGTH = 30
LEAST_POSTS = 3
# Each is sought in the whole thread, so their number is bounded.
MAX_QUOTATIONS = 200
# A line that more of the posts than this share is a label, and no name.
MAX_SHARED = 0.7
# The first author may stand so many blocks before the first post, and the last after the last.
AUTHOR_REACH = 10


def surroundings(page: Evidence, body: Flags) -> list[Flags]:
    """The signatures, controls and profile cards that the scorer may take for posts."""
    survey = page.survey
    # <div class="post"><div class="rank">Member</div><div class="text">…</div></div>
    is_short = by_group(survey.look, survey.length) < MAX_FIELD_LENGTH * survey.look_size
    is_field = is_short & (survey.look_size >= LEAST_POSTS) & ~survey.is_code
    is_typed = _typed_text(page, body)
    is_profile = is_field & ~is_typed & is_typed.any()
    return [page.roles.part(Role.SIGNATURE), page.controls, is_profile]


def companions(page: Evidence, body: Flags) -> Flags:
    """The authors of the posts, and the verdicts on them."""
    return _authors(page, body) | _verdicts(page)


def repeats(page: Evidence, body: Flags) -> Flags:
    """What posts quote or copy from earlier ones. The Markdown needs it, and the text does not."""
    survey, tree = page.survey, page.survey.tree
    # <div class="post"><p>The wheel stops. Why?</p></div>
    # <div class="post"><blockquote>The wheel stops.</blockquote><p>kept</p></div>
    is_quoted = tree.inside(tree.tag == TAGS["blockquote"])
    is_long = body & (survey.length > MAX_FIELD_LENGTH) & ~survey.is_code
    found: Flags = is_long & ~survey.is_original & body[survey.first_copy] & page.is_paragraph
    quotations = (is_long & is_quoted).nonzero()[0][:MAX_QUOTATIONS].tolist()
    if quotations:
        typed = " ".join(survey.blocks[i].text for i in (body & ~is_quoted).nonzero()[0].tolist())
        found[quotations] |= [survey.blocks[index].text in typed for index in quotations]
    return found


def _typed_text(page: Evidence, body: Flags) -> Flags:
    """The blocks in boxes that are styled like those around the posts' paragraphs."""
    survey, tree = page.survey, page.survey.tree
    # <div class="text"><p>kept</p></div>
    # <div class="text"><ul><li>Me too</li></ul></div>
    holders = np.where(survey.tag == TAGS["p"], tree.parent[survey.box], survey.box)
    paragraphs = np.bincount(holders[body & page.is_paragraph], minlength=len(tree.boxes))
    kept = by_group(tree.style, survey.held(body))
    is_mostly_kept = kept > by_group(tree.style, survey.box_length) / 2
    return tree.inside((by_group(tree.style, paragraphs) > 0) & is_mostly_kept & tree.has_class)


def missed_replies(page: Evidence, body: Flags) -> Flags:
    """Replies too short or too deeply nested for the scorer, and the comments on answers."""
    survey, roles = page.survey, page.roles
    is_twin = by_group(pairs(survey.path, survey.look), body & page.is_paragraph) > 0
    is_typed = _typed_text(page, body) & ~survey.tree.has_class[survey.box]
    # <div class="answer"><p>kept</p>
    #   <div class="comment">That worked.</div></div>
    is_sentence = (survey.characters.counts[Mark.STOP] > 0) & ~page.is_link
    is_label = roles.part(Role.BYLINE | Role.FRAME) | (page.copies >= LEAST_POSTS)
    is_comment = roles.part(Role.COMMENT) & is_sentence & ~is_label
    is_foreign = (survey.index < page.ends(body)[0]) | roles.part(Role.NOISE | Role.SIGNATURE)
    found: Flags = (is_twin | is_typed | is_comment) & ~is_foreign
    return found


def _authors(page: Evidence, posts: Flags) -> Flags:
    """In each gap between posts, the first line that is named as an author, or else linked."""
    candidates = _possible_names(page, posts)
    merit = (2 * page.roles.line(Role.AUTHOR) + (page.survey.linked > 0)).tolist()
    gaps = posts.cumsum().tolist()
    best: dict[int, int] = {}
    for index in candidates.nonzero()[0].tolist():
        if any(map(str.isalpha, page.survey.blocks[index].text)):
            rival = best.setdefault(gaps[index], index)
            best[gaps[index]] = index if merit[index] > merit[rival] else rival
    found = np.zeros(len(posts), np.bool_)
    if best:
        # Where most gaps have a better line, this one is likely a gap within a post.
        usual = sorted(merit[index] for index in best.values())[len(best) // 2]
        found[[index for index in best.values() if merit[index] >= min(usual, 2)]] = True
    return found


def _possible_names(page: Evidence, posts: Flags) -> Flags:
    """The short lines by the posts that are named as authors, or recur with varying words."""
    survey, roles = page.survey, page.roles
    first, last = page.ends(posts)
    is_near = (survey.index >= first - AUTHOR_REACH) & (survey.index <= last + AUTHOR_REACH)
    # <div class="a">ada</div><p>kept</p>
    # <div class="a">bob</div><p>kept</p>
    is_varied = page.copies < np.maximum(2, MAX_SHARED * survey.look_size)
    is_between = (first < survey.index) & (survey.index < last)
    is_first = is_near & (survey.index < first) & (by_group(survey.look, is_between) > 0)
    recurs = is_varied & (survey.look_size > 1) & (is_between | is_first) & ~page.controls
    is_initial = survey.characters.size == 1  # It stands in for a portrait.
    is_other = posts | is_initial | roles.part(Role.NOISE | Role.SIGNATURE)
    is_line: Flags = (survey.length < LINE_LENGTH) & ~is_other
    return is_line & ((roles.line(Role.AUTHOR) & is_near) | recurs)


def _verdicts(page: Evidence) -> Flags:
    """The mark of an accepted answer, and not every line within that answer."""
    found = page.roles.line(Role.VERDICT)
    for index in found.nonzero()[0].tolist():
        block = page.survey.blocks[index]
        found[index] = "accepted" in f"{block.inlines} {block.text}".lower()
    return found
