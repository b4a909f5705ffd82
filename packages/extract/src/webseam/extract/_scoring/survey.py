"""A page's text blocks and their boxes as arrays, so that sums over the tree take no loop.

Only blocks with text, and boxes that hold some, appear here. Box `b` holds the blocks from
`start[b]` up to `end[b]`: a sum over a box is a difference of running totals, and a sum over a
block's ancestors is a running total of differences.
"""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout, names
from webseam.extract._scoring.words import Flags, Floats, Indices, Words, distinct

ANCESTORS = 4
SMALL_PAGE_BLOCKS = 50
MAX_NAME_LENGTH = 96
MAX_PROSE_LENGTH = 50

CHARACTER_KINDS = {
    "comma": ",;，、；،",
    "stop": ".!?。！？।؟",
    "digit": "0123456789",
    "capital": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "currency": "$€£¥₹￥",
    "separator": "|•·/»›©>",
    "colon": ":：",
    "quote": "\"'”’»)」",
    "ellipsis": "…",
    "ideograph": "".join(map(chr, range(0x3040, 0xA000))),
    "hangul": "".join(map(chr, range(0xAC00, 0xD7A4))),
}
_KIND_OF = np.zeros(0x10000, np.uint8)
for _kind, _characters in enumerate(CHARACTER_KINDS.values(), 1):
    _KIND_OF[np.frombuffer(_characters.encode("utf-32-le"), np.uint32)] = _kind


@attrs.frozen(kw_only=True, eq=False)
class Survey:
    blocks: list[Block]
    boxes: list[Box]
    headline: int | None

    # For each box.
    start: Indices
    end: Indices
    parent: Indices
    images: Floats
    box_length: Floats
    box_names: Words

    # For each block.
    place: Indices  # Its index in the page.
    box: Indices
    ancestors: Indices  # Row k is the kth box outwards that holds more than the one before.
    length: Floats  # Characters, counting an ideograph as the letters it stands for.
    linked: Floats  # The share of its text within links.
    counts: dict[str, Indices]  # Its characters of each kind.
    last_character: Indices
    is_code: Flags
    is_heading: Flags
    heading: Indices  # The last heading up to here.
    first_copy: Indices  # The first block with the same text.
    path: Indices  # Equal for blocks under the same tags from the body down.
    look: Indices  # Equal for blocks with the same tag, class and parent's class.
    inline_names: Words
    prose: Words

    @property
    def is_small(self) -> bool:
        """Smaller than most pages that the scorer learned from."""
        return len(self.blocks) < SMALL_PAGE_BLOCKS

    def within(self, values: ArrayLike) -> Floats:
        """For each box, the sum of `values` over its blocks."""
        totals = running(values)
        return totals[self.end] - totals[self.start]

    def inherited(self, values: ArrayLike) -> Floats:
        """For each block, the sum of `values` over the boxes around it."""
        size = len(self.blocks) + 1
        changes = np.bincount(self.start, values, size) - np.bincount(self.end, values, size)
        return np.asarray(changes[:-1].cumsum(), np.float64)


def running(values: ArrayLike) -> Floats:
    """Running totals from zero: entry `i` is the sum of the values before `i`."""
    values = np.asarray(values, np.float64)
    totals = np.zeros(len(values) + 1)
    np.add.accumulate(values, out=totals[1:])
    return totals


def near(flags: Flags, reach: int) -> Flags:
    """The blocks within `reach` of a flagged one."""
    totals, index = running(flags), np.arange(len(flags))
    return totals.take(index + reach + 1, mode="clip") > totals.take(index - reach, mode="clip")


def by_group(groups: Indices, values: ArrayLike | None = None) -> Floats:
    """For each block, the sum of `values` over its group, or the group's size."""
    return np.asarray(np.bincount(groups, values)[groups], np.float64)


