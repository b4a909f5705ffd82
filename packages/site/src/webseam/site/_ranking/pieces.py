"""Cut a section's text into sentences, and into the pieces that a model reads."""

import re
from collections.abc import Iterator

from .store import Section

# In bytes of UTF-8, which go with a model's tokens in any script better than characters do.
PIECE_BYTES = 800
MAX_HEADING_CHARACTERS = 100

# A sentence, a line of code, or so many words of a long one. Each keeps the space that follows it.
_SENTENCE = re.compile(
    r"(?:.{1,200}?(?:[.!?؟।](?=\s)|[。！？；]|$)|.{40,160}[\s，、]|.{1,100})\s*", re.MULTILINE
)


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def passage(section: Section) -> str:
    """The section's text, under a line with the page's title and the name above it."""
    return f"{_above(section)}\n{section.body}"


def pieces(section: Section) -> list[str]:
    """The pieces of `cut`, each under a line of headings."""
    first, *others = cut(section.body)
    above, name = _above(section), section.name[:MAX_HEADING_CHARACTERS]
    # The first begins with the name.
    return [f"{above}\n{first}", *(f"{above} > {name}\n{each}" for each in others)]


def _above(section: Section) -> str:
    names = section.trail.split(" > ")
    return " > ".join(dict.fromkeys([names[0], names[-1]]))[:MAX_HEADING_CHARACTERS]


def cut(text: str) -> Iterator[str]:
    """The text in nearly equal runs of sentences."""
    size = len(text.encode())
    share = size / (size // PIECE_BYTES + 1)
    piece, filled = "", 0.0
    for sentence in sentences(text):
        if filled >= share:
            yield piece
            piece, filled = "", filled - share
        piece += sentence
        filled += len(sentence.encode())
    yield piece
