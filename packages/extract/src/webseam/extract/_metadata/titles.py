"""Find a page's title, without the name of its site where that can be told apart."""

import re

from webseam.extract._dom.layout import HEADINGS, Layout
from webseam.extract._metadata.structured import stated_title
from webseam.extract._metadata.tags import MAX_TITLE_LENGTH, Metadata
from webseam.extract._text import one_line

MAX_CANDIDATES = 20
MAX_OPENING_BLOCKS = 100

# Chinese and Japanese are compared by the character.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def page_title(layout: Layout, headline: int | None, metadata: Metadata) -> str | None:
    if headline is not None:
        return layout.blocks[headline].text
    stated = one_line(stated_title(metadata.records))[:MAX_TITLE_LENGTH]
    social = metadata.social_title
    is_shortened = len(social) > len(metadata.title) / 3 and social in metadata.title
    return social if is_shortened else stated or metadata.title or social or None


def find_headline(layout: Layout, metadata: Metadata) -> int | None:
    """The index of the block that is the page's own title: the heading most like the stated one."""
    titles = [_words(metadata.title), _words(metadata.social_title)]
    best, best_score = None, 0.45
    boxes = [box for box in layout.boxes if box.tag in HEADINGS and box.end > box.start]
    for box in boxes[:MAX_CANDIDATES] + [box for box in boxes if box.tag == "h1"][:MAX_CANDIDATES]:
        if box.tag != "h1" and best_score > 0.85:
            continue
        index = max(range(box.start, box.end)[:3], key=lambda i: len(layout.blocks[i].text))
        block = layout.blocks[index]
        if not 0 < len(block.text) <= MAX_TITLE_LENGTH:
            continue
        words = _words(block.text)
        likeness = max(2 * len(words & title) / (len(words) + len(title) or 1) for title in titles)
        links = [link for _, _, link in block.runs if link and link[0] != "#"]
        is_logo_or_card = "/" in links or (bool(links) and likeness < 0.3)
        score = likeness + (0.5 if box.tag == "h1" else -0.15) - is_logo_or_card
        if score > best_score:
            best, best_score = index, score
    return _plain_headline(layout, metadata.title) if best is None else best


def _plain_headline(layout: Layout, title: str) -> int | None:
    """On a page without headings, the unlinked line that most of the title repeats."""
    for index, block in enumerate(layout.blocks[:MAX_OPENING_BLOCKS]):
        if len(block.text) > len(title) / 2 and title.startswith(block.text) and not block.linked:
            return index
    return None


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
