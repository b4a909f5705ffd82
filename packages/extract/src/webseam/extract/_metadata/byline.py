"""Who wrote a page and when, and the blocks that say so."""

import attrs
from selectolax.lexbor import LexborHTMLParser

from webseam.extract._dom.layout import Layout
from webseam.extract._metadata.authors import find_authors
from webseam.extract._metadata.dates import dates_in
from webseam.extract._metadata.published import DAY, find_dates
from webseam.extract._metadata.tags import Metadata
from webseam.extract._metadata.vicinity import Vicinity

MAX_OTHER_CHARACTERS = 50  # Enough for labels, a second date and a reading time.


@attrs.frozen
class Byline:
    """A page's author and dates, and the `blocks` by its headline that say little else."""

    author: str | None
    published_at: str | None
    modified_at: str | None
    blocks: frozenset[int]


def find_byline(
    tree: LexborHTMLParser, layout: Layout, headline: int | None, metadata: Metadata
) -> Byline:
    vicinity = Vicinity(layout, headline)
    published_at, modified_at = find_dates(tree, metadata, vicinity)
    days = [iso[:DAY] for iso in (published_at, modified_at) if iso]
    names = find_authors(tree, metadata, vicinity, is_dated=bool(days))
    blocks = []
    for place, line in vicinity.near if names or days else ():
        said = sum(len(name) for name in names if name in line)
        for found in dates_in(line, metadata.language):
            said += found.end - found.start if found.iso in days else 0
        if said and len(line) - said <= MAX_OTHER_CHARACTERS and not line.endswith("."):
            blocks.append(place)
    return Byline(", ".join(names) or None, published_at, modified_at, frozenset(blocks))
