"""A page as the later stages see it: a flat list of text blocks, inside a tree of boxes.

Both lists are in document order. So a box holds a contiguous range of blocks, its descendants
follow it directly, and no stage after the walk needs recursion or the DOM.
"""

from collections.abc import Container, Iterable, Mapping

import attrs

Attributes = Mapping[str, str | None]
Classes = frozenset[str]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th"})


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
    EMBED = 11


# Text, its style, and the address it links to. An image or embed has no text, and takes the
# next of its block's `images`. A plain tuple, since a page has thousands.
Run = tuple[str, int, str | None]

# A name that a fragment can point to, and where it stands: before which run of which block.
Target = tuple[str, int, int]


@attrs.define(eq=False, weakref_slot=False)
class Box:
    """An element that starts a new line. It holds `layout.blocks[start:end]`.

    `classes` and `names` come from `attributes`, in which the later stages would be slow to look.
    """

    tag: str
    attributes: Attributes
    classes: str
    names: str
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
    """Everything visible. The first box is the body.

    Each row of `tables` fits on a line. `long_tables` name their columns, but have cells too long
    for that. `targets` are the ids that are not on a box. `notice` says what was too large to read.
    """

    boxes: list[Box]
    blocks: list[Block]
    tables: list[Table]
    long_tables: list[Table] = attrs.Factory(list)
    targets: list[Target] = attrs.Factory(list)
    notice: str | None = None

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


def is_within(box: Box, tags: Container[str], levels: int) -> bool:
    """Whether the box, or one of the `levels` boxes around it, has one of the tags."""
    for _ in range(levels):
        if box.tag in tags or box.parent is None:
            break
        box = box.parent
    return box.tag in tags
