"""Keep the whole of a manual's main element.

A manual's lists of links, one-word sections and repeated signatures all look like clutter to the
scorer. So the scores only say where the main element is, and a name counts only at its edges or
on a box of links.
"""

from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.survey import TAGS
from webseam.extract._selection import clutter
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import Role

# The main element has at least this share of the content, and a menu this share of links.
MOST = 0.8
SLIGHT_CHANCE = 0.1


def whole_manual(page: Evidence, body: Flags) -> Flags:
    survey, roles = page.survey, page.roles
    is_named = roles.part(Role.FRAME, Role.NOISE, Role.COMMENT, Role.PAGER)
    is_named &= ~(roles.part(Role.NOTE) | _is_named_heading(page))
    content = (
        body | (page.is_paragraph & (page.chance > SLIGHT_CHANCE)) | survey.is_code
    ) & ~is_named
    if not content.any():
        return body
    landmark = _landmark(page, content)
    main = _after_menus(page, content) if landmark is None else survey.tree.blocks_of(landmark)
    inner = (content & main).nonzero()[0]
    is_at_edge = (survey.index < page.ends(content & main)[0]) | (survey.index > inner[-1])
    found: Flags = main & ~(is_named & is_at_edge) & ~_menus(page) & ~clutter.buttons(page)
    return found


def _is_named_heading(page: Evidence) -> Flags:
    """A heading's own class may well be `section-header`, and says nothing against it."""
    survey = page.survey
    is_wrapper = page.roles.boxes(Role.FRAME, Role.NOISE, Role.COMMENT) & (survey.tree.size > 1)
    is_wrapper &= survey.box_length < survey.box_length[0] / 2
    return survey.is_heading & ~survey.tree.inside(is_wrapper)


def _landmark(page: Evidence, content: Flags) -> int | None:
    """The innermost element that calls itself main, or an article, and has most of the content."""
    survey, tree = page.survey, page.survey.tree
    held = tree.within(survey.length * content)
    is_landmark = (tree.tag == TAGS["main"]) | (tree.tag == TAGS["article"])
    for box in (held >= MOST * held[0]).nonzero()[0][::-1].tolist():
        if is_landmark[box] or tree.boxes[box].attributes.get("role") == "main":
            return int(box)
    return None


def _after_menus(page: Evidence, content: Flags) -> Flags:
    """Where the page marks no main element: the box around the content, from its start on."""
    survey = page.survey
    prose = content & (page.is_paragraph | survey.is_code)
    first = page.ends(prose if prose.any() else content)[0]
    while first > 0 and content[first - 1] and not page.is_link[first - 1]:
        first -= 1
    around = survey.tree.around(first, page.ends(content)[1]) & (survey.tree.size > 1)
    box = around.nonzero()[0][-1] if around.any() else 0
    is_opening = survey.is_heading if survey.headline is not None else ~page.is_link
    return survey.tree.blocks_of(box) & ((survey.index >= first) | is_opening)


def _menus(page: Evidence) -> Flags:
    """Boxes that are named as menus, and hold little but links."""
    survey, roles, tree = page.survey, page.roles, page.survey.tree
    is_link = (survey.linked > 0) & ~page.is_paragraph & ~survey.is_code & ~survey.is_heading
    is_links = tree.within(survey.length * is_link) > MOST * survey.box_length
    is_button_row = (tree.tag == TAGS["table"]) & roles.boxes(Role.FRAME)
    is_named = roles.boxes(Role.NOISE) | is_button_row
    is_lesser = (tree.size > 1) & (survey.box_length < survey.box_length[0] / 2)
    return tree.inside(is_named & is_links & is_lesser)
