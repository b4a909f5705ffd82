"""All that the rules know of a page."""

import re
from functools import cached_property

import attrs
import numpy as np

from webseam.extract._scoring.arrays import Flags, Floats, by_group
from webseam.extract._scoring.survey import PARAGRAPH_LENGTH, Survey
from webseam.extract._scoring.texts import Link
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.roles import Role, Roles


@attrs.frozen(eq=False)
class Evidence:
    survey: Survey
    chance: Floats
    roles: Roles
    kind: Kind

    @cached_property
    def is_link(self) -> Flags:
        """Blocks that are mostly links."""
        return self.survey.linked > 0.5

    @cached_property
    def is_inward_link(self) -> Flags:
        """Those of them that stay on the site."""
        is_inward: Flags = self.survey.link != Link.ELSEWHERE
        return self.is_link & is_inward

    @cached_property
    def is_paragraph(self) -> Flags:
        return (self.survey.length > PARAGRAPH_LENGTH) & ~self.is_link

    @cached_property
    def in_landmark(self) -> Flags:
        return self.roles.anywhere(Role.LANDMARK)

    @cached_property
    def copies(self) -> Floats:
        """How often each block's text is on the page."""
        return by_group(self.survey.first_copy)

    def length_of(self, blocks: Flags) -> float:
        return float(self.survey.length[blocks].sum())

    def span(self, body: Flags) -> Flags:
        """From the headline, or else the body's first block, to the body's last."""
        first, last = self.ends(body)
        return (first <= self.survey.index) & (self.survey.index <= last)

    def ends(self, body: Flags) -> tuple[int, int]:
        """The first and last blocks of `span`."""
        kept, headline = body.nonzero()[0], self.survey.headline
        first, last = int(kept[0]), int(kept[-1])
        return (first if headline is None else min(first, headline)), last

    def innermost_holding(self, blocks: Flags, share: float) -> np.intp:
        """The innermost box with this share, which is over a half, of the blocks' text."""
        held = self.survey.tree.within(self.survey.length * blocks)
        box: np.intp = (held >= share * held[0]).nonzero()[0][-1]
        return box

    def matching(self, pattern: re.Pattern[str], among: Flags) -> Flags:
        blocks, found = self.survey.blocks, among.copy()
        found[among] = [bool(pattern.search(blocks[i].text)) for i in among.nonzero()[0].tolist()]
        return found
