"""Find where a page offers something for sale."""

import numpy as np

from webseam.extract._patterns import lazy_pattern
from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.survey import TAGS, Survey
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection.roles import Role, Roles

MAX_PRICE_LENGTH = 60
MAX_FORM_LENGTH = 600
# A product's own offer stands within so many blocks before and after its name.
OFFER_BEFORE, OFFER_AFTER = 5, 30

_CURRENCIES = r"USD|EUR|GBP|CHF|kr|zł|Kč|Ft|lei|Rs|Rp|руб|грн"
_PRICE_IN_WORDS = lazy_pattern(rf"\d ?(?:[元円원]|(?:{_CURRENCIES})\b)|\b(?:{_CURRENCIES})\.? ?\d")


def offer_lines(survey: Survey, roles: Roles) -> Flags:
    """Lines that give a price or the stock."""
    has_price = (survey.characters.counts[Mark.CURRENCY] > 0) & (survey.length < MAX_PRICE_LENGTH)
    found: Flags = roles.line(Role.OFFER) | has_price
    return found


def by_headline(survey: Survey) -> Flags:
    """The blocks among which a product's own offer may stand."""
    distance = survey.index - (survey.headline or 0)
    return (distance > -OFFER_BEFORE) & (distance < OFFER_AFTER)


def order_form(survey: Survey, roles: Roles) -> Flags:
    """The blocks of the first small form by the headline that gives a price."""
    tree = survey.tree
    forms = ((tree.tag == TAGS["form"]) & (survey.box_length < MAX_FORM_LENGTH)).nonzero()[0]
    if len(forms):
        has_price = roles.line(Role.OFFER) | (survey.characters.counts[Mark.CURRENCY] > 0)
        is_placed = by_headline(survey) & ~roles.part(Role.NOISE)
        for form in forms[is_placed[tree.start[forms]]].tolist():
            lines = slice(tree.start[form], tree.end[form])
            text = " ".join(block.text for block in survey.blocks[lines])
            if has_price[lines].any() or _PRICE_IN_WORDS.search(text):
                return tree.blocks_of(form)
    return np.zeros(len(survey.blocks), np.bool_)
