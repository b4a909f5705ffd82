"""Keep the whole of a manual's main element.

A manual's lists of links, one-word sections and repeated signatures all look like clutter to the
scorer. So the scores only say where the main element is, and all within it is kept but:
- boxes that are named as menus and hold little but links;
- before and after the text, boxes that both their name and their score speak against.
"""

import numpy as np

from webseam.extract._scoring.arrays import Flags, by_group
from webseam.extract._scoring.survey import TAGS, is_one_of
from webseam.extract._scoring.texts import Link
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import Role

# A landmark has at least this share of the text, and a menu this share of links.
MOST = 0.8
SLIGHT_CHANCE, FAIR_CHANCE, GOOD_CHANCE, SURE_CHANCE = 0.1, 0.35, 0.5, 0.85


def whole_manual(page: Evidence, body: Flags) -> Flags:
    """The main element that holds the body, less its clutter."""
    survey = page.survey
    is_suspect = _suspects(page)
    is_prose = page.is_paragraph & (page.chance > SLIGHT_CHANCE)
    is_kept_text = body & ~page.is_link
    text = (is_kept_text | is_prose | survey.is_code | _section_titles(page)) & ~is_suspect
    if not text.any():
        text = body
    text = text | _true_title(page)
    landmark = _landmark(page, text)
    main = _unmarked_main(page, text) if landmark is None else survey.tree.blocks_of(landmark)
    is_at_edge = ~page.span(text & main)
    is_clutter = (is_suspect & is_at_edge) | _menus(page) | _masthead_links(page, text)
    is_wanted = ~is_clutter | _chapter_menus(page, text)
    return main & is_wanted & ~page.buttons


def _section_titles(page: Evidence) -> Flags:
    """Headings of one style that can each be linked to, though only links stand under them."""
    survey = page.survey
    # <h1>Mill</h1><h2 id="guides">Guides</h2><ul>…</ul><h2 id="tools">Tools</h2><ul>…</ul>
    found: Flags = (survey.tag == TAGS["h2"]) & (survey.index > (survey.headline or 0))
    for index in found.nonzero()[0].tolist():
        found[index] = "id" in survey.blocks[index].box.attributes
    return found & (by_group(survey.look, found) > 1)


def _true_title(page: Evidence) -> Flags:
    """A line above the headline that is the stated title, and the facts that share its box."""
    survey, found = page.survey, np.zeros(len(page.chance), np.bool_)
    # <title>Rye</title><div><table>…</table><p>Rye</p></div><h1>Functions</h1>
    if survey.headline and survey.blocks[survey.headline].text not in survey.title:
        above = survey.blocks[: survey.headline]
        found[: len(above)] = [block.text == survey.title for block in above]
        is_own_box = np.bincount(survey.flow, found & ~page.is_link, len(survey.tree.boxes)) > 0
        found |= survey.tree.inside(is_own_box & ~survey.around_headline) & is_one_of(
            survey.tag, "td"
        )
    return found & ~page.is_link


def _suspects(page: Evidence) -> Flags:
    """Blocks in parts that are named as clutter, where the score or the build agrees."""
    survey, roles, tree = page.survey, page.roles, page.survey.tree
    # <div class="feedback">Was this page helpful?</div>
    is_titled = survey.is_heading[tree.start]
    has_prose = tree.within(page.is_paragraph | survey.is_code) > 0
    is_slight = (page.box_linked > 0.5) | ~(has_prose | is_titled)
    is_weak = page.box_chance < np.where(is_slight, SURE_CHANCE, FAIR_CHANCE)
    is_named = roles.lesser_boxes(Role.CLUTTER | Role.PAGER)
    # but not <h2 class="section-header">Setup</h2>
    is_blameless = (is_titled & (tree.size == 1)) | _insets(page, has_prose)
    is_title: Flags = (survey.tag == TAGS["h1"]) & page.in_landmark
    return tree.inside(is_named & is_weak & ~is_blameless) & ~(roles.part(Role.NOTE) | is_title)


def _insets(page: Evidence, has_prose: Flags) -> Flags:
    """The boxes that are named as sidebars or headers, and are set within the text."""
    tree = page.survey.tree
    # <section><p>…</p><div class="sidebar"><p>Why the wheel turns slowly…</p></div></section>
    has_cells = tree.within(page.survey.tag == TAGS["td"]) > 0
    has_substance = (has_prose | has_cells) & (page.box_linked <= 0.5)
    is_in_content = (page.box_chance[tree.parent] > FAIR_CHANCE) & (tree.parent > 0)
    asides = page.roles.boxes(Role.ASIDE) & has_substance
    return asides & (by_group(tree.style, asides & is_in_content) > 0)


