"""Find what belongs with a product or a listing: prices, stock and the rest of the cards."""

from webseam.extract._metadata.pagination import NEXT_LABEL
from webseam.extract._scoring.arrays import Flags, by_group, first_of, pairs
from webseam.extract._scoring.survey import is_one_of
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._selection.offers import MAX_PRICE_LENGTH, by_headline, order_form
from webseam.extract._selection.roles import Role

MAX_OFFER_LINES = 4
LEAST_LIST_CHANCE = 0.25
LEAST_TWIN_SHARE = 0.4
LEAST_CARDS, MAX_CARD_BLOCKS, LEAST_CARD_SHARE = 3, 12, 1 / 3


def own_offer(page: Evidence) -> Flags:
    """The first lines by the headline that give a price or the stock."""
    survey = page.survey
    # <h1>Rye flour</h1><div>£3.50</div><div class="stock">In stock</div>
    is_foreign = page.is_link | page.roles.part(Role.NOISE) | ~survey.is_original
    return first_of(page.offers & by_headline(survey) & ~is_foreign, MAX_OFFER_LINES)


def order_forms(page: Evidence) -> Flags:
    """The lines of the first small form that gives a price, such as the time to delivery."""
    # <form><p>£3.50</p><p>Ready in two days</p><button>Order</button></form>
    found = order_form(page.survey, page.roles)
    return found & ~page.is_link & page.survey.is_original


def specifications(page: Evidence, body: Flags) -> Flags:
    """Tables and lists of terms beside the product's description."""
    # <div><h1>Rye flour</h1><p>…</p><dl><dt>Weight</dt><dd>1 kg</dd></dl></div>
    is_cell = is_one_of(page.survey.tag, "td dt dd")
    is_beside = page.survey.tree.blocks_of(page.box_around(body))
    is_other = page.roles.part(Role.CLUTTER) | page.is_link | page.offers
    return is_cell & is_beside & ~is_other


def feature_lists(page: Evidence) -> Flags:
    """Plain lists that are likely enough to describe the product, though short of the cut."""
    # <ul><li>Stoneground</li><li>Weight: 1 kg</li></ul>
    is_likely = (page.box_chance > LEAST_LIST_CHANCE) & (page.box_linked < 0.5)
    found: Flags = (page.lists > 0) & is_likely[page.lists] & page.survey.is_original
    return found & ~page.roles.part(Role.CLUTTER)


def twins_of_body(page: Evidence, body: Flags) -> Flags:
    """Blocks marked up just as a good share of the body is."""
    survey = page.survey
    # <div class="card"><p>kept</p></div><div class="card"><p>kept</p></div>
    # <div class="card"><p>Too short to score</p></div>
    twins = pairs(survey.path, survey.look)
    kept = by_group(twins, body)
    is_twin = (kept > 1) & (kept >= LEAST_TWIN_SHARE * by_group(twins))
    is_new: Flags = survey.is_original | (survey.length < MAX_PRICE_LENGTH)
    return is_twin & is_new


def titles_and_prices(page: Evidence, body: Flags) -> Flags:
    """The title and the price of each card that is kept in good part."""
    survey, tree = page.survey, page.survey.tree
    # <li class="card"><h3>Rye flour</h3><p>kept</p><div>£3.50</div></li>
    is_card = (by_group(tree.series) >= LEAST_CARDS) & (tree.size <= MAX_CARD_BLOCKS)
    is_kept = survey.held(body) > LEAST_CARD_SHARE * survey.box_length
    is_title = survey.is_heading & survey.is_original
    if page.kind is Kind.LISTING and not (page.offers & body).any():
        # The goods are what a shop's listing is for, however much prose stands around them.
        is_kept |= (tree.within(is_title) > 0) & (tree.within(page.offers) > 0)
    return (is_title | page.offers) & tree.inside(is_card & is_kept)


def next_page_links(page: Evidence) -> Flags:
    """The line of a pager that leads on."""
    return page.matching(NEXT_LABEL, page.roles.line(Role.PAGER) & (page.survey.linked > 0))
