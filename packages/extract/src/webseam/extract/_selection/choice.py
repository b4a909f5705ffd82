"""Choose which of a page's blocks to give."""

import attrs

from webseam.extract._dom.layout import Layout
from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.scorer import Scorer
from webseam.extract._scoring.survey import take_survey
from webseam.extract._selection.body import choose_body
from webseam.extract._selection.clutter import Clutter
from webseam.extract._selection.extras import choose_extras, with_images
from webseam.extract._selection.kinds import settle_kind
from webseam.extract._selection.roles import Roles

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


def choose(layout: Layout, headline: int | None, metadata: Metadata, scorer: Scorer) -> Choice:
    view = take_survey(layout, headline)
    if view is None:
        return Choice([], [], [])
    scores = scorer.score(view, metadata)
    roles = Roles(view, view.length * scores.chance)
    scores = attrs.evolve(scores, kind=settle_kind(scores, view, roles, metadata))
    clutter = Clutter(view, roles)
    unframed = ~clutter.furniture
    body = choose_body(view, scores, roles, clutter, layout.tables)
    if view.length[body].sum() < LEAST_BODY:
        body = unframed | (roles.anywhere("landmark") & (view.linked > 0.5))
    if not body.any():
        return Choice([], [], [])
    shown = body | choose_extras(view, scores, roles, clutter, body)
    return Choice(
        body=view.place[body].tolist(),
        shown=with_images(layout, view, shown),
        unframed=view.place[unframed].tolist(),
    )