def _landmark(page: Evidence, text: Flags) -> int | None:
    """The innermost element that calls itself main, or an article, and has most of the text."""
    survey, tree = page.survey, page.survey.tree
    held = survey.held(text)
    is_landmark = is_one_of(tree.tag, "main article")
    for box in (held >= MOST * held[0]).nonzero()[0][::-1].tolist():
        if is_landmark[box] or tree.boxes[box].attributes.get("role") == "main":
            return int(box)
    return None


def _unmarked_main(page: Evidence, text: Flags) -> Flags:
    """The box around the text, less the columns and bars that stand beside the text in it."""
    survey, tree = page.survey, page.survey.tree
    first, last = page.ends(text)
    around = tree.around(first, last) & (tree.size > 1)
    main = around.nonzero()[0][-1] if around.any() else 0
    # <div><div><a href="ch1.html">1. Rye</a></div>
    #   <h1>2. Oats</h1><p>…</p><ul>…</ul></div>
    is_after = tree.start > last
    is_beside = (tree.parent == main) & ((tree.end <= first) | is_after)
    is_title = survey.is_heading[tree.start] & (tree.size == 1)
    # Paragraphs and lists that are siblings of the text's own are part of it.
    holds_text = ((text | (survey.index == survey.headline)) & (survey.flow == main)).any()
    is_typed = is_one_of(tree.tag, "p ul table") & holds_text & (is_after | (main > 0))
    least_chance = np.where(page.box_linked > 0.5, GOOD_CHANCE, SLIGHT_CHANCE)
    is_own = is_title | is_typed | (is_after & (main > 0) & _continuations(page, text))
    is_foreign = is_beside & ~is_own & (page.box_chance < least_chance)
    # <div><div><h1>The mill</h1><p>…</p></div><div><p>Contents</p><dl>…</dl></div></div>
    follows = (tree.start == tree.end[main]) & survey.around_headline[tree.parent]
    is_contents = follows & (tree.parent > 0) & (tree.size > tree.size[main]) & _chapter_lists(page)
    return (tree.blocks_of(main) & ~tree.inside(is_foreign)) | tree.inside(is_contents)


def _continuations(page: Evidence, text: Flags) -> Flags:
    """Boxes that are styled or titled as parts of the text are, or that list its chapters."""
    survey, tree, within = page.survey, page.survey.tree, page.span(text)
    is_styled = tree.has_class & (by_group(tree.series, within[tree.start]) > 0)
    is_titled = (survey.is_heading & (by_group(survey.look, within) > 0))[tree.start]
    found: Flags = is_styled | is_titled | _chapter_lists(page)
    return found


def _chapter_lists(page: Evidence) -> Flags:
    """Boxes that hold only a list of links to neighbouring files, and maybe its label."""
    survey, tree = page.survey, page.survey.tree
    is_chapter = is_one_of(survey.tag, "li dt") & (survey.link == Link.NEIGHBOUR)
    has_label = (tree.size > 1) & page.is_label[tree.start] & ~page.is_link[tree.start]
    found: Flags = tree.within(is_chapter) + has_label == tree.size
    return found


def _menus(page: Evidence) -> Flags:
    """Boxes that are named as menus, and hold little but links."""
    survey, roles, tree = page.survey, page.roles, page.survey.tree
    # <ul class="breadcrumbs"><li><a href="../">Mill</a></li><li><a href="./">Rye</a></li></ul>
    # <table class="header"><tr><td>[<a href="1.html">Prev</a>]</td><td>[<a>Next</a>]</td></table>
    is_link = (survey.linked > 0) & ~page.is_paragraph & ~survey.is_code & ~survey.is_heading
    is_links = survey.held(is_link) > MOST * survey.box_length
    is_button_row = (tree.tag == TAGS["table"]) & roles.lesser_boxes(Role.FRAME)
    is_named = roles.lesser_boxes(Role.NOISE) | is_button_row
    return tree.inside(is_named & is_links & (tree.size > 1))


def _masthead_links(page: Evidence, text: Flags) -> Flags:
    """The links in a header that also holds the headline."""
    survey, held = page.survey, page.survey.held(text)
    # <header><h1>Rye</h1><p><a href="index.html">Index</a></p></header>
    is_header = page.roles.boxes(Role.FRAME) & survey.around_headline
    return survey.tree.inside(is_header & (held < (1 - MOST) * held[0])) & page.is_link


def _chapter_menus(page: Evidence, text: Flags) -> Flags:
    """Menus under the title and in the flow of the text, which list the chapter's sections."""
    survey, tree = page.survey, page.survey.tree
    # <h1>2. Oats</h1><p>…</p>
    # <table class="menu"><tr><td><a href="2-1.html">2.1 Sowing</a></td></tr></table>
    is_own = text | (survey.index == survey.headline)
    is_text_flow = np.bincount(survey.flow, is_own, len(tree.boxes)) > 0
    is_list = is_one_of(tree.tag, "table ul")
    is_menu = page.roles.boxes(Role.MENU) & is_list & (tree.start > page.ends(text)[0])
    return tree.inside(is_menu & is_text_flow[tree.parent])
