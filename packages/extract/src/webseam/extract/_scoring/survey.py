"""A page's blocks and boxes as arrays, so that sums over the tree take no loop.

Invariants:
- Only blocks with text, and boxes that hold some, appear here. Both are in document order, and
  box 0 is the body.
- Box `b` holds the blocks from `start[b]` up to `end[b]`. So a sum over a box is a difference of
  running totals, and a sum over the boxes around a block is a running total of differences.
- Of several boxes around one block, the later is the inner.
"""

from functools import cache, cached_property
from itertools import compress

import attrs
import numpy as np
from numpy.typing import ArrayLike

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout, Style
from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.arrays import (
    Flags,
    Floats,
    Indices,
    Numbers,
    by_group,
    first_equal,
    integers,
    pairs,
    renumber,
    running,
)
from webseam.extract._scoring.names import Names
from webseam.extract._scoring.texts import (
    Characters,
    Link,
    Mark,
    classify_links,
    count_characters,
    count_echoes,
    find_description,
)

ANCESTORS = 4
SMALL_PAGE_BLOCKS = 50
PARAGRAPH_LENGTH = 80
MAX_NAME_LENGTH = 96
# So many sentences in one flow, among so many blocks after the headline, open a text.
LEAST_SENTENCES, OPENING_BLOCKS = 3, 8

# The tags that the scorer and the rules tell apart. Trees split on ranges, so like stands by like.
_TAG_GROUPS = (
    "p", "blockquote", "pre", "li", "td th", "dd", "dt", "h2", "h3", "h4 h5 h6", "h1", "div",
    "figcaption caption", "button summary", "section", "article", "main", "ul ol", "table", "form",
    "tr tbody thead",
)  # fmt: skip
TAGS = {tag: code for code, group in enumerate(_TAG_GROUPS, 1) for tag in group.split()}
_HEADINGS = " ".join(sorted(HEADINGS))


def is_one_of(codes: Indices, tags: str) -> Flags:
    """Which of the codes from `TAGS` stand for any of the tags."""
    return _flags_by_code(tags)[codes]


@cache
def _flags_by_code(tags: str) -> Flags:
    flags = np.zeros(len(_TAG_GROUPS) + 1, np.bool_)
    flags[[TAGS[tag] for tag in tags.split()]] = True
    return flags


@attrs.frozen(kw_only=True, eq=False)
class Tree:
    """A page's boxes. Each array has an entry for each box."""

    boxes: list[Box]
    start: Indices
    end: Indices
    size: Indices  # The number of blocks within.
    parent: Indices
    depth: Indices
    tag: Indices  # Its code in `TAGS`, or zero.
    style: Indices  # Equal for boxes with the same tag and class.
    series: Indices  # Equal for boxes of one style that stand side by side.
    has_class: Flags
    images: Floats

    def within(self, values: Numbers) -> Floats:
        """For each box, the sum of `values` over its blocks."""
        totals = running(values)
        return totals[self.end] - totals[self.start]

    def inherited(self, values: ArrayLike) -> Floats:
        """For each block, the sum of `values` over the boxes around it."""
        size = int(self.end[0]) + 1
        changes = np.bincount(self.start, values, size) - np.bincount(self.end, values, size)
        return np.asarray(np.add.accumulate(changes[:-1]), np.float64)

    def inside(self, boxes: Flags) -> Flags:
        """The blocks in any of the flagged boxes."""
        if not np.count_nonzero(boxes):
            return np.zeros(self.end[0], np.bool_)
        return self.inherited(boxes) > 0

    def blocks_of(self, box: int | np.intp) -> Flags:
        found = np.zeros(self.end[0], np.bool_)
        found[self.start[box] : self.end[box]] = True
        return found

    def around(self, first: int | np.intp, last: int | np.intp) -> Flags:
        """The boxes that hold both of two blocks."""
        return (self.start <= first) & (self.end > last)


