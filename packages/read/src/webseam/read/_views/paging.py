"""Cutting a page into parts that each read well alone.

Invariants:
- A part is never longer than the size asked for, and never empty before the end.
- It holds an exact slice of the page, so successive parts lose nothing.
- Only where a cut falls inside a code block or a table is something added: a fence to close and
  reopen it, or its header.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from .._page import Part
from .spans import Span, spans

_BLANK_LINE = re.compile(r"\n(?:[ \t\r>]*+\n)++")
_ENDS_IN_HEADING = re.compile(r"\n\n(#{1,6} .*\n+)\Z")
_PAUSES = (" ", "。", "，", "、", ",")


class Pager:
    """Knows where a text may be cut. Plain text has no spans, so its parts are never added to."""

    def __init__(self, text: str, is_markdown: bool) -> None:
        self.text = text
        self.is_markdown = is_markdown
        self.spans = list(spans(text)) if is_markdown else []

    def part(self, start: int, size: int, stop: int | None = None) -> Part:
        """At most `size` characters from `start`, ending between paragraphs where it can."""
        stop = len(self.text) if stop is None else stop
        opener = self.opener_at(start)
        opener = opener if len(opener) < size // 2 else ""
        limit = start + size - len(opener)
        end = stop if stop <= limit else self._cut(start, limit, size)
        text = opener + self.text[start:end]
        if (closer := self.closer_at(end)) and len(closer) < size // 4:
            text += closer if text.endswith("\n") else f"\n{closer}"
        return Part(text=text, start=start, end=end)

    def paragraphs(self, start: int, stop: int, shortest: int = 0) -> Iterator[tuple[int, int]]:
        """Each stretch up to and with a blank line outside code. Those under `shortest` join up."""
        position = start + shortest
        while gap := _BLANK_LINE.search(self.text, position, stop):
            if span := self.span_at(gap.end()):
                position = max(span.end - 1, gap.end())
            else:
                yield start, gap.end()
                start = gap.end()
                position = start + shortest
        if start < stop:
            yield start, stop

    def span_at(self, offset: int) -> Span | None:
        """The code block or table that a cut at `offset` would split."""
        index = bisect_right(self.spans, offset - 1, key=lambda span: span.start) - 1
        return self.spans[index] if index >= 0 and offset < self.spans[index].end else None

    def opener_at(self, offset: int) -> str:
        """The fence or the table's header that a part needs if it starts at `offset`."""
        span = self._open_at(offset)
        return span.opener if span else ""

    def closer_at(self, offset: int) -> str:
        """The fence that a part needs if it ends at `offset`."""
        span = self._open_at(offset)
        return span.closer if span else ""

    def _open_at(self, offset: int) -> Span | None:
        span = self.span_at(offset)
        # A definition may end with its code's own fence, and leave only that line's newline.
        return span if span and self.text[offset : span.end].strip() else None

    def _cut(self, start: int, limit: int, size: int) -> int:
        if between := self._between_paragraphs(start, limit, size):
            return between
        if span := self.span_at(limit):
            fits_next_part = span.end - span.start <= size
            has_room_here = span.start + len(span.opener) + size // 10 < limit
            if span.start > start and (fits_next_part or not has_room_here):
                return span.start
            limit -= min(len(span.closer) + 1, size // 4)
            start = max(start, min(span.start + len(span.opener), limit - 1))
        between_lines = self._between_lines(start, limit, size)
        return between_lines or self._between_words(max(start, limit - size // 2), limit)

    def _between_paragraphs(self, start: int, limit: int, size: int) -> int | None:
        gaps = (gap.end() for gap in _BLANK_LINE.finditer(self.text, start, limit))
        last = max((gap for gap in gaps if not self.span_at(gap)), default=None)
        if last is None:
            return None
        _, next_ends = next(self.paragraphs(last, min(last + size + 1, len(self.text))))
        if next_ends - last > size:  # It will be split anyway, so it might as well begin here.
            return None
        heading = self.is_markdown and _ENDS_IN_HEADING.search(self.text, start, last)
        return heading.start(1) if heading else last

    def _between_lines(self, start: int, limit: int, size: int) -> int | None:
        line = self.text.rfind("\n", start, limit) + 1
        fits_next_part = len(self.text) - line <= size or "\n" in self.text[line : line + size]
        return line if line and fits_next_part else None

    def _between_words(self, earliest: int, limit: int) -> int:
        for pause in _PAUSES:
            if (found := self.text.rfind(pause, earliest, limit)) >= 0:
                return found + 1
        return limit
