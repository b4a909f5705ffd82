"""Measure the prose that a page has outside its main content, such as comments and reviews."""

from webseam.extract._dom.layout import HEADINGS, Block, Layout

# In bytes of UTF-8, which allow for scripts that say more with each character.
LEAST_SENTENCE = 30
LEAST_UNPUNCTUATED = 120
MUCH_PROSE = 600
LEAST_TEASER_TITLE = 30

_ENDS = (".", "!", "?", "。", "！", "？", "؟", "।", '."', ".”", ".)")


def prose_left_out(layout: Layout, unframed: list[int], shown: list[int]) -> int:
    """How many characters of prose are neither shown nor the site's furniture. 0 unless many."""
    blocks = layout.blocks
    rest = set(unframed).difference(shown)
    texts = {blocks[i].text for i in rest if _is_prose(blocks[i]) and not _is_teaser(blocks, i)}
    if _is_much(texts):
        texts.difference_update(blocks[index].text for index in shown)
    return sum(map(len, texts)) if _is_much(texts) else 0


def _is_much(texts: set[str]) -> bool:
    return len("".join(texts).encode()) >= MUCH_PROSE


def _is_prose(block: Block) -> bool:
    if block.linked > len(block.text) / 2 or block.box.tag in HEADINGS:
        return False
    least = LEAST_SENTENCE if block.text.endswith(_ENDS) else LEAST_UNPUNCTUATED
    return len(block.text.encode()) >= least


def _is_teaser(blocks: list[Block], index: int) -> bool:
    """Whether it is the start of another page: cut off, or under a title that leads there."""
    if blocks[index].text.endswith(("…", "...", "…]", "...]")):
        return True
    return any(map(_is_linked_title, blocks[max(0, index - 2) : index]))


def _is_linked_title(block: Block) -> bool:
    is_title = block.box.tag in HEADINGS or len(block.text.encode()) >= LEAST_TEASER_TITLE
    if not is_title or block.linked < 0.8 * len(block.text):
        return False
    return any(link and "#" not in link for _, _, link in block.runs)
