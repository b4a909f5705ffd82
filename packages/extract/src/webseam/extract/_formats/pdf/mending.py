"""Undo what a PDF's fonts, and the ends of its lines, do to its words and paragraphs."""

import re
from collections.abc import Iterable, Sequence

import attrs

from webseam.extract._formats.pdf.accents import with_accents
from webseam.extract._formats.pdf.blocks import Block
from webseam.extract._formats.pdf.plain import PlainPage

# A paragraph that is shorter than this did not end for lack of room on its line.
FULL_LINE_CHARACTERS = 45
# One that is longer than this is no caption or address, which may well end without a stop.
SEVERAL_LINES_CHARACTERS = 300
MIN_SENTENCE_WORDS = 4

_COMPOUND = re.compile(r"(?<!\w)(?=(\w{1,40})-(\w{1,40}))")
_WORD = re.compile(r"\w+")
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff60"  # Chinese and Japanese
_SPACE_BETWEEN_UNSPACED = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")
_FIXED_WIDTH = re.compile(r"mono|cour|consol|menlo|code|typewriter|tt\d", re.IGNORECASE)


def compounds(pages: Iterable[PlainPage]) -> set[tuple[str, str]]:
    """The pairs of words that the file joins with a hyphen in mid-line, in lower case."""
    lines = (line for page in pages for line in page.text.lower().splitlines() if "-" in line)
    return {pair for line in lines for pair in _COMPOUND.findall(line)}


def mend_words(
    blocks: Sequence[Block], page: PlainPage, known: set[tuple[str, str]]
) -> list[Block]:
    """Put back each word's hyphen and accents, and take out spaces that a line end made."""
    spellings = {
        left + right: f"{left}-{right}"
        for left, right in page.split_words
        if (left.lower(), right.lower()) in known
    }

    def own_space(space: re.Match[str]) -> str:
        return " " if space.string[space.start() - 1 : space.end() + 1] in page.text else ""

    def mended(text: str) -> str:
        if spellings:
            text = _WORD.sub(lambda word: spellings.get(word[0], word[0]), text)
        return with_accents(_SPACE_BETWEEN_UNSPACED.sub(own_space, text), page.accents)

    return [
        attrs.evolve(block, text=mended(block.text), rows=[[*map(mended, r)] for r in block.rows])
        for block in blocks
    ]


def mend_paragraphs(blocks: Iterable[Block]) -> list[Block]:
    """Join what was broken off in mid-sentence at a change of font."""
    mended: list[Block] = []
    for block in blocks:
        if block.kind == "code" and _is_sentence(block):
            block = attrs.evolve(block, kind="paragraph")
        if mended and _continues(mended[-1], block):
            start = mended.pop()
            block = attrs.evolve(start, text=f"{start.text} {block.text}")
        mended.append(block)
    return mended


def _is_sentence(code: Block) -> bool:
    """Whether code is a line of prose that passed for it, because its first word is code."""
    if code.style is None or "\n" in code.text:
        return False
    is_wordy = len(code.text.split()) >= MIN_SENTENCE_WORDS
    return is_wordy and not _FIXED_WIDTH.search(code.style.font)


def _continues(start: Block, block: Block) -> bool:
    if start.kind not in ("paragraph", "item") or block.kind != "paragraph":
        return False
    if not (start.style and block.style and start.style.size == block.style.size):
        return False
    has_no_stop = start.text[-1].isalpha() or start.text[-1] == ","
    shortest = FULL_LINE_CHARACTERS if block.text[0].islower() else SEVERAL_LINES_CHARACTERS
    return has_no_stop and len(start.text) >= shortest
