"""Find the headings and anchors of Markdown that is already written, in linear time."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from webseam.extract._document import Anchor, Heading
from webseam.text.invisible import one_line

MAX_TITLE_LENGTH = 300

_FRONT_MATTER = re.compile(r"---\r?\n[\w-]+:.{0,10000}?\n---\r?\n", re.S)
_LANDMARK = re.compile(
    r"""^(?:
        [ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]++)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)
      | [ ]{0,3}(?P<comment><!--)
      | [ ]{0,3}(?P<hashes>\#{1,6})[ \t]++(?P<title>.++)
      | (?<![^\n]\n)(?P<underlined>[^\s>|*+<-].*+)\n(?P<underline>=++|--++)[ \t\r]*+$
    )""",
    re.M | re.X,
)
_FENCE_END = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)[ \t\r]*+$", re.M)
_STATED_ID = re.compile(r"""\{ ?#([\w.:-]+) ?\}$|<a (?:id|name)=["']([^"'<>]+)["']""")
_INLINE_MARKUP = re.compile(
    r"""\\(?P<escaped>[^\w\s]|_)
      | (?P<ticks>`++)(?P<code>.+?)(?P=ticks)
      | !?\[(?=.*\][(\[]) | \]\([^()]*\) | \]\[[^\[\]]*\]  # A link, but for its label.
      | </?(?:a|b|i|em|strong|span|code|sub|sup|img|br|small|kbd)\b[^<>]*>
      | (?<!\s)\*+ | \*+(?!\s) | ~~ | \b_+ | _+\b
      | \{[ ]?\#[\w.:-]+[ ]?\}$ | [ ]\#+$
    """,
    re.X,
)
_NOT_IN_SLUG = re.compile(r"[^\w\- \u0300-\u036f\u0900-\u0dff]")


def index_markdown(markdown: str) -> tuple[tuple[Heading, ...], tuple[Anchor, ...]]:
    """The outline, and an anchor for each section: GitHub's slug, and any id that it states."""
    found = [
        (Heading(level, title, offset), source)
        for level, source, offset in _headings(markdown)
        if (title := _plain_text(source))
    ]
    outline = tuple(heading for heading, _ in found)
    anchors = []
    uses: Counter[str] = Counter()
    for (heading, source), end in zip(found, section_ends(outline, markdown), strict=True):
        slug = _NOT_IN_SLUG.sub("", heading.title.lower()).replace(" ", "-")
        names = [f"{slug}-{uses[slug]}" if uses[slug] else slug]
        uses[slug] += 1
        if stated := _STATED_ID.search(source):
            names.append(stated[1] or stated[2])
        anchors += [Anchor(name, heading.offset, end) for name in dict.fromkeys(names) if name]
    return outline, tuple(anchors)


def section_ends(outline: Sequence[Heading], markdown: str) -> list[int]:
    """Where each heading's section ends: before the next heading that is not below it."""
    ends = [len(markdown)] * len(outline)
    unfinished: list[int] = []
    for index, heading in enumerate(outline):
        end = heading.offset
        while end and markdown[end - 1] in "\r\n":
            end -= 1
        while unfinished and outline[unfinished[-1]].level >= heading.level:
            ends[unfinished.pop()] = end
        unfinished.append(index)
    return ends


def _headings(markdown: str) -> Iterator[tuple[int, str, int]]:
    """The level, source and offset of each heading outside code and comments."""
    front_matter = _FRONT_MATTER.match(markdown)
    position = front_matter.end() if front_matter else 0
    while found := _LANDMARK.search(markdown, position):
        position = found.end()
        if found["fence"]:
            position = _end_of_code(markdown, found["fence"], position)
        elif found["comment"]:
            end = markdown.find("-->", position)
            position = len(markdown) if end < 0 else end
        elif found["hashes"]:
            yield len(found["hashes"]), _shortened(found["title"]), found.start()
        else:
            level = 1 if found["underline"][0] == "=" else 2
            yield level, _shortened(found["underlined"]), found.start()


def _end_of_code(markdown: str, fence: str, position: int) -> int:
    for closing in _FENCE_END.finditer(markdown, position):
        if closing[1].startswith(fence):
            return closing.end()
    return len(markdown)


def _shortened(source: str) -> str:
    return source[: 2 * MAX_TITLE_LENGTH].strip()  # With room for the address of a link.


def _plain_text(source: str) -> str:
    text = _INLINE_MARKUP.sub(lambda found: found["escaped"] or found["code"] or "", source)
    return one_line(html.unescape(text))[:MAX_TITLE_LENGTH]
