"""The code blocks and tables of Markdown: the stretches that a blank line or a cut must respect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Either may stand inside quotes and lists. The patterns begin with a newline and not with ^,
# which is ten times slower to look for.
_FENCE = re.compile(
    r"""\n(?P<margin> [ \t>]*+ (?: (?:[-*+]|\d{1,9}[.)]) [ ]++ )? )
        (?P<mark> `{3,}+ (?![^`\n]*+`) | ~{3,}+ )
        (?P<info> .* )""",
    re.VERBOSE,
)
_TABLE = re.compile(
    r"""\n(?P<header> [ \t>]*+ \| .*+ \n  [ \t>]*+ \| [ :]*+ - [-:| ]*+ \n )
        (?: [ \t>]*+ \| .*+ \n? )*+""",
    re.VERBOSE,
)
_MAX_EXTRA_INDENT = 3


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
    """In reading order."""
    # With a newline put in front, a match starts where its line does in `markdown`.
    padded = f"\n{markdown}"
    position = 0
    for code in _code_blocks(padded):
        yield from _tables(padded, position, code.start)
        yield code
        position = code.end
    yield from _tables(padded, position, len(markdown))


def _tables(padded: str, start: int, end: int) -> Iterator[Span]:
    for table in _TABLE.finditer(padded, start, end + 1):
        yield Span(table.start(), table.end() - 1, opener=table["header"])


def _code_blocks(padded: str) -> Iterator[Span]:
    length = len(padded) - 1
    fences = _FENCE.finditer(padded)
    for opening in fences:
        # Later lines of a list item have spaces in place of its bullet.
        margin = re.sub(r"[^>\t]", " ", opening["margin"])
        closing = next((fence for fence in fences if _closes(fence, opening)), None)
        end = min(closing.end(), length) if closing else length
        closer = margin + opening["mark"]
        yield Span(opening.start(), end, opener=f"{closer}{opening['info']}\n", closer=closer)


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    is_bare = fence[0].strip(" \t\r\n>") == fence["mark"]
    is_in_line = len(fence["margin"]) <= len(opening["margin"]) + _MAX_EXTRA_INDENT
    return is_bare and is_in_line and fence["mark"].startswith(opening["mark"])
