"""Read what parts of a page are for from the names that authors commonly give them."""

from collections import defaultdict
from itertools import count

import numpy as np

from webseam.extract._scoring.arrays import Flags, Floats, Indices, by_group, pairs
from webseam.extract._scoring.names import Names, number
from webseam.extract._scoring.survey import Survey, is_one_of

LINE_LENGTH = 120
# The wrapper of more of the content than this may well be called `has-sidebar`, and is none.
MAX_PART_SHARE = 0.6
BELIEVED_CHANCE = 0.8


_BITS_BY_WORD: dict[bytes, int] = defaultdict(int)
_unused_bits = (1 << place for place in count())


def _role(words: str) -> int:
    """A new bit, for the names that have any of these words. A word with `<` is a tag."""
    bit = next(_unused_bits)
    for word in words.split():
        _BITS_BY_WORD[word.encode()] |= bit
    return bit


class Role:
    """What a part may be for, as bits to join with `|`. Not an enum, whose members are slow."""

    LANDMARK = _role("<main <article")
    EDGE = _role("<header <footer <nav")
    FRAME = _role(
        "<header <footer <aside header footer masthead contentinfo copyright sidebar "
        "complementary topbar banner foot navheader navfooter"
    )
    NOISE = _role(
        "<nav nav navi navigation menu navbar breadcrumb breadcrumbs crumbs toolbar skip related "
        "recommended recommendations popular trending upsell outbrain taboola recirc share "
        "sharing sharedaddy shariff social newsletter subscribe signup promo ad ads advert "
        "advertisement sponsored anzeige werbung cookie cookies consent gdpr modal popup dialog "
        "<dialog drawer feedback"
    )
    ASIDE = _role("<aside aside sidebar <header header")  # These may be set within the text.
    MENU = _role("menu")
    CONSENT = _role("cookie cookies consent gdpr")
    ANNOUNCEMENT = _role("notice notices announce announcement announcements bulletin gonggao")
    PAGER = _role("pagination pager paging paginator next")
    BUTTON = _role("<button")
    CONTROL = _role("<button button buttons btn actions")
    SWITCH = _role("tab tablist accordion <summary faq")
    NOTE = _role("admonition callout note warning caution tip important footnote footnotes")
    CAPTION = _role("<figcaption caption")
    CREDIT = _role("credit credits")
    STORY = _role("hentry")
    BLOG = _role("commentform commentlist trackback trackbacks pingback")
    AUTHOR = _role("author authors autor byline username user poster creator")
    DATE = _role("dateline published timestamp <time date datum")
    FILING = _role("meta postmetadata tags categories")
    BIOGRAPHY = _role("author autor bio biography")
    COMMENT = _role("comment comments commentlist disqus respond kommentar kommentare")
    THREAD = _role("question accepted thread forum postbody topic discussion postprofile")
    SIGNATURE = _role("signature signoff")
    VERDICT = _role("accepted")
    OFFER = _role("price prices stock availability")
    QUALIFIER = _role("has with without no tag category")  # `has-footer` is no footer.

    BYLINE = AUTHOR | DATE | FILING
    CLUTTER = FRAME | NOISE | CONSENT | COMMENT


_VOCABULARY = number(_BITS_BY_WORD)
_MASKS = np.array([0, 0, *_BITS_BY_WORD.values()])


class Roles:
    """Which blocks lie within something named for a role."""

    def __init__(self, survey: Survey, mass: Floats) -> None:
        self._tree = tree = survey.tree
        masks = _read_names(survey.names)
        self._boxes = masks[survey.box_names]
        self._boxes[_are_sections(survey, self._boxes, mass)] &= ~Role.CLUTTER
        # <h1>Cookie policy</h1><div class="cookie-table">
        if subject := _subject(survey):
            self._boxes[_has(self._boxes, subject)] &= ~(subject | Role.NOISE)
        # <body><footer>© Weir Trust</footer></body>, though that is all the text
        is_short_edge = self.boxes(Role.EDGE) & (survey.box_length < LINE_LENGTH)
        is_part = (tree.within(mass) <= MAX_PART_SHARE * mass.sum()) | is_short_edge
        self._lesser_boxes = self._boxes * (is_part & ~survey.around_headline)
        self._parts = _pass_down(self._lesser_boxes, tree.parent)[survey.box]
        self._lines = (self._parts | masks[survey.inline_names]) * (survey.length < LINE_LENGTH)

    def part(self, role: int) -> Flags:
        """Blocks in a lesser part of the page with the role."""
        return _has(self._parts, role)

    def line(self, role: int) -> Flags:
        """Short blocks that are in a part with the role, or hold an element with it."""
        return _has(self._lines, role)

    def boxes(self, role: int) -> Flags:
        """Boxes with the role, however large."""
        return _has(self._boxes, role)

    def lesser_boxes(self, role: int) -> Flags:
        """Boxes with the role that hold neither the headline nor most of the content."""
        return _has(self._lesser_boxes, role)

    def anywhere(self, role: int) -> Flags:
        """Blocks in any box with the role."""
        return self._tree.inside(self.boxes(role))


def _read_names(names: Names) -> Indices:
    """For each name, the bits of the roles that its words suggest."""
    bags = names.look_up(_VOCABULARY)
    masks = _MASKS[bags.rows]
    masks[1:][_has(masks[:-1], Role.QUALIFIER)] = 0
    return bags.union(masks)


def _subject(survey: Survey) -> int:
    """The roles of a site's notices that the headline names, and that are thus the page's topic."""
    title = survey.title if survey.headline is None else survey.blocks[survey.headline].text
    roles = 0
    for word in title.lower().replace("-", " ").encode(errors="replace").split():
        roles |= _BITS_BY_WORD.get(word, 0)
    return roles & (Role.CONSENT | Role.ANNOUNCEMENT)


def _are_sections(survey: Survey, masks: Indices, mass: Floats) -> Flags:
    """Titled boxes that are sections of the content, whatever they are called."""
    tree, is_suspect = survey.tree, _has(masks, Role.CLUTTER)
    is_titled = survey.is_heading[tree.start] & (tree.size > 1)
    if not (is_suspect & is_titled).any():
        return np.zeros_like(is_titled)
    chance = tree.within(mass) / survey.box_length
    # <section><h2>Setup</h2>…</section><section><h2>Use</h2>…</section>
    # <section class="cookies"><h2>Cookies</h2>…</section>
    is_prose = survey.held(survey.linked) < survey.box_length / 3
    series = pairs(pairs(tree.parent, tree.tag), survey.tag[tree.start])
    peers = by_group(series, is_titled & (chance > 0.5) & ~is_suspect)
    # <div id="comments"><h2>Comments in code</h2><p>scored high</p></div>
    is_likely = chance > np.where(_has(masks, Role.COMMENT), BELIEVED_CHANCE, 0.5)
    is_believed = ~tree.has_class & is_one_of(tree.tag, "div section") & is_likely
    sections: Flags = is_titled & ((is_prose & (peers >= 2)) | is_believed)
    return sections


def _pass_down(masks: Indices, parents: Indices) -> Indices:
    """Each box's roles, joined with those of all the boxes around it."""
    inherited = masks.tolist()
    for box, parent in enumerate(parents.tolist()):
        inherited[box] |= inherited[parent]
    return np.array(inherited)


def _has(masks: Indices, role: int) -> Flags:
    return (masks & role).astype(np.bool_)
