"""A page as the later stages see it: a flat list of text blocks, inside a tree of boxes.

Both lists are in document order. So a box holds a contiguous range of blocks, its descendants
follow it directly, and no stage after reading needs recursion or the DOM.
"""

from collections.abc import Iterable, Mapping

import attrs

Attributes = Mapping[str, str | None]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Style:
    """How a run of text is set. Where styles nest, the greater one wins.

    Not an enum, whose members are slow to look up in the inner loops.
    """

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
Run = tuple[str, int, str | None]


@attrs.define(eq=False, weakref_slot=False)
class Box:
    """An element that starts a new line. It holds `layout.blocks[start:end]`."""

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

    `text` is empty when it holds only images. `inlines` are the tags and classes within the
    line, and `linked` counts its characters that are in links.
    `language` is set, if only to the empty string, exactly when the block is code.
    """

    box: Box
    text: str
    runs: list[Run]
    images: list[Attributes]
    inlines: str
    linked: int
    language: str | None = None


@attrs.frozen(eq=False)
class Table:
    """A table of data, as rows of cells."""

    box: Box
    rows: list[list[Box]]


@attrs.frozen
class Layout:
    """Everything visible. The first box is the body."""

    boxes: list[Box]
    blocks: list[Block]
    tables: list[Table]

    def text(self, indices: Iterable[int]) -> str:
        return "\n\n".join(filter(None, [self.blocks[index].text for index in indices]))


def names(attributes: Attributes) -> str:
    """The classes, id and roles of an element, as one string."""
    get = attributes.get
    if len(attributes) <= ("class" in attributes):
        return get("class") or ""
    return (
        f"{get('class') or ''} {get('id') or ''} {get('role') or ''} {get('itemprop') or ''} "
        f"{get('data-testid') or ''}"
    )
