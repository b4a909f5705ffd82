"""Find what belongs with a product or a listing: prices, stock and the rest of the cards."""

from webseam.extract._metadata.pagination import NEXT_LABEL
from webseam.extract._scoring.arrays import Flags, by_group, first_of, pairs
from webseam.extract._scoring.survey import is_one_of
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import Role

MAX_PRICE_LENGTH = 60
# A product's own offer stands within so many blocks before and after its name.
OFFER_BEFORE, OFFER_AFTER = 5, 30
MAX_OFFER_LINES = 4
LEAST_TWIN_SHARE = 0.4


def offers(page: Evidence) -> Flags:
    """Lines that give a price or the stock."""
    survey = page.survey
    has_price = (survey.characters.counts[Mark.CURRENCY] > 0) & (survey.length < MAX_PRICE_LENGTH)
    found: Flags = page.roles.line(Role.OFFER) | has_price
    return found


def own_offer(page: Evidence) -> Flags:
    """The first such lines by the headline."""
    survey = page.survey
    distance = survey.index - (survey.headline or 0)
    found = offers(page) & (distance > -OFFER_BEFORE) & (distance < OFFER_AFTER) & ~page.is_link
    found &= (survey.first_copy == survey.index) & ~page.roles.part(Role.NOISE)
    return first_of(found, MAX_OFFER_LINES)


def specifications(page: Evidence, body: Flags) -> Flags:
    """Tables and lists of terms beside the product's description."""
    survey, tree = page.survey, page.survey.tree
    is_cell = is_one_of(survey.tag, "td dt dd")
    is_beside = tree.blocks_of(tree.around(*page.ends(body)).nonzero()[0][-1])
    is_named = page.roles.part(Role.CLUTTER)
    found: Flags = is_cell & is_beside & ~is_named & ~page.is_link & ~offers(page)
    return found


def rest_of_cards(page: Evidence, body: Flags) -> Flags:
    """Blocks marked up just as a good share of the body is, and each card's link and price."""
    survey = page.survey
    twins = pairs(survey.path, survey.look)
    kept, count = by_group(twins, body), by_group(twins)
    is_twin = (kept >= 2) & (kept >= LEAST_TWIN_SHARE * count)
    is_new = (survey.first_copy == survey.index) | (survey.length < MAX_PRICE_LENGTH)
    tree = survey.tree
    is_card = (by_group(pairs(tree.style, tree.parent)) >= 3) & (tree.size <= 12)
    is_kept_card = is_card & (tree.within(survey.length * body) > survey.box_length / 3)
    is_key = offers(page) | (survey.is_heading & (survey.first_copy == survey.index))
    found: Flags = (is_twin & is_new) | (is_key & tree.inside(is_kept_card))
    return found


def next_page_links(page: Evidence) -> Flags:
    return page.matching(NEXT_LABEL, page.roles.line(Role.PAGER) & (page.survey.linked > 0))
