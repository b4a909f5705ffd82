"""Find the notes that the kept text refers to, wherever the page puts them."""

from urllib.parse import unquote

import numpy as np

from webseam.extract._dom.layout import Layout
from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.survey import Survey

# A reference is a link such as `12`, `[a]` or `†`.
MAX_REFERENCE_LENGTH = 5
MAX_NOTE_BLOCKS = 10


def footnotes(layout: Layout, survey: Survey, kept: Flags) -> Flags:
    """The blocks that a short link within a kept sentence points to."""
    # <p>…<a href="#n1">1</a></p>
    # <footer><ol><li id="n1">The map of 1740.</li></ol></footer>
    found = np.zeros_like(kept)
    names = _referred_names(survey, kept)
    if not names:
        return found
    tree = survey.tree
    for number, box in enumerate(tree.boxes):
        if box.attributes.get("id") in names and tree.size[number] <= MAX_NOTE_BLOCKS:
            found[tree.start[number] : tree.end[number]] = True
    places = [place for name, place, _ in layout.targets if name in names]
    found[survey.in_layout.searchsorted(places).clip(max=len(found) - 1)] = True
    return found


def _referred_names(survey: Survey, kept: Flags) -> set[str]:
    with_links = kept & (survey.linked > 0) & (survey.linked < 0.5)
    return {
        unquote(address[1:])
        for index in with_links.nonzero()[0].tolist()
        for text, _, address in survey.blocks[index].runs
        if address and address[0] == "#" and 0 < len(text.strip()) <= MAX_REFERENCE_LENGTH
    }
