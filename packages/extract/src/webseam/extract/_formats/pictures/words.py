"""The words that tesseract reports, and the text that they make.

It reads any marks as words, in whatever language it is given, so its own confidence decides what
is kept.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from webseam.text.invisible import one_line

# Confidence, out of 100. Clean print has 85 or more, and a script that is not installed under 50.
CERTAIN, SURE, LEGIBLE = 88, 75, 55
TABLE = "table"
"""Stands for tesseract's number of a block, in a paragraph whose lines are rows."""

_UNSPACED = "[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"  # Thai, Chinese, Japanese
_FALSE_SPACE = re.compile(f"(?<={_UNSPACED}) (?={_UNSPACED}|[,.;:!?)])")
# A line of 25 characters is full, and no title or item of a list.
_BREAK_IN_WORD = re.compile(
    rf"(?<=[^\W\d]{{2}})-\n(?=[a-z])|(?<=.{{24}}{_UNSPACED})\n(?={_UNSPACED})"
)
_CAPITALS = re.compile(r"\W*[A-Z][A-Za-z0-9]*\W*")


class Word(NamedTuple):
    picture: int
    """Which of the pictures that were read together it is in, from 0."""
    paragraph: tuple[str, str]
    line: tuple[str, str, str]
    box: tuple[int, int, int, int]
    confidence: float
    text: str


def parse(table: str) -> Iterator[Word]:
    """The words of tesseract's TSV output."""
    for row in table.splitlines()[1:]:
        _, picture, block, paragraph, line, _, *box, certainty, text = row.split("\t", 11)
        left, top, width, height = map(int, box)
        if text := one_line(text):
            place = (int(picture) - 1, (block, paragraph), (block, paragraph, line))
            yield Word(*place, (left, top, left + width, top + height), float(certainty), text)


def confidence(words: Sequence[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(letters, 1)


def has_unspaced(words: Sequence[Word]) -> bool:
    return any(re.search(_UNSPACED, word.text) for word in words)


def runs_by_doubt(words: Sequence[Word]) -> Iterator[tuple[bool, list[Word]]]:
    """All the words in runs, each with whether it may be Chinese that was taken for capitals."""
    is_mixed = has_unspaced(words)

    def is_in_doubt(word: Word) -> bool:
        return is_mixed and word.confidence < CERTAIN and bool(_CAPITALS.fullmatch(word.text))

    for (_, in_doubt), run in groupby(words, key=lambda word: (word.line, is_in_doubt(word))):
        yield in_doubt, list(run)


def text_of(words: Sequence[Word]) -> str:
    """Paragraphs of lines. Of a page that is mostly noise, only the legible lines are kept."""
    least = 0 if confidence(words) >= SURE else LEGIBLE
    paragraphs = []
    for (kind, _), paragraph in groupby(words, key=lambda word: word.paragraph):
        lines = [list(line) for _, line in groupby(paragraph, key=lambda word: word.line)]
        kept = [line for line in lines if confidence(line) >= least]
        text = "\n".join(" ".join(word.text for word in line) for line in kept)
        text = _FALSE_SPACE.sub("", text)
        paragraphs.append(text if kind == TABLE else _BREAK_IN_WORD.sub("", text))
    return "\n\n".join(filter(None, paragraphs))
