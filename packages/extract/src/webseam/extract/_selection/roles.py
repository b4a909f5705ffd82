"""Read what parts of a page are for from the names that authors commonly give them."""

from enum import Enum

import numpy as np

from webseam.extract._scoring.arrays import Flags, Floats, Indices, by_group, pairs
from webseam.extract._scoring.names import Names, number
from webseam.extract._scoring.survey import Survey

LINE_LENGTH = 120
# The wrapper of more of the content than this may well be called `has-sidebar`, and is none.
MAX_PART_SHARE = 0.6


class Role(Enum):
    """The words that suggest each role. A word with `<` is a tag."""

    QUALIFIER = "has with without no tag category"  # In `has-footer`, the next word is no role.
    LANDMARK = "<main <article"
    EDGE = "<header <footer <nav"
    FRAME = (
        "<header <footer <aside header footer masthead contentinfo copyright sidebar "
        "complementary topbar banner foot navheader navfooter"
    )
    NOISE = (
        "<nav nav navi navigation menu navbar breadcrumb breadcrumbs crumbs toolbar skip related "
        "recommended recommendations popular trending upsell outbrain taboola recirc share "
        "sharing sharedaddy shariff social newsletter subscribe signup promo ad ads advert "
        "advertisement sponsored anzeige werbung cookie cookies consent gdpr modal popup dialog "
        "<dialog drawer feedback"
    )
    CONSENT = "cookie cookies consent gdpr"
    PAGER = "pagination pager paging paginator next"
    BUTTON = "<button"
    CONTROL = "<button button buttons btn actions"
    SWITCH = "tab tablist accordion <summary faq"
    NOTE = "admonition callout note warning caution tip important footnote footnotes"
    CAPTION = "<figcaption caption"
    CREDIT = "credit credits"
    STORY = "hentry"
    AUTHOR = "author authors autor byline username user poster creator"
    POSTMARK = "dateline published timestamp <time date datum meta postmetadata tags categories"
    DATE = "dateline published timestamp <time date datum byline"
    BIOGRAPHY = "author autor bio biography"
    COMMENT = "comment comments commentlist disqus respond kommentar kommentare"
    THREAD = "question accepted thread forum postbody topic discussion postprofile"
    SIGNATURE = "signature"
    VERDICT = "accepted"
    OFFER = "price prices stock availability"


_BITS = {role: 1 << bit for bit, role in enumerate(Role)}
_VOCABULARY = number(sorted({word.encode() for role in Role for word in role.value.split()}))
_MASKS = np.array(
    [
        sum(_BITS[role] for role in Role if word.decode() in role.value.split())
        for word in (b"", *_VOCABULARY)
    ]
)
_CLUTTER = _BITS[Role.FRAME] | _BITS[Role.NOISE] | _BITS[Role.CONSENT] | _BITS[Role.COMMENT]


class Roles:
    """Which blocks lie within something named for a role. Each method takes one or several."""

    def __init__(self, survey: Survey, mass: Floats) -> None:
        self._tree = tree = survey.tree
        masks = _read_names(survey.names)
        self._boxes = masks[survey.box_names]
        self._boxes[_are_sections(survey, (self._boxes & _CLUTTER) > 0, mass)] &= ~_CLUTTER
        is_part = tree.within(mass) <= MAX_PART_SHARE * mass.sum()
        is_part |= self.boxes(Role.EDGE) & (survey.box_length < LINE_LENGTH)
        if survey.headline is not None:
            is_part &= ~tree.around(survey.headline, survey.headline)
        self._parts = _pass_down(self._boxes * is_part, tree.parent)[survey.box]
        self._lines = (self._parts | masks[survey.inline_names]) * (survey.length < LINE_LENGTH)

    def part(self, *roles: Role) -> Flags:
        """Blocks in a lesser part of the page with the role."""
        return _has(self._parts, roles)

    def line(self, *roles: Role) -> Flags:
        """Short blocks that are in a part with the role, or hold an element with it."""
        return _has(self._lines, roles)

    def boxes(self, *roles: Role) -> Flags:
        """Boxes with the role, however large."""
        return _has(self._boxes, roles)

    def anywhere(self, *roles: Role) -> Flags:
        """Blocks in any of those boxes."""
        return self._tree.inside(self.boxes(*roles))


def _read_names(names: Names) -> Indices:
    """For each name, the bits of the roles that its words suggest."""
    bags = names.look_up(_VOCABULARY)
    masks = _MASKS[bags.rows]
    masks[1:][_has(masks[:-1], (Role.QUALIFIER,))] = 0
    return bags.union(masks)


def _are_sections(survey: Survey, is_suspect: Flags, mass: Floats) -> Flags:
    """Boxes of prose that are built like two or more blameless sections of content beside them."""
    tree = survey.tree
    is_titled = survey.is_heading[tree.start] & (tree.size > 1)
    if not (is_suspect & is_titled).any():
        return np.zeros_like(is_titled)
    is_prose = tree.within(survey.length * survey.linked) < survey.box_length / 3
    is_content = tree.within(mass) > survey.box_length / 2
    series = pairs(pairs(tree.parent, tree.tag), survey.tag[tree.start])
    peers = by_group(series, is_titled & is_content & ~is_suspect)
    return is_titled & is_prose & (peers >= 2)


def _pass_down(masks: Indices, parents: Indices) -> Indices:
    inherited = masks.tolist()
    for box, parent in enumerate(parents.tolist()):
        inherited[box] |= inherited[parent]
    return np.array(inherited)


def _has(masks: Indices, roles: tuple[Role, ...]) -> Flags:
    return (masks & sum(map(_BITS.__getitem__, roles))).astype(np.bool_)
