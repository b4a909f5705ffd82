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
LEAST_CARDS, MAX_CARD_BLOCKS, LEAST_CARD_SHARE = 3, 12, 1 / 3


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
    return _twins_of_body(page, body) | _titles_and_prices(page, body)


def _twins_of_body(page: Evidence, body: Flags) -> Flags:
    """Blocks marked up just as a good share of the body is."""
    survey = page.survey
    twins = pairs(survey.path, survey.look)
    kept = by_group(twins, body)
    is_twin = (kept > 1) & (kept >= LEAST_TWIN_SHARE * by_group(twins))
    is_new: Flags = (survey.first_copy == survey.index) | (survey.length < MAX_PRICE_LENGTH)
    return is_twin & is_new


def _titles_and_prices(page: Evidence, body: Flags) -> Flags:
    """Those of each card that is kept in good part."""
    survey, tree = page.survey, page.survey.tree
    siblings = by_group(pairs(tree.style, tree.parent))
    is_card = (siblings >= LEAST_CARDS) & (tree.size <= MAX_CARD_BLOCKS)
    is_kept = tree.within(survey.length * body) > LEAST_CARD_SHARE * survey.box_length
    is_title: Flags = survey.is_heading & (survey.first_copy == survey.index)
    return (is_title | offers(page)) & tree.inside(is_card & is_kept)


def next_page_links(page: Evidence) -> Flags:
    return page.matching(NEXT_LABEL, page.roles.line(Role.PAGER) & (page.survey.linked > 0))
