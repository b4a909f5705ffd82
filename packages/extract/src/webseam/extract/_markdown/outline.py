"""Find the headings and anchors of Markdown that is already written, in linear time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from webseam.extract._document import Anchor, Heading
from webseam.text.markdown import outside_blocks, plain_text

MAX_TITLE_LENGTH = 300

_FRONT_MATTER = r"(?s)---\r?\n[\w-]+:.{0,10000}?\n---\r?\n"
_HEADING = r"""(?mx) ^(?:
      [ ]{0,3}(?P<hashes>\#{1,6})[ \t]++(?P<title>.++)
    | (?<![^\n]\n)(?P<underlined>[^\s>|*+<-].*+)\n(?P<underline>=++|--++)[ \t\r]*+$
)"""
_STATED_ID = r"""\{ ?#([\w.:-]+) ?\}$|<a (?:id|name)=["']([^"'<>]+)["']"""
_NOT_IN_TITLE = r"\{ ?#[\w.:-]+ ?\}$| #+$|</?su[bp]>"
_NOT_IN_SLUG = r"[^\w\- \u0300-\u036f\u0900-\u0dff]"


def index_markdown(markdown: str) -> tuple[tuple[Heading, ...], tuple[Anchor, ...]]:
    """The outline, and an anchor for each section: GitHub's slug, and any id that it states."""
    found = [
        (Heading(level, title, offset), source)
        for level, source, offset in _headings(markdown)
        if (title := plain_text(re.sub(_NOT_IN_TITLE, "", source))[:MAX_TITLE_LENGTH])
    ]
    outline = tuple(heading for heading, _ in found)
    anchors = []
    uses: Counter[str] = Counter()
    for (heading, source), end in zip(found, _section_ends(outline, markdown), strict=True):
        slug = re.sub(_NOT_IN_SLUG, "", heading.title.lower()).replace(" ", "-")
        names = [f"{slug}-{uses[slug]}" if uses[slug] else slug]
        uses[slug] += 1
        if stated := re.search(_STATED_ID, source):
            names.append(stated[1] or stated[2])
        anchors += [Anchor(name, heading.offset, end) for name in dict.fromkeys(names) if name]
    return outline, tuple(anchors)


def _section_ends(outline: Sequence[Heading], markdown: str) -> list[int]:
    """Where each heading's section ends: before the next heading that is not below it."""
    ends = []
    by_level = [len(markdown)] * 7  # Where a section of each level would end.
    for heading in reversed(outline):
        ends.append(by_level[heading.level])
        end = heading.offset
        while end and markdown[end - 1] in "\r\n":
            end -= 1
        by_level[heading.level :] = [end] * (7 - heading.level)
    return ends[::-1]


def _headings(markdown: str) -> Iterator[tuple[int, str, int]]:
    """The level, source and offset of each heading outside code and comments."""
    front_matter = re.match(_FRONT_MATTER, markdown)
    for found in outside_blocks(_HEADING, markdown, front_matter.end() if front_matter else 0):
        level = len(found["hashes"] or "") or (1 if found["underline"][0] == "=" else 2)
        source = found["title"] or found["underlined"]
        yield level, source[: 2 * MAX_TITLE_LENGTH].strip(), found.start()  # With room for a link.
