"""Read what parts of a page are for from the names that authors commonly give them."""

import numpy as np

from webseam.extract._outline import Outline
from webseam.extract._words import Flags, Floats, Words, number

# A word with `<` is a tag.
_WORDS = {
    "frame": "<header <footer <aside header footer masthead contentinfo copyright sidebar "
    "complementary topbar banner foot",
    "noise": "<nav nav navigation menu navbar breadcrumb breadcrumbs crumbs toolbar skip related "
    "recommended recommendations popular trending upsell outbrain taboola recirc share sharing "
    "sharedaddy social newsletter subscribe signup promo ad ads advert advertisement sponsored "
    "cookie cookies consent gdpr modal popup dialog <dialog drawer signature feedback",
    "control": "<button button btn actions",
    "switch": "tab tablist accordion <summary faq",
    "note": "admonition callout note warning caution tip important footnote footnotes",
    "comment": "comment comments disqus respond",
    "thread": "question accepted thread forum postbody topic discussion postprofile",
    "caption": "<figcaption caption credit credits",
    "byline": "author byline username user poster creator dateline published timestamp <time",
    "offer": "price prices stock availability",
    "landmark": "<main <article",
}
_VOCABULARY = number(sorted({word.encode() for words in _WORDS.values() for word in words.split()}))
_TABLE = np.array(
    [[word.decode() in words.split() for words in _WORDS.values()] for word in (b"", *_VOCABULARY)],
    np.float64,
)


class Roles:
    """Which blocks lie within something named for each role."""

    def __init__(self, outline: Outline, mass: Floats) -> None:
        self._outline = outline
        self._boxes = _named(outline.box_names)
        self._inlines = _named(outline.inline_names)
        # The wrapper of most of the content may well be called `has-sidebar`, and is none.
        self._is_part = outline.within(mass) <= 0.6 * mass.sum()
        if outline.headline is not None:
            self._is_part &= (outline.start > outline.headline) | (outline.end <= outline.headline)

    def part(self, role: str) -> Flags:
        """Blocks in a lesser part of the page with this role."""
        return self._outline.inherited(1.0 * (self._boxes[role] & self._is_part)) > 0

    def anywhere(self, role: str) -> Flags:
        """Blocks in any box with this role, however large."""
        return self._outline.inherited(1.0 * self._boxes[role]) > 0

    def line(self, role: str) -> Flags:
        """Short blocks that are in a part with this role, or hold an element with it."""
        return (self.part(role) | self._inlines[role]) & (self._outline.length < 120)

    def boxes(self, role: str) -> Flags:
        return self._boxes[role]


def _named(names: Words) -> dict[str, Flags]:
    return dict(zip(_WORDS, names.look_up(_VOCABULARY).total(_TABLE).T > 0, strict=True))
