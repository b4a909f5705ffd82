"""Keep what an author sets into a text, though it is linked or named as clutter is."""

import numpy as np

from webseam.extract._patterns import lazy_pattern
from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.survey import TAGS
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import Role

_FILE = lazy_pattern(r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|epub|zip|rar|7z)(?:$|[?#])")


def insets(page: Evidence, body: Flags) -> Flags:
    """The tables, attached files and passages on cookies in the box with most of the sentences."""
    survey, roles, tree = page.survey, page.roles, page.survey.tree
    sentences = body & survey.is_sentence
    if not sentences.any():
        return sentences
    box = np.bincount(survey.flow, sentences).argmax()
    first, last = (sentences & (survey.flow == box)).nonzero()[0][[0, -1]]
    is_between = (first < survey.index) & (survey.index < last)
    # A box that holds the headline too may hold the whole page, so only its text shows its end.
    is_own = is_between if survey.around_headline[box] else tree.blocks_of(box)
    is_plain = ~body & ~roles.part(Role.CLUTTER)
    # <div><p>kept</p><table><tr><td><a href="/1910">Report</a></td></tr></table><p>kept</p></div>
    found: Flags = is_own & is_plain & (survey.tag == TAGS["td"])
    # <div><p>kept</p><p><a href="/files/map.pdf">The map</a></p></div>
    is_linked = tree.blocks_of(box) & (survey.index > first) & (survey.linked > 0)
    for index in (is_linked & is_plain & ~found).nonzero()[0].tolist():
        found[index] = any(_FILE.search(link) for _, _, link in survey.blocks[index].runs if link)
    # <div><p>kept</p><div class="cookie-list">…</div><p>kept</p></div>, with nothing to click
    is_named = roles.boxes(Role.CONSENT) & (tree.start > first) & (tree.end <= last)
    if is_named.any():
        found |= tree.inside(is_named & (tree.within(roles.anywhere(Role.CONTROL)) == 0))
    return found
