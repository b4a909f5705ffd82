"""The code blocks and tables of Markdown: the stretches that a blank line or a cut must respect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webseam.text.markdown import blocks, closing_fence

# A table may stand inside quotes and lists.
_TABLE = re.compile(
    r"""\n(?P<header> [ \t>]*+ \| .*+ \n  [ \t>]*+ \| [ :]*+ - [-:| ]*+ \n )
        (?: [ \t>]*+ \| .*+ \n? )*+""",
    re.VERBOSE,
)


class Span(NamedTuple):
    """A code block or table, and what a part needs to begin or end in the middle of it."""

    start: int
    end: int
    opener: str
    closer: str = ""

    @property
    def is_code(self) -> bool:
        return bool(self.closer)


def spans(markdown: str) -> Iterator[Span]:
    """The code blocks and tables, in reading order."""
    # With a newline put in front, a match starts where its line does in `markdown`.
    padded = f"\n{markdown}"
    position = 0
    for code in (block for block in blocks(markdown) if block.kind == "block"):
        yield from _tables(padded, position, code.start)
        closer = closing_fence(markdown, code)
        language = markdown[code.start + len(closer) : code.inner[0]].removesuffix("\n")
        yield Span(code.start, code.end, opener=f"{closer}{language}\n", closer=closer)
        position = code.end
    yield from _tables(padded, position, len(markdown))


def _tables(padded: str, start: int, end: int) -> Iterator[Span]:
    for table in _TABLE.finditer(padded, start, end + 1):
        yield Span(table.start(), table.end() - 1, opener=table["header"])
