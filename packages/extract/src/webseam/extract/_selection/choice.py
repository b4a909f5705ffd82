"""Choose which of a page's blocks to give."""

import attrs

from webseam.extract._dom.layout import Layout
from webseam.extract._metadata.byline import Byline
from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.arrays import Flags, precedes
from webseam.extract._scoring.scorer import Scorer, Scores
from webseam.extract._scoring.survey import Survey, take_survey
from webseam.extract._selection import articles, clutter, shops, small_pages, threads
from webseam.extract._selection.body import choose_body, whole_tables
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.footnotes import footnotes
from webseam.extract._selection.images import with_images
from webseam.extract._selection.kinds import Kind, settle_kind
from webseam.extract._selection.roles import Role, Roles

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
        body = unframed | (page.in_landmark & page.is_link)
    if not body.any():
        return Choice([], [], [])
    shown = body
    if page.kind is not Kind.MANUAL:
        shown = body | whole_tables(page, body | _companions(page, body), layout.tables)
    shown = shown | footnotes(layout, survey, shown) | _headings(page, shown)
    if page.kind is Kind.ARTICLE:
        body, shown = articles.settle_byline(page, body, shown, byline)
    return Choice(
        body=survey.in_layout[body].tolist(),
        shown=with_images(layout, page, shown),
        unframed=survey.in_layout[unframed].tolist(),
    )


def _gather_evidence(survey: Survey, scores: Scores, metadata: Metadata) -> Evidence:
    chance = scores.chance
    roles = Roles(survey, survey.length * chance)
    kind = settle_kind(survey, scores, roles, metadata)
    if kind is Kind.ARTICLE:
        chance = articles.without_comments(survey, chance, roles)
    return Evidence(survey, chance, roles, kind)


def _companions(page: Evidence, body: Flags) -> Flags:
    """The blocks that an agent needs beside the body, by the kind of page."""
    if page.kind is Kind.ARTICLE:
        found = articles.companions(page, body)
    elif page.kind is Kind.THREAD:
        found = threads.companions(page, body)
    elif page.kind is Kind.PRODUCT:
        found = shops.own_offer(page)
    else:
        cards = shops.twins_of_body(page, body) | shops.titles_and_prices(page, body)
        found = shops.own_offer(page) | cards
    if page.survey.is_small:
        found |= small_pages.unmarked_text(page, body)
    found &= ~(page.buttons | page.controls)
    return found if page.kind is Kind.ARTICLE else found | shops.next_page_links(page)


def _headings(page: Evidence, shown: Flags) -> Flags:
    """The headings of what is shown."""
    survey = page.survey
    # <h2>Rye</h2><p>shown</p>
    # but in an article not <h2><a href="/oats">Oats</a></h2><p>shown</p>
    is_teaser = page.is_inward_link & (page.kind is Kind.ARTICLE)
    is_above = survey.index < page.ends(shown)[0] - 1
    is_foreign: Flags = page.roles.part(Role.NOISE | Role.FRAME) | is_teaser | is_above
    return survey.is_heading & precedes(shown) & ~is_foreign
