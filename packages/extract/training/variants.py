"""Make more pages to learn from, by changing labelled ones in ways that keep their labels true.

Most labelled pages are long, and name their parts in English. The hard pages are short texts on
crowded sites whose markup says little.
"""

import codecs
import re
from random import Random

import attrs

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout
from webseam.extract._metadata.tags import Metadata
from webseam.extract._scoring.arrays import Floats, running

# A text is cut to between so many bytes of UTF-8, which hold about as much in any script.
SHORTEST, LONGEST = 200, 1_800
# So many of the pages that are cut short get a notice, in paragraphs of up to so many characters.
NOTICE_SHARE, MAX_NOTICE_LENGTH = 0.35, 600

_SEMANTIC_TAGS = frozenset({
    "article", "aside", "figcaption", "figure", "footer", "header", "main", "nav", "section",
})  # fmt: skip
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+")
_FIRST_SENTENCE = re.compile(r".{5,}?(?:[.!?](?= )|[。！？])")


@attrs.frozen(eq=False)
class LabelledPage:
    layout: Layout
    headline: int | None
    metadata: Metadata
    labels: Floats  # For each block of the layout, the share of it that is content.


def cut_short(page: LabelledPage, random: Random) -> LabelledPage:
    """The page with only the opening of its content, and all that surrounds the content."""
    blocks, is_content = list(page.layout.blocks), page.labels > 0.5
    content = is_content.nonzero()[0].tolist()
    room = SHORTEST * (LONGEST / SHORTEST) ** random.random()
    is_terse = random.random() < 1 / 3
    last_kept = 0
    for last_kept in content:
        if is_terse and last_kept != page.headline:
            blocks[last_kept] = _first_sentence(blocks[last_kept])
        room -= len(blocks[last_kept].text.encode())
        if room < 0 and blocks[last_kept].box.tag not in HEADINGS:
            break
    for index in range(last_kept + 1, content[-1] + 1):
        if index != page.headline:
            blocks[index] = _emptied(blocks[index])
    if random.random() < NOTICE_SHARE:
        _add_notice(page, blocks, random)
    return attrs.evolve(page, layout=attrs.evolve(page.layout, blocks=blocks))


def _add_notice(page: LabelledPage, blocks: list[Block], random: Random) -> None:
    """Turn a few lines above the headline, or well below the content, into prose."""
    content = (page.labels > 0.5).nonzero()[0].tolist()
    above, below = range(min(page.headline or 0, content[0])), range(content[-1] + 5, len(blocks))
    places = [index for index in random.choice((above, above, below)) if blocks[index].text]
    prose = sorted((page.layout.blocks[index].text for index in content), key=len)[-4:]
    start = random.randrange(len(places) or 1)
    for index, text in zip(places[start:], prose[random.randrange(len(prose)) :], strict=False):
        # Backwards, a text keeps its shape and loses its subject.
        backwards = text[-2::-1][:MAX_NOTICE_LENGTH] + text[-1]
        blocks[index] = Block(blocks[index].box, backwards, [], [], "", 0)


def _first_sentence(block: Block) -> Block:
    sentence = _FIRST_SENTENCE.match(block.text)
    if sentence is None:
        return block
    linked = block.linked * sentence.end() // len(block.text)
    return attrs.evolve(block, text=sentence[0], linked=linked)


def _emptied(block: Block) -> Block:
    return Block(block.box, "", [], [], "", 0)


def disguise(page: LabelledPage, random: Random) -> LabelledPage:
    """The page as an old or foreign site would write it: in `div`s, with names that say little."""
    kept_share = random.choice((0, 0.3, 0.6))
    renamed: dict[str, str] = {}

    def rename(word: re.Match[str]) -> str:
        if word[0] not in renamed:
            is_kept = random.random() < kept_share
            renamed[word[0]] = word[0] if is_kept else codecs.encode(word[0], "rot13")
        return renamed[word[0]]

    def plain_box(box: Box) -> Box:
        tag = "div" if box.tag in _SEMANTIC_TAGS else box.tag
        names = _NAME_WORD.sub(rename, box.classes)
        return attrs.evolve(box, tag=tag, classes=names, names=names)

    layout = attrs.evolve(
        page.layout,
        boxes=list(map(plain_box, page.layout.boxes)),
        blocks=list(map(_unnamed, page.layout.blocks)),
    )
    meta = page.metadata.meta if random.random() < 0.5 else {}
    metadata = attrs.evolve(page.metadata, records=[], kind="", meta=meta)
    headline = page.headline if random.random() < 0.85 else None
    return LabelledPage(layout, headline, metadata, page.labels)


def strip(page: LabelledPage, random: Random) -> LabelledPage:
    """The page as one would write it by hand: with few wrappers, names and pieces of clutter."""
    blocks = _with_less_clutter(page, random)
    content = running(page.labels > 0.5)
    has_names, wrapper_share = random.random() < 0.4, random.choice((0, 0.2, 0.4))
    holds_lines = {block.box.index for block in blocks if block.text}
    boxes: list[Box] = []
    new_box: list[Box] = []  # For each old box: itself, or the one that it dissolved into.
    for box in page.layout.boxes:
        parent = box.parent and new_box[box.parent.index]
        if parent and box.index not in holds_lines and box.tag in _SEMANTIC_TAGS | {"div"}:
            is_twin = (box.start, box.end) == (parent.start, parent.end)
            is_wrapper = content[box.end] - content[box.start] > 0.9 * content[-1]
            if is_twin or (is_wrapper and random.random() >= wrapper_share):
                new_box.append(parent)
                continue
        name = box.classes.strip().partition(" ")[0] if has_names else ""
        depth = parent.depth + 1 if parent else 0
        boxes.append(Box(box.tag, {}, name, name, parent, len(boxes), depth, box.start, box.end))
        new_box.append(boxes[-1])
    blocks = [attrs.evolve(_unnamed(block), box=new_box[block.box.index]) for block in blocks]
    base = page.metadata.base if random.random() < 0.5 else None
    metadata = attrs.evolve(page.metadata, records=[], kind="", meta={}, base=base)
    return LabelledPage(Layout(boxes, blocks, []), page.headline, metadata, page.labels)


def _with_less_clutter(page: LabelledPage, random: Random) -> list[Block]:
    """The blocks, with some or all of the boxes that hold no content emptied."""
    blocks, share = list(page.layout.blocks), random.choice((0.1, 0.4, 0.8))
    wanted = page.labels > 0.5
    if page.headline is not None:
        wanted[page.headline] = True
    before = running(wanted)
    for box in page.layout.boxes[1:]:
        assert box.parent is not None
        is_clutter = before[box.start] == before[box.end]
        is_outermost = before[box.parent.start] < before[box.parent.end]
        if is_clutter and is_outermost and random.random() >= share:
            blocks[box.start : box.end] = map(_emptied, blocks[box.start : box.end])
    return blocks


def _unnamed(block: Block) -> Block:
    tags = [word for word in block.inlines.split() if word.startswith("<")]
    return attrs.evolve(block, inlines=" ".join(tags))
