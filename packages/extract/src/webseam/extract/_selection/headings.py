"""Keep a heading and what stands under it together: both are given, or neither."""

import re

import numpy as np

from webseam.extract._dom.layout import HEADINGS, Layout
from webseam.extract._dom.statements import STATEMENT
from webseam.extract._patterns import lazy_pattern
from webseam.extract._scoring.arrays import Flags, by_group, precedes
from webseam.extract._scoring.survey import TAGS, is_one_of
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection.evidence import MAX_LABEL_LENGTH, Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.roles import Role

# What sites call the links to their other stories. It must be the whole label, since "Related work"
# and "Latest releases" are an author's own.
_STORIES = r"(?:stor(?:y|ies)|articles?|posts?|news|content|coverage|reads|topics|videos)"
PROMOTION = lazy_pattern(
    rf"^\W*(?:(?:related|similar|popular|trending|recommended|latest|recent|more)(?: {_STORIES})?"
    r"|most (?:read|popular)|(?:read|check out) (?:more|next|also)|also read|don.t miss"
    r"|(?:you m(?:ay|ight)|more (?:from|on|in|like)|recommended for) .*"
    r"|categories|tags|share(?: this)?|\w*(?:排行榜?|ランキング)|猜你喜[欢歡]"
    r"|(?:相[关關]|推[荐薦]|[热熱][点點门門]|最新)"
    r"(?:新[闻聞]|[阅閱][读讀]|文章|[报報]道|[资資][讯訊]|推[荐薦])?"
    r"|(?:関連|おすすめ|人気)の?(?:記事|ニュース)|(?:관련|인기) ?(?:기사|뉴스)"
    r"|читайте .*|похожие (?:новости|статьи)|(?:\w+ )?по теме|популярное"
    r"|(?:zobacz|czytaj) (?:też|także|również|więcej)|διαβάστε .*|σχετικά άρθρα"
    r"|mehr zum thema|lesen sie .*|auch interessant|.{0,2}lire aussi|\w+ relacionad[ao]s"
    r"|leggi anche)\W*$",
    re.I,
)


def of_shown(page: Evidence, shown: Flags) -> Flags:
    """The headings of what is shown, and the questions that unfold it."""
    survey = page.survey
    # <h2>Rye</h2><p>shown</p>
    # but in an article not <h2><a href="/oats">Oats</a></h2><p>shown</p>
    is_teaser = page.is_inward_link & (page.kind is Kind.ARTICLE)
    is_above = survey.index < page.ends(shown)[0] - 1
    is_foreign: Flags = page.roles.part(Role.NOISE | Role.FRAME) | is_teaser | is_above
    # <details><summary>Why rye?</summary><p>shown</p></details>
    is_question = page.roles.line(Role.SWITCH) & (survey.characters.last == Mark.STOP)
    # <h2><div>Rye</div></h2><p>shown</p>
    is_wrapped = is_one_of(survey.tree.tag, "h2 h3 h4")[survey.tree.parent[survey.box]]
    found: Flags = (survey.is_heading | is_wrapped | is_question) & precedes(shown) & ~is_foreign
    return found


def missed_items(page: Evidence, body: Flags) -> Flags:
    """The rest of each list that is mostly kept, since nobody could tell that it has holes."""
    lists = page.lists
    is_mostly_kept = by_group(lists, body) > by_group(lists) / 2
    found: Flags = (lists > 0) & is_mostly_kept & ~page.roles.part(Role.CLUTTER)
    return found


def sequels(page: Evidence, body: Flags) -> Flags:
    """What goes on from a kept line, in its flow: the link that it announces, or a statement."""
    survey, is_next = page.survey, np.zeros_like(body)
    is_next[1:] = body[:-1] & ~body[1:] & (survey.flow[1:] == survey.flow[:-1])
    # <p>Sign the petition here:</p><p><a href="/petition">Save the mill</a></p>
    labels = (survey.characters.last == Mark.COLON) & precedes(is_next & page.is_link)
    # <p>Price for each person</p><h3>£25</h3>
    found = page.matching(STATEMENT, is_next & survey.is_heading & ~page.is_link)
    found[1:] |= (labels & ~page.matching(PROMOTION, labels))[:-1]
    return found


def announced_lists(page: Evidence, body: Flags) -> Flags:
    """Lists in the flow of the text, with the heading or the line that announces each."""
    survey, tree = page.survey, page.survey.tree
    # <div><p>kept</p><h2>Getting there</h2><ul><li><a href="/bus">By bus</a></li></ul></div>
    labels = _labels_of(page, ~body)
    if not labels.any():
        return labels
    is_text = np.bincount(survey.flow, body & survey.is_sentence, len(tree.boxes)) > 0
    least_peers = np.where(tree.tag == TAGS["section"], 1, 2)
    is_text |= by_group(tree.series, is_text) >= least_peers
    labels &= is_text[survey.flow] & (survey.index > page.ends(body)[0])
    found = _with_lists(page, labels & ~page.matching(PROMOTION, labels))
    return found & ~page.roles.part(Role.CLUTTER)


def promoted_lists(page: Evidence) -> Flags:
    """Lists of the site's other stories, with the label that calls them so."""
    # <h2>Related stories</h2><ul><li><a href="/oats">Oats</a></li></ul>
    labels = _labels_of(page, page.is_inward_link) & (page.survey.length < 2 * MAX_LABEL_LENGTH)
    labels = page.matching(PROMOTION, labels)
    return labels | (_with_lists(page, labels) & page.is_inward_link)


def _labels_of(page: Evidence, among: Flags) -> Flags:
    """The headings, and lines that end in a colon, above lists that have any of some blocks."""
    survey, tree = page.survey, page.survey.tree
    lists = page.lists
    is_item = lists > 0
    is_wanted = is_item & (tree.within(among)[lists] > 0)
    is_label: Flags = survey.is_heading | (survey.characters.last == Mark.COLON)
    labels: Flags = is_label & precedes(is_wanted) & ~(is_item | page.is_link)
    return labels


def _with_lists(page: Evidence, labels: Flags) -> Flags:
    survey, tree, found = page.survey, page.survey.tree, np.zeros_like(labels)
    labelled = labels.nonzero()[0]
    for index, items in zip(labelled, page.lists[labelled + 1], strict=True):
        if tree.start[items] > index and tree.end[items] <= tree.end[survey.flow[index]]:
            found[index : tree.end[items]] = True
    return found


def without_bare_ending(layout: Layout, page: Evidence, shown: list[int]) -> list[int]:
    """The layout's blocks that are shown, less the headings at the end with nothing under them.

    A heading that is a link says something by itself, as the title of a listing's last card does.
    So does a `STATEMENT`.
    """
    for end in range(len(shown), 0, -1):
        block = layout.blocks[shown[end - 1]]
        is_card = block.linked > 0 and page.kind is not Kind.ARTICLE
        if block.box.tag not in HEADINGS or is_card or STATEMENT.search(block.text):
            return shown[:end]
    return shown
