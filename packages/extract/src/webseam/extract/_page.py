"""A page as the later stages see it: a flat list of text blocks, inside a tree of boxes.

Both lists are in document order. So a box holds a contiguous range of blocks, its descendants
follow it directly, and no stage after reading needs recursion or the DOM.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum

import attrs

Attributes = Mapping[str, str | None]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Style(IntEnum):
    """How a run of text is set. Where styles nest, the greater one wins."""

    PLAIN = 0
    EMPHASIS = 1
    STRONG = 2
    SUBSCRIPT = 3
    SUPERSCRIPT = 4
    STRUCK = 5
    CODE = 6
    MATH = 7
    DISPLAY_MATH = 8
    BREAK = 9
    IMAGE = 10


# Text, its style, and the address it links to. An image has no text, and takes the next of its
# block's `images`. A plain tuple, since a page has thousands.
Run = tuple[str, Style, str | None]


@attrs.define(eq=False)
class Box:
    """An element that starts a new line. It holds `page.blocks[start:end]`."""

    tag: str
    attributes: Attributes
    parent: "Box | None" = attrs.field(repr=False)
    index: int
    depth: int
    start: int
    end: int = 0


@attrs.define(eq=False)
class Block:
    """A paragraph, heading, cell or code sample: the unit that is kept or dropped.

    `text` is empty when it holds only images. `inlines` are the elements within the line.
    `language` is set, if only to the empty string, exactly when the block is code.
    """

    box: Box
    text: str
    runs: list[Run]
    images: list[Attributes]
    inlines: list[tuple[str, Attributes]]
    language: str | None = None


@attrs.frozen
class Page:
    """Everything visible. The first box is the body."""

    boxes: list[Box]
    blocks: list[Block]

    def text(self, indices: Iterable[int]) -> str:
        return "\n\n".join(filter(None, [self.blocks[index].text for index in indices]))

    def descendants(self, box: Box) -> Iterator[Box]:
        for index in range(box.index + 1, len(self.boxes)):
            if self.boxes[index].depth <= box.depth:
                return
            yield self.boxes[index]


def names(attributes: Attributes) -> str:
    """The classes, id and roles of an element, as one string."""
    get = attributes.get
    return (
        f"{get('class') or ''} {get('id') or ''} {get('role') or ''} {get('itemprop') or ''} "
        f"{get('data-testid') or ''}"
    )
