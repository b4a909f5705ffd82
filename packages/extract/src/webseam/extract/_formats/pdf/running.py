"""Give a PDF's running header or footer once, and not in the midst of the text of every page.

It is known by a number at either end that counts with the pages. `Invoice 1002` and `Figure 3` may
do that too, so the line must also keep to left pages or to right ones, or set its number apart.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import attrs

from webseam.extract._formats.pdf.accents import with_accents
from webseam.extract._formats.pdf.blocks import Block, Pages
from webseam.extract._formats.pdf.headings import RUNNING_PAGES
from webseam.extract._formats.pdf.plain import PlainPage

MAX_LINE_CHARACTERS = 200
TOP, FOOT = 0, -1

_END_NUMBER = re.compile(r"^\d{1,5}(?= )|(?<= )\d{1,5}$")
_SET_APART = re.compile(r"(?i)^\d+ [|·•]|(?:[|·•]|\bpage) \d+$")


def without_running_lines(pages: Pages, plain: Sequence[PlainPage]) -> Pages:
    """A printed page number stays if it is not the page's place in the file, for it is cited."""
    kept = dict(pages)
    for edge in (TOP, FOOT):
        for number, line, printed in _repeats(plain, edge):
            stub = "" if printed == number else str(printed)
            kept[number] = _replaced(kept[number], edge, line, stub)
    return kept


def _repeats(pages: Sequence[PlainPage], edge: int) -> Iterator[tuple[int, str, int]]:
    """Each use of a running line but its first: the page, the line, and the number in it."""
    runs = defaultdict(list)
    for page in pages:
        line = with_accents(page.text.split("\n")[edge], page.accents)
        for found in _END_NUMBER.finditer(line) if len(line) <= MAX_LINE_CHARACTERS else ():
            words, printed = line[: found.start()] + line[found.end() :], int(found[0])
            if any(map(str.isalpha, words)):
                runs[words, printed - page.number].append((page.number, line, printed))
    for run in runs.values():
        steps = [after[0] - before[0] for before, after in pairwise(run)]
        alternates = 1 not in steps and steps.count(2) >= RUNNING_PAGES - 1
        if alternates or (len(run) >= RUNNING_PAGES and _SET_APART.search(run[0][1])):
            yield from run[1:]


def _replaced(blocks: Sequence[Block], edge: int, line: str, stub: str) -> Sequence[Block]:
    """The blocks with `stub` for the line, whose spaces and dashes they may write otherwise."""
    if not blocks or blocks[edge].kind != "paragraph":
        return blocks
    letters = r"\W*".join(re.findall(r"\w", line))
    pattern = rf"^{letters}(?!\S)" if edge == TOP else rf"(?<!\S){letters}$"
    text = re.sub(pattern, stub, blocks[edge].text).strip()
    rest = [attrs.evolve(blocks[edge], text=text)] if text else []
    return [*rest, *blocks[1:]] if edge == TOP else [*blocks[:-1], *rest]