def take_survey(layout: Layout, headline: int | None) -> Survey | None:
    """None if the page has no text."""
    blocks = [block for block in layout.blocks if block.text]
    if not blocks:
        return None
    has_text = np.array([bool(block.text) for block in layout.blocks])
    rank = running(has_text).astype(np.intp)
    ranks = rank.tolist()
    boxes = [box for box in layout.boxes if ranks[box.end] > ranks[box.start]]
    numbers: dict[Box | None, int] = {box: number for number, box in enumerate(boxes)}
    parents = [numbers.get(box.parent, 0) for box in boxes]
    first, last = np.array([box.start for box in boxes]), np.array([box.end for box in boxes])
    start, end, parent = rank[first], rank[last], np.array(parents)
    own = np.array([numbers[block.box] for block in blocks])
    texts = [block.text for block in blocks]
    size = np.array(list(map(len, texts)))
    counts, last_character = _count_characters(texts, size)
    length = 1.0 + size + 2 * counts["ideograph"] + counts["hangul"]
    lengths, images = running(length), running([len(block.images) for block in layout.blocks])
    is_heading = np.array([block.box.tag in HEADINGS for block in blocks])
    box_names = Words.of_names(
        [f"<{box.tag} {names(box.attributes)}"[:MAX_NAME_LENGTH] for box in boxes]
    )
    classes = distinct([(box.tag, box.attributes.get("class")) for box in boxes])[1]
    seen: dict[str, int] = {}
    return Survey(
        blocks=blocks,
        boxes=boxes,
        headline=None if headline is None else ranks[headline],
        start=start,
        end=end,
        parent=parent,
        images=images[last] - images[first],
        box_length=lengths[end] - lengths[start],
        box_names=box_names,
        place=np.flatnonzero(has_text),
        box=own,
        ancestors=_ancestors(own, parent, end - start),
        length=length,
        linked=np.minimum(1, np.array([block.linked for block in blocks]) / size),
        counts=counts,
        last_character=last_character,
        is_code=np.array([block.language is not None for block in blocks]),
        is_heading=is_heading,
        heading=np.maximum.accumulate(np.arange(len(blocks)) * is_heading),
        first_copy=np.array([seen.setdefault(text, index) for index, text in enumerate(texts)]),
        path=_paths(boxes, parents)[own],
        look=pairs(classes[own], classes[parent[own]]),
        inline_names=Words.of_names([block.inlines for block in blocks]),
        prose=Words.of_prose([text[:MAX_PROSE_LENGTH] for text in texts]),
    )


def _count_characters(texts: list[str], size: Indices) -> tuple[dict[str, Indices], Indices]:
    kinds = _KIND_OF.take(np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), mode="clip")
    width = len(CHARACTER_KINDS) + 1
    cells = np.repeat(np.arange(len(texts)) * width, size) + kinds
    table = np.bincount(cells, minlength=len(texts) * width).reshape(-1, width)
    counts = dict(zip(CHARACTER_KINDS, table.T[1:], strict=True))
    return counts, kinds[size.cumsum() - 1].astype(np.intp)


def _paths(boxes: list[Box], parents: list[int]) -> Indices:
    numbers: dict[tuple[int, str], int] = {}
    paths = [0] * len(boxes)
    for index, box in enumerate(boxes):
        paths[index] = numbers.setdefault((paths[parents[index]], box.tag), len(numbers))
    return np.array(paths)


def pairs(first: Indices, second: Indices) -> Indices:
    """Group numbers that are equal exactly where both of the given ones are."""
    keys = first * (second.max() + 1) + second
    return np.asarray(np.sort(keys).searchsorted(keys))


def _ancestors(own: Indices, parent: Indices, size: Indices) -> Indices:
    # A wrapper's only child with text follows it directly, so a chain of them is a run.
    outermost = np.maximum.accumulate(np.arange(len(size)) * (size != size[parent]))
    larger = parent[outermost]
    rows = [np.where(size[own] == 1, larger[own], own)]
    while len(rows) < ANCESTORS:
        rows.append(larger[rows[-1]])
    return np.array(rows)