@attrs.frozen(kw_only=True, eq=False)
class Survey:
    """A page's blocks. Each array has an entry for each block, unless its comment says not."""

    blocks: list[Block]
    tree: Tree
    headline: int | None
    described: int | None  # The block that the page's stated description quotes.
    title: str  # As the page states it.
    address_path: str  # The page's address after its host, without a last slash.
    index: Indices
    in_layout: Indices  # Its index among the layout's blocks, where pictures count too.
    rank: Indices  # For each of the layout's blocks, and for its end, the text blocks before.
    box: Indices
    innermost: Indices  # For each box, the innermost one around the same blocks.
    ancestors: Indices  # Row k is the kth box outwards that holds more than the one before.
    tag: Indices
    characters: Characters
    echoes: Floats  # How many scraps of its text the title has too.
    length: Floats
    box_length: Floats  # For each box.
    linked: Floats  # The share of its text within links.
    link: Indices
    is_code: Flags
    is_heading: Flags
    heading: Indices  # The last heading up to here.
    first_copy: Indices  # The first block with the same text.
    path: Indices  # Equal for blocks under the same tags from the body down.
    look: Indices  # Equal for blocks with the same tag, class and parent's class.
    look_size: Floats  # How many blocks have its look.
    names: Names  # Each box's, then those within each block, then the page's own.

    @property
    def flow(self) -> Indices:
        """The nearest box that holds other blocks too: for a paragraph, the text that it is in."""
        flow: Indices = self.ancestors[0]
        return flow

    @cached_property
    def is_original(self) -> Flags:
        """The blocks whose text no earlier one has."""
        return np.equal(self.first_copy, self.index)

    @cached_property
    def is_sentence(self) -> Flags:
        """Paragraphs, and the shorter blocks that end as a sentence does."""
        is_prose = (self.length > PARAGRAPH_LENGTH) | (self.characters.last == Mark.STOP)
        found: Flags = is_prose & (self.linked <= 0.5) & ~self.is_heading
        return found

    @cached_property
    def opening_text(self) -> Flags:
        """The sentences right under the headline, if they are enough to be a text."""
        found = np.zeros(len(self.blocks), np.bool_)
        if self.headline is not None:
            opening = slice(self.headline + 1, self.headline + 1 + OPENING_BLOCKS)
            sentences = self.is_sentence[opening]
            # Old sites part their paragraphs with `br`.
            lines = sentences * [1 + _count_breaks(block) for block in self.blocks[opening]]
            found[opening] = sentences & (by_group(self.flow[opening], lines) >= LEAST_SENTENCES)
        return found

    @property
    def is_small(self) -> bool:
        """Whether the page is smaller than most pages that the scorer learned from."""
        return len(self.blocks) < SMALL_PAGE_BLOCKS

    def held(self, shares: Numbers) -> Floats:
        """For each box, the length of its blocks, each counted by its flag or share."""
        return self.tree.within(self.length * shares)

    @cached_property
    def around_headline(self) -> Flags:
        """The boxes that hold the headline."""
        headline = -1 if self.headline is None else self.headline
        return self.tree.around(headline, headline)

    @property
    def box_names(self) -> slice:
        return slice(len(self.tree.boxes))

    @property
    def inline_names(self) -> slice:
        return slice(len(self.tree.boxes), -1)


def _count_breaks(block: Block) -> int:
    return sum(style == Style.BREAK for _, style, _ in block.runs)


def take_survey(layout: Layout, headline: int | None, metadata: Metadata) -> Survey | None:
    """Measure a page's blocks and boxes. None if it has no text."""
    all_texts = [block.text for block in layout.blocks]
    blocks, texts = list(compress(layout.blocks, all_texts)), list(filter(None, all_texts))
    if not blocks:
        return None
    has_text = np.fromiter(map(bool, all_texts), np.bool_, len(all_texts))
    rank = running(has_text).astype(np.intp)
    tree, box_numbers = _survey_boxes(layout, rank)
    box = box_numbers[integers([block.box.index for block in blocks])]
    joined, size = "".join(texts), integers(list(map(len, texts)))
    characters = count_characters(joined, size)
    title = metadata.title if headline is None else all_texts[headline]
    descriptions = metadata.meta.get("description", []) + metadata.meta.get("og:description", [])
    first_copy = first_equal(texts)
    is_title = np.False_ if headline is None else first_copy == first_copy[rank[headline]]
    length, index, tag = characters.length, np.arange(len(blocks)), tree.tag[box]
    is_heading = is_one_of(tag, _HEADINGS)
    linked = np.minimum(1, integers([block.linked for block in blocks]) / characters.size)
    link = classify_links(blocks, linked > 0, metadata.base)
    is_own_anchor = is_heading & (link == Link.SAME_PAGE)  # A heading that links to itself.
    look = pairs(tree.style[box], tree.style[tree.parent[box]])
    box_names = _name_boxes(tree, is_heading)
    inline_names = [block.inlines for block in blocks]
    return Survey(
        blocks=blocks,
        tree=tree,
        headline=None if headline is None else int(rank[headline]),
        described=find_description(joined, size, title, descriptions),
        title=metadata.title,
        address_path="/".join(["", *(metadata.base or "").split("/")[3:]]).rstrip("/")[:200],
        index=index,
        in_layout=has_text.nonzero()[0],
        rank=rank,
        box=box,
        innermost=_innermost(tree),
        ancestors=_ancestors(tree, box),
        tag=tag,
        characters=characters,
        echoes=count_echoes(joined, size, title) * ~is_title,
        length=length,
        box_length=tree.within(length),
        linked=linked * ~is_own_anchor,
        link=link,
        is_code=tag == TAGS["pre"],
        is_heading=is_heading,
        heading=np.maximum.accumulate(index * is_heading),
        first_copy=first_copy,
        path=_paths(tree),
        look=look,
        look_size=by_group(look),
        names=Names.split([*box_names, *inline_names, _self_description(metadata)]),
    )


