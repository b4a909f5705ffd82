"""Read what parts of a page are for from the names that authors commonly give them."""

import numpy as np

from webseam.extract._scoring.survey import Survey
from webseam.extract._scoring.words import Flags, Floats, Indices, number

LINE_LENGTH = 120

# A word with `<` is a tag.
_WORDS = {
    "frame": "<header <footer <aside header footer masthead contentinfo copyright sidebar "
    "complementary topbar banner foot",
    "noise": "<nav nav navigation menu navbar breadcrumb breadcrumbs crumbs toolbar skip related "
    "recommended recommendations popular trending upsell outbrain taboola recirc share sharing "
    "sharedaddy social newsletter subscribe signup promo ad ads advert advertisement sponsored "
    "cookie cookies consent gdpr modal popup dialog <dialog drawer feedback",
    "consent": "cookie cookies consent gdpr",
    "signature": "signature",
    "pager": "pagination pager paging paginator pages next",
    "button": "<button",
    "control": "<button button btn actions",
    "switch": "tab tablist accordion <summary faq",
    "note": "admonition callout note warning caution tip important footnote footnotes",
    "comment": "comment comments disqus respond",
    "thread": "question accepted thread forum postbody topic discussion postprofile",
    "verdict": "accepted",
    "caption": "<figcaption caption credit credits",
    "byline": "author byline username user poster creator dateline published timestamp <time",
    "offer": "price prices stock availability",
    "landmark": "<main <article",
}
_VOCABULARY = number(sorted({word.encode() for words in _WORDS.values() for word in words.split()}))
_BITS = {role: 1 << bit for bit, role in enumerate(_WORDS)}
_MASKS = np.array(
    [
        sum(_BITS[role] for role, words in _WORDS.items() if word.decode() in words.split())
        for word in (b"", *_VOCABULARY)
    ]
)


class Roles:
    """Which blocks lie within something named for each role."""

    def __init__(self, survey: Survey, mass: Floats) -> None:
        self._survey = survey
        self._boxes = survey.box_names.look_up(_VOCABULARY).union(_MASKS)
        self._inlines = survey.inline_names.look_up(_VOCABULARY).union(_MASKS)
        # The wrapper of most of the content may well be called `has-sidebar`, and is none.
        is_part = survey.within(mass) <= 0.6 * mass.sum()
        if survey.headline is not None:
            is_part &= (survey.start > survey.headline) | (survey.end <= survey.headline)
        inherited = (self._boxes * is_part).tolist()
        for box, parent in enumerate(survey.parent.tolist()):
            inherited[box] |= inherited[parent]
        self._parts = np.array(inherited)[survey.box]
        self._lines = (self._parts | self._inlines) * (survey.length < LINE_LENGTH)

    def part(self, role: str) -> Flags:
        """Blocks in a lesser part of the page with this role."""
        return _has(self._parts, role)

    def line(self, role: str) -> Flags:
        """Short blocks that are in a part with this role, or hold an element with it."""
        return _has(self._lines, role)

    def boxes(self, role: str) -> Flags:
        """Boxes with this role, however large."""
        return _has(self._boxes, role)

    def anywhere(self, role: str) -> Flags:
        """Blocks in any of those boxes."""
        return self._survey.inherited(self.boxes(role)) > 0


def _has(masks: Indices, role: str) -> Flags:
    return (masks & _BITS[role]).astype(np.bool_)
