"""A long page's outline, short enough to follow its first part."""

import math
from collections import Counter
from collections.abc import Sequence

from webseam.extract import Heading

from ._escaping import escaped

_TITLE_CHARS = 60
_CHARS_AROUND_TITLE = len("  -  (offset 100000)\n")


def outline_text(headings: Sequence[Heading], total: int) -> str:
    """A list of these headings out of a page's `total`, or nothing if it would not help."""
    if len(headings) < 2:
        return ""
    levels = sorted({heading.level for heading in headings})
    lines = [
        f"{'  ' * levels.index(heading.level)}- {_title(heading)} (offset {heading.offset})"
        for heading in headings
    ]
    extent = "" if len(headings) == total else f" {len(headings)} of {total} headings"
    return "\n".join([f"[Outline, to jump by offset:{extent}]", *lines])


def fitting_headings(outline: Sequence[Heading], room: int) -> Sequence[Heading]:
    """The headings of as many levels as fit in about `room` characters."""
    chars = Counter[int]()
    for heading in outline:
        chars[heading.level] += min(len(heading.title), _TITLE_CHARS) + _CHARS_AROUND_TITLE
    kept: Sequence[Heading] = []
    needed = 0
    for level in sorted(chars):
        needed += chars[level]
        down_to_level = [heading for heading in outline if heading.level <= level]
        if needed > room:
            # With only a title above them, some of this level's headings are better than none.
            step = math.ceil(needed / room)
            return kept if len(kept) > 2 else down_to_level[::step]
        kept = down_to_level
    return kept


def _title(heading: Heading) -> str:
    is_long = len(heading.title) > _TITLE_CHARS
    return escaped(heading.title[: _TITLE_CHARS - 1] + "…" if is_long else heading.title)