def _survey_boxes(layout: Layout, rank: Indices) -> tuple[Tree, Indices]:
    """The boxes that hold text, and for each box of the layout its number among those."""
    first = integers([box.start for box in layout.boxes])
    last = integers([box.end for box in layout.boxes])
    holds_text = rank[last] > rank[first]
    numbers = holds_text.cumsum() - 1
    boxes = list(compress(layout.boxes, holds_text.tolist()))
    first, last = first[holds_text], last[holds_text]
    images = running(integers([len(block.images) for block in layout.blocks]))
    tag = integers([TAGS.get(box.tag, 0) for box in boxes])
    start, end = rank[first], rank[last]
    classes = [box.classes for box in boxes]
    style = pairs(tag, first_equal(classes))
    parent = numbers[integers([(box.parent or box).index for box in boxes])]
    tree = Tree(
        boxes=boxes,
        start=start,
        end=end,
        size=end - start,
        parent=parent,
        depth=integers([box.depth for box in boxes]),
        tag=tag,
        style=style,
        series=pairs(style, parent),
        has_class=np.fromiter(map(bool, classes), np.bool_),
        images=images[last] - images[first],
    )
    return tree, numbers


def _name_boxes(tree: Tree, is_heading: Flags) -> list[str]:
    """Each box's tag, classes and id.

    The id of a heading or term, or of one in a series of sections, is made from its words. It
    tells the subject, which may well be cookies or comments, and is left out.
    """
    is_section = (tree.tag == TAGS["section"]) | tree.has_class
    is_titled = is_heading[tree.start] & is_section
    is_one_of_several = by_group(tree.style, is_titled) > 1
    is_term = is_one_of(tree.tag, f"{_HEADINGS} dt")
    has_subject = is_term | (is_titled & is_one_of_several)
    found = [f"<{box.tag} {box.names}"[:MAX_NAME_LENGTH] for box in tree.boxes]
    for number in has_subject.nonzero()[0].tolist():
        box = tree.boxes[number]
        found[number] = f"<{box.tag} {box.classes}"[:MAX_NAME_LENGTH]
    return found


def _self_description(metadata: Metadata) -> str:
    """The words in which a page states its kind: its types, its software and its address."""
    host, *folders = (metadata.base or "").split("/")[2:5] or [""]
    software = metadata.meta.get("generator", [])[:1]
    phrases = [phrase[:20] for phrase in (host.partition(".")[0], *folders, *software)]
    tags = [name for name in metadata.meta if name.startswith(("article:", "product:"))]
    return " ".join([*sorted(metadata.types), metadata.kind, *phrases, *tags[:3]])


def _paths(tree: Tree) -> Indices:
    # A path is hashed as the sum of a scrambled number for each tag and depth along it.
    steps = (tree.tag + len(TAGS) * tree.depth + 1) ** 3 * 2_654_435_761 % 1_000_000_007
    return renumber(tree.inherited(steps).astype(np.intp))


def _innermost(tree: Tree) -> Indices:
    is_last = np.ones(len(tree.size), np.bool_)
    is_last[:-1] = (tree.start[1:] != tree.start[:-1]) | (tree.end[1:] != tree.end[:-1])
    last = is_last.nonzero()[0]
    return last[last.searchsorted(np.arange(len(is_last)))]


def _ancestors(tree: Tree, box: Indices) -> Indices:
    # A wrapper's only child with text follows it directly, so a chain of wrappers is a run.
    is_outermost = tree.size != tree.size[tree.parent]
    outermost = np.maximum.accumulate(np.arange(len(tree.size)) * is_outermost)
    larger = tree.parent[outermost]
    rows = [np.where(tree.size[box] == 1, larger[box], box)]
    while len(rows) < ANCESTORS:
        rows.append(larger[rows[-1]])
    return np.array(rows)
