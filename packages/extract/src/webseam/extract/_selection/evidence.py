"""The evidence about a page that the rules of selection share."""

import re
from functools import cached_property

import attrs
import numpy as np

from webseam.extract._scoring.arrays import (
    Flags,
    Floats,
    Indices,
    by_group,
    first_equal,
    near,
    pairs,
)
from webseam.extract._scoring.survey import PARAGRAPH_LENGTH, TAGS, Survey
from webseam.extract._scoring.texts import Link
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.offers import offer_lines
from webseam.extract._selection.roles import Role, Roles

MAX_LABEL_LENGTH = 25
# A link with the same words on so many items, and this share of all, is a control.
LEAST_REPEATS, REPEATED_SHARE = 3, 0.7

_UNFOLDING = frozenset({"aria-controls", "aria-expanded"})
_COUNT = re.compile(r"[(（]\d+[)）]")
_COPY_LABEL = re.compile(r"^(?:copy(?: code| to clipboard)?|copied!?|复制(?:代码)?)$", re.I)


@attrs.frozen(eq=False)
class Evidence:
    """A page's measurements, scores, roles and kind, with the masks that several rules share."""

    survey: Survey
    chance: Floats
    roles: Roles
    kind: Kind
    ruled_out: Flags  # The site's notices and rankings. Their chances are zero.

    @cached_property
    def is_link(self) -> Flags:
        """Blocks that are mostly links."""
        return self.survey.linked > 0.5

    @cached_property
    def is_inward_link(self) -> Flags:
        """Blocks that are mostly links, and lead to the same site."""
        is_inward: Flags = self.survey.link != Link.ELSEWHERE
        return self.is_link & is_inward

    @cached_property
    def is_paragraph(self) -> Flags:
        return (self.survey.length > PARAGRAPH_LENGTH) & ~self.is_link

    @cached_property
    def lists(self) -> Indices:
        """For each block, the list of which it is an item or an item's paragraph, or else zero."""
        survey, tree = self.survey, self.survey.tree
        item = np.where(survey.tag == TAGS["p"], tree.parent[survey.box], survey.box)
        lists: Indices = tree.parent[item] * (tree.tag[item] == TAGS["li"])
        return lists

    @cached_property
    def offers(self) -> Flags:
        return offer_lines(self.survey, self.roles)

    @cached_property
    def in_landmark(self) -> Flags:
        return self.roles.anywhere(Role.LANDMARK)

    @cached_property
    def box_chance(self) -> Floats:
        """For each box, the share of its text that is expected to be content."""
        return self.survey.held(self.chance) / self.survey.box_length

    @cached_property
    def box_linked(self) -> Floats:
        """For each box, the share of its text in blocks that are mostly links."""
        return self.survey.held(self.is_link) / self.survey.box_length

    @cached_property
    def copies(self) -> Floats:
        """How often each block's text is on the page."""
        return by_group(self.survey.first_copy)

    @cached_property
    def is_label(self) -> Flags:
        return self.survey.length < MAX_LABEL_LENGTH

    @cached_property
    def buttons(self) -> Flags:
        """Buttons that do something, unlike those that name a tab or unfold a question."""
        survey, roles, tree = self.survey, self.roles, self.survey.tree
        # <button>Add to basket</button>
        # but not <button aria-expanded="false">Why rye?</button>
        boxes = roles.boxes(Role.BUTTON) & (survey.box_length < MAX_LABEL_LENGTH)
        for number in boxes.nonzero()[0].tolist():
            boxes[number] = _UNFOLDING.isdisjoint(tree.boxes[number].attributes)
        found = tree.inside(boxes) & ~roles.line(Role.SWITCH)
        if not survey.is_code.any():
            return found
        # <div>Copy</div><pre>mill --grind</pre>
        is_by_code = near(survey.is_code, 1) & ~survey.is_code
        return found | self.matching(_COPY_LABEL, is_by_code & self.is_label)

    @cached_property
    def controls(self) -> Flags:
        """Links that are styled as buttons, or that each card or post repeats."""
        survey, roles = self.survey, self.roles
        # <a class="btn" href="/cart">Buy now</a>
        is_short = survey.length < 2 * MAX_LABEL_LENGTH
        is_styled = is_short & roles.line(Role.CONTROL) & ~roles.line(Role.SWITCH)
        return (is_styled | self._repeated_links()) & self.is_link & ~survey.is_heading

    def _repeated_links(self) -> Flags:
        survey = self.survey
        # <li><p>…</p><a href="/r/1">Reply</a></li>
        # <li><p>…</p><a href="/r/2">Reply</a></li>
        is_row = self.is_link & (survey.length < PARAGRAPH_LENGTH)
        rows = [_COUNT.sub("", survey.blocks[index].text) for index in is_row.nonzero()[0].tolist()]
        copies = np.zeros(len(is_row))
        copies[is_row] = by_group(first_equal(rows))
        may_recur = (survey.tag == TAGS["td"]) | self.roles.line(Role.AUTHOR)
        found: Flags = (copies >= LEAST_REPEATS) & ~may_recur
        if found.any():
            twins = pairs(survey.look, survey.path)
            items = by_group(twins, 1 / by_group(pairs(twins, survey.flow)))
            found &= copies >= REPEATED_SHARE * items
        return found

    def length_of(self, blocks: Flags) -> float:
        return float(self.survey.length @ blocks)

    def span(self, body: Flags) -> Flags:
        """The blocks from the headline, or else the body's first, to the body's last."""
        first, last = self.ends(body)
        return (first <= self.survey.index) & (self.survey.index <= last)

    def ends(self, body: Flags) -> tuple[int, int]:
        """The first and last blocks of `span`."""
        kept, headline = body.nonzero()[0], self.survey.headline
        first, last = int(kept[0]), int(kept[-1])
        return (first if headline is None else min(first, headline)), last

    def box_around(self, body: Flags) -> np.intp:
        """The innermost box that holds the whole `span`."""
        box: np.intp = self.survey.tree.around(*self.ends(body)).nonzero()[0][-1]
        return box

    def innermost_holding(self, blocks: Flags, share: float) -> np.intp:
        """The innermost box with this share, which is over a half, of the blocks' text."""
        held = self.survey.held(blocks)
        box: np.intp = (held >= share * held[0]).nonzero()[0][-1]
        return box

    def matching(self, pattern: re.Pattern[str], among: Flags) -> Flags:
        """The flagged blocks in whose text the pattern is found."""
        blocks, found = self.survey.blocks, among.copy()
        for index in among.nonzero()[0].tolist():
            found[index] = pattern.search(blocks[index].text) is not None
        return found
