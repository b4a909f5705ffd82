"""Who wrote a page and when, and the blocks that say so."""

import attrs
from selectolax.lexbor import LexborHTMLParser

from webseam.extract._dom.layout import Layout
from webseam.extract._metadata.authors import find_authors
from webseam.extract._metadata.dates import dates_in
from webseam.extract._metadata.published import find_published
from webseam.extract._metadata.tags import Metadata
from webseam.extract._metadata.vicinity import Vicinity

MAX_OTHER_CHARACTERS = 50  # Enough for labels, a second date and a reading time.


@attrs.frozen
class Byline:
    """A page's author and date, and the `blocks` by its headline that say little else."""

    author: str | None
    published_at: str | None
    blocks: frozenset[int]


def find_byline(
    tree: LexborHTMLParser, layout: Layout, headline: int | None, metadata: Metadata
) -> Byline:
    vicinity = Vicinity(layout, headline)
    published_at = find_published(tree, metadata, vicinity)
    names = find_authors(tree, metadata, vicinity, is_dated=published_at is not None)
    blocks = []
    for place, line in vicinity.near if names or published_at else ():
        said = sum(len(name) for name in names if name in line)
        for found in dates_in(line, metadata.language):
            said += found.end - found.start if (published_at or "").startswith(found.iso) else 0
        if said and len(line) - said <= MAX_OTHER_CHARACTERS and not line.endswith("."):
            blocks.append(place)
    return Byline(", ".join(names) or None, published_at, frozenset(blocks))
