"""Cutting a document into parts that each read well alone.

A part is an exact slice of the document, so successive parts lose nothing. Only where a cut falls
inside a code block or a table is something added: a fence to close and reopen it, or its header.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

# A fence or a table may stand inside quotes and lists. The patterns begin with a newline and not
# with ^, which is ten times slower to look for, and a search holds the GIL from the event loop.
_FENCE = re.compile(r"\n([ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?)(`{3,}+(?![^`\n]*+`)|~{3,}+)(.*)")
_TABLE = re.compile(r"\n([ \t>]*+\|.*+\n[ \t>]*+\|[ :]*+-[-:| ]*+\n)(?:[ \t>]*+\|.*+\n?)*+")
_BLANK_LINE = re.compile(r"\n(?:[ \t\r>]*+\n)++")
_ENDS_IN_HEADING = re.compile(r"\n\n(#{1,6} .*\n+)\Z")
_PAUSES = (" ", "。", "，", "、", ",")


class Part(NamedTuple):
    text: str
    start: int
    end: int


class _Span(NamedTuple):
    """A code block or table, and what a part needs to begin or end in the middle of it."""

    start: int
    end: int
    opener: str
    closer: str = ""


class Layout:
    """Where a document may be cut. Plain text has no spans, so its parts are never added to."""

    def __init__(self, text: str, is_markdown: bool) -> None:
        self.text = text
        self.is_markdown = is_markdown
        self._spans = list(_spans(text)) if is_markdown else []

    def part(self, start: int, size: int, stop: int | None = None) -> Part:
        """At most `size` characters from `start`, ending between blocks where it can."""
        stop = len(self.text) if stop is None else stop
        inside = self._span_at(start)
        opener = inside.opener if inside and len(inside.opener) < size // 2 else ""
        limit = start + size - len(opener)
        end = stop if stop <= limit else self._cut(start, limit, size)
        text = opener + self.text[start:end]
        if (inside := self._span_at(end)) and 0 < len(inside.closer) < size // 4:
            text += inside.closer if text.endswith("\n") else f"\n{inside.closer}"
        return Part(text, start, end)

    def blocks(self, start: int = 0, shortest: int = 0) -> Iterator[tuple[int, int]]:
        """Each block from `start` on, with its blank lines. Any below `shortest` join the next."""
        position = start + shortest
        while gap := _BLANK_LINE.search(self.text, position):
            if span := self._span_at(gap.end()):
                position = max(span.end - 1, gap.end())
            else:
                yield start, gap.end()
                start, position = gap.end(), gap.end() + shortest
        if start < len(self.text):
            yield start, len(self.text)

    def _cut(self, start: int, limit: int, size: int) -> int:
        gaps = (gap.end() for gap in _BLANK_LINE.finditer(self.text, start, limit))
        boundary = max((end for end in gaps if not self._span_at(end)), default=None)
        # A block that will be split anyway might as well begin here.
        if boundary and next(self.blocks(boundary))[1] - boundary <= size:
            heading = self.is_markdown and _ENDS_IN_HEADING.search(self.text, start, boundary)
            return heading.start(1) if heading else boundary
        if span := self._span_at(limit):
            has_room = span.start + len(span.opener) + size // 10 < limit
            if span.start > start and (span.end - span.start <= size or not has_room):
                return span.start
            limit -= min(len(span.closer) + 1, size // 4)
            start = max(start, min(span.start + len(span.opener), limit - 1))
        line = self.text.rfind("\n", start, limit) + 1
        if line and (len(self.text) - line <= size or "\n" in self.text[line : line + size]):
            return line
        late = max(start, limit - size // 2)
        pauses = (self.text.rfind(pause, late, limit) + 1 for pause in _PAUSES)
        return next(filter(None, pauses), limit)

    def _span_at(self, offset: int) -> _Span | None:
        """The span that a cut at `offset` would split."""
        index = bisect_right(self._spans, offset - 1, key=lambda span: span.start) - 1
        return self._spans[index] if index >= 0 and offset < self._spans[index].end else None


def _spans(text: str) -> Iterator[_Span]:
    # With a newline put in front, a match starts where its line does in `text`.
    padded, position = f"\n{text}", 0
    for code in _code_blocks(padded):
        yield from _tables(padded, position, code.start)
        yield code
        position = code.end
    yield from _tables(padded, position, len(text))


def _tables(padded: str, start: int, end: int) -> Iterator[_Span]:
    for table in _TABLE.finditer(padded, start, end + 1):
        yield _Span(table.start(), table.end() - 1, table[1])


def _code_blocks(padded: str) -> Iterator[_Span]:
    fences, length = _FENCE.finditer(padded), len(padded) - 1
    for opening in fences:
        margin, mark = re.sub(r"[^>\t]", " ", opening[1]), opening[2]
        closings = (
            fence.end()
            for fence in fences
            if fence[2].startswith(mark)
            and fence[0].strip(" \t\r\n>") == fence[2]
            and len(fence[1]) < len(margin) + 4
        )
        end = min(next(closings, length), length)
        yield _Span(opening.start(), end, f"{margin}{mark}{opening[3]}\n", margin + mark)
