"""Settle a PDF's headings over the whole file, where liteparse guesses within a few pages.

A heading has to look different from the body text, and its level comes from its letters' size.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import attrs

from webseam.extract._formats.pdf.blocks import MAX_LEVEL, Block, Pages, Style

MAX_TITLE_CHARACTERS = 120
# Letters are larger than the body's from this ratio on.
LARGER = 1.08
# A line at the top or foot of this many pages is a running header.
RUNNING_PAGES = 3
# A page with this many rows of dots is a table of contents.
CONTENTS_LEADERS = 5

_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*\.? +[^\W\d]")
_LEADER = re.compile(r"(?:\. ?){5,}+")
_PAGE_REFERENCE = re.compile(r"\D \d{1,4}$")
_DIGITS = re.compile(r"\d+")


def judge_headings(pages: Pages) -> dict[int, list[Block]]:
    """Correct liteparse's guesses by comparing each with the file's body text."""
    body = _body_style(pages)
    running = _running_lines(pages)
    judged = {number: list(_judged(blocks, body, running)) for number, blocks in pages.items()}
    levels = _levels_by_size(block for blocks in judged.values() for block in blocks)
    return {
        number: [
            attrs.evolve(block, level=levels[block.size]) if block.kind == "heading" else block
            for block in blocks
        ]
        for number, blocks in judged.items()
    }


def _body_style(pages: Pages) -> Style:
    counts: Counter[Style] = Counter()
    for blocks in pages.values():
        for block in blocks:
            if block.style and block.kind != "code":
                counts[block.style] += len(block.text)
    return counts.most_common(1)[0][0] if counts else Style("", 0)


def _running_lines(pages: Pages) -> set[str]:
    edges = Counter(
        line
        for blocks in pages.values()
        for line in {_DIGITS.sub("", block.text) for block in (*blocks[:1], *blocks[-1:])}
    )
    return {line for line, count in edges.items() if count >= RUNNING_PAGES}


def _judged(blocks: Sequence[Block], body: Style, running: set[str]) -> Iterator[Block]:
    is_contents = sum(len(_LEADER.findall(b.plain_text)) for b in blocks) >= CONTENTS_LEADERS
    for block in blocks:
        if block.style is None:
            yield block
        elif block.style.size >= LARGER * body.size:
            is_entry = is_contents and (block.text[0].isdigit() or _LEADER.search(block.text))
            yield _demoted(block) if is_entry else _promoted(block)
        else:
            is_margin = block is blocks[-1] or _DIGITS.sub("", block.text) in running
            may_be_heading = not (is_contents or is_margin) and _stands_out(block, body)
            yield block if may_be_heading else _demoted(block)


def _demoted(block: Block) -> Block:
    return attrs.evolve(block, kind="paragraph") if block.kind == "heading" else block


def _promoted(block: Block) -> Block:
    """A block in large letters, as a heading if it is a short, numbered line."""
    title = block.with_marker(block.text)
    is_short = len(title) <= MAX_TITLE_CHARACTERS and not _PAGE_REFERENCE.search(title)
    if block.kind in ("paragraph", "item") and is_short and _NUMBERED.match(title):
        return Block("heading", title, style=block.style)
    return block


def _stands_out(block: Block, body: Style) -> bool:
    """Whether a line whose letters are no larger than the body's can be a heading."""
    style = block.style or body
    is_mid_sentence = block.text[0].islower() or block.text[-1] in ",;"
    if is_mid_sentence or LARGER * style.size < body.size:
        return False
    return style != body or block.text.isupper() or bool(_NUMBERED.match(block.text))


def _levels_by_size(blocks: Iterable[Block]) -> dict[int, int]:
    """Each size's level. One that is used once, as on a title page, shares the next one's."""
    uses = Counter(block.size for block in blocks if block.kind == "heading")
    levels: dict[int, int] = {}
    level = 1
    for size in sorted(uses, reverse=True):
        levels[size] = min(level, MAX_LEVEL)
        if uses[size] > 1 or len(levels) == 1 or len(uses) <= MAX_LEVEL // 2:
            level += 1
    return levels
