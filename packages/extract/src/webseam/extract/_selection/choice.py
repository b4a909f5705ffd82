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
    """Indices of blocks, in order.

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
    unframed = ~clutter.furniture(page)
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
        body=survey.place[body].tolist(),
        shown=with_images(layout, page, shown),
        unframed=survey.place[unframed].tolist(),
    )


def _gather_evidence(survey: Survey, scores: Scores, metadata: Metadata) -> Evidence:
    chance = scores.chance
    roles = Roles(survey, survey.length * chance)
    kind = settle_kind(survey, scores, roles, metadata)
    if kind is Kind.ARTICLE:
        chance = articles.without_comments(survey, chance, roles)
    return Evidence(survey, chance, roles, kind)


def _companions(page: Evidence, body: Flags) -> Flags:
    """What an agent needs beside the body, by the kind of page."""
    if page.kind is Kind.ARTICLE:
        found = articles.companions(page, body)
    elif page.kind is Kind.THREAD:
        found = threads.companions(page, body)
    elif page.kind is Kind.PRODUCT:
        found = shops.own_offer(page)
    else:
        found = shops.own_offer(page) | shops.rest_of_cards(page, body)
    if page.survey.is_small:
        found |= small_pages.the_rest(page, body)
    found &= ~(page.buttons | page.controls)
    return found if page.kind is Kind.ARTICLE else found | shops.next_page_links(page)


def _headings(page: Evidence, shown: Flags) -> Flags:
    """The headings of what is shown."""
    survey = page.survey
    is_own = ~page.roles.part(Role.NOISE | Role.FRAME) & (survey.index >= page.ends(shown)[0] - 1)
    is_own &= ~page.is_inward_link | (page.kind is not Kind.ARTICLE)
    return survey.is_heading & precedes(shown) & is_own
