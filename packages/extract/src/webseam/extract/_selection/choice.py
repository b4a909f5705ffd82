"""Choose which of a page's blocks to give."""

import attrs

from webseam.extract._dom.layout import Layout
from webseam.extract._metadata.byline import Byline
from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.scorer import Scorer, Scores
from webseam.extract._scoring.survey import Survey, take_survey
from webseam.extract._selection import (
    articles,
    clutter,
    endings,
    headings,
    openings,
    shops,
    small_pages,
    threads,
)
from webseam.extract._selection.body import choose_body, whole_tables
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.footnotes import footnotes
from webseam.extract._selection.images import with_images
from webseam.extract._selection.insets import insets
from webseam.extract._selection.kinds import Kind, settle_kind
from webseam.extract._selection.roles import Roles

# A body shorter than this, in characters, is not trusted to be all there is.
LEAST_BODY = 120


@attrs.frozen
class Choice:
    """The blocks that a page gives, as their indices in the layout, in order.

    `body` is the main content, and `shown` adds what belongs with it. `unframed` is all the text
    that is not the site's furniture. All are empty if the page has nothing but furniture.
    """

    body: list[int]
    shown: list[int]
    unframed: list[int]


def choose(
    layout: Layout, headline: int | None, metadata: Metadata, byline: Byline, scorer: Scorer
) -> Choice:
    survey = take_survey(layout, headline, metadata)
    if survey is None:
        return Choice([], [], [])
    page = _gather_evidence(survey, scorer.score(survey), metadata)
    unframed = ~clutter.named_furniture(page)
    body = choose_body(page, layout.tables)
    if page.length_of(body) < LEAST_BODY:
        body = small_pages.all_there_is(page, body, unframed)
    if not body.any():
        return Choice([], [], [])
    shown = body
    if page.kind is not Kind.MANUAL:
        shown = body | whole_tables(page, body | _companions(page, body), layout.tables)
    shown = shown | footnotes(layout, survey, shown) | headings.of_shown(page, shown)
    if page.kind is Kind.ARTICLE:
        body, shown = articles.settle_byline(page, body, shown, byline)
        colophon = endings.colophon(layout, page, shown)
        body, shown = body & ~colophon, shown & ~colophon
    elif page.kind is Kind.THREAD:
        body = body & ~threads.repeats(page, body)
    given = with_images(layout, page, shown)
    if page.kind is not Kind.MANUAL:
        given = headings.without_bare_ending(layout, page, given)
    return Choice(
        body=[index for index in survey.in_layout[body].tolist() if index <= given[-1]],
        shown=given,
        unframed=survey.in_layout[unframed].tolist(),
    )


def _gather_evidence(survey: Survey, scores: Scores, metadata: Metadata) -> Evidence:
    roles = Roles(survey, survey.length * scores.chance)
    kind = settle_kind(survey, scores, roles, metadata)
    ruled_out = openings.notices(survey, roles)
    if kind is Kind.THREAD:
        ruled_out |= openings.around_thread(survey)
    elif kind is Kind.ARTICLE and survey.opening_text.any():
        ruled_out |= openings.rankings(survey)
    chance = scores.chance * ~ruled_out
    if kind is Kind.ARTICLE:
        chance = articles.without_comments(survey, chance, roles)
    return Evidence(survey, chance, roles, kind, ruled_out)


def _companions(page: Evidence, body: Flags) -> Flags:
    """The blocks that an agent needs beside the body, by the kind of page."""
    if page.kind is Kind.ARTICLE:
        found = articles.companions(page, body) | headings.missed_items(page, body)
    elif page.kind is Kind.THREAD:
        found = threads.companions(page, body)
    elif page.kind is Kind.PRODUCT:
        found = shops.own_offer(page) | shops.order_forms(page) | shops.feature_lists(page)
    else:
        cards = shops.twins_of_body(page, body) | shops.titles_and_prices(page, body)
        found = shops.own_offer(page) | shops.order_forms(page) | cards
    if page.survey.is_small:
        found |= small_pages.unmarked_text(page, body)
    if page.kind is not Kind.THREAD:
        found |= articles.opening_sentences(page, body) | endings.signature(page, body)
    found &= ~page.ruled_out
    if page.kind is not Kind.THREAD:
        found |= headings.announced_lists(page, body) | headings.sequels(page, body)
        found |= insets(page, body)
    found &= ~(page.buttons | page.controls)
    return found if page.kind is Kind.ARTICLE else found | shops.next_page_links(page)
