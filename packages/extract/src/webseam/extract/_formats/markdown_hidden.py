"""Take out of Markdown what a person would not see once it is rendered. Code stays as it is.

The tags, with the text between them, are made into a page on which each piece bears its offset.
The rules for hidden HTML judge that page, and the pieces that do not show on it are taken out.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from webseam.extract._document import ExtractError
from webseam.extract._dom.parser import parse
from webseam.extract._visibility.hidden import HiddenElements
from webseam.extract._visibility.styles import take_styles
from webseam.text.markdown import Mark, marks, outside_blocks, replaced

# A parser opens again in each paragraph what was left open, so time grows with the square of this.
MAX_DEPTH = 100

# Lines that are indented below a heading or a paragraph, and so in no list and no element.
_INDENTED_CODE = r"""(?mx)
    (?: \A | ^\#.*+\n | ^(?![\s<]|[-*+][ ]|\d+[.)][ ]) .*+ \n [ \t]*+\n ) \n*+
    (?P<code> (?: (?:[ ]{4}|\t) .*+ \n*+ )++ )"""
# Lines that are indented by four more than the text of the item or quotation that they follow.
_NESTED_CODE = r"""(?mx)
    ^ (?: (?P<margin>[ ]*+) (?: [-*+] | (?P<number>\d[.)]) ) [ ] [^\s<] .*+ \n (?:[ \t]*+\n)++
        | (?P<quote>>) [ ] [^\s<] .*+ \n >[ ]*+\n )
    (?P<code> (?: (?(quote) >[ ] | (?P=margin) [ ]{2} (?(number)[ ]) ) [ ]{4} .*+ \n*+ )++ )"""
_DEFINITION_AS_COMMENT = r"""(?m)^\[[^\[\]\n]*+\]: *+(?:#|<>)(?: ++[("'].*[)"'])? *+$"""
_NEVER_SHOWN = "script, style, template, input[type=hidden i]"
_HOLDS_NO_MARKUP = ("script", "style", "textarea", "title", "iframe", "xmp", "plaintext")
# These hold nothing, or end where the next one starts.
_NEVER_NESTS = (
    r"img|br|hr|wbr|input|source|track|embed|area|col|link|meta|a|p|li|d[dt]|t[dhr]|option"
)
# NULs stand where something was taken out. A line that has nothing else goes too, and with it
# the blank lines below, if there is one above.
_EMPTIED = r"[ \t]*+\0[\0 \t]*+$"
_GAPS = rf"(?m)(?:\A|(?<=\n\n))(?:{_EMPTIED}\n*+)++|^{_EMPTIED}\n?|\0++"


class _Tag(NamedTuple):
    end: int
    name: str
    opened_at: int
    """Where its element starts, which for a closing tag is at the opening one."""


class _Piece(NamedTuple):
    start: int
    end: int
    offset: int
    """The offset that is on the page if this piece shows."""
    html: str


def without_hidden(markdown: str) -> str:
    """`markdown`, which has no control characters, less its comments and hidden elements."""
    masked = _without_tags_in(_NESTED_CODE, _without_tags_in(_INDENTED_CODE, markdown))
    html_marks = [mark for mark in marks(masked) if mark.kind in ("tag", "comment")]
    markdown = _blanked(markdown, ((m.start, m.end) for m in html_marks if m.kind == "comment"))
    if tags := _tags(markdown, (mark for mark in html_marks if mark.kind == "tag")):
        markdown = _blanked(markdown, _unseen(markdown, tags))
    notes = outside_blocks(_DEFINITION_AS_COMMENT, markdown)
    markdown = _blanked(markdown, (note.span() for note in notes))
    return re.sub(_GAPS, "", markdown) if "\0" in markdown else markdown


def _without_tags_in(pattern: str, markdown: str) -> str:
    """`markdown` with a space for each `<` in the code that the pattern finds."""
    code = (found.span("code") for found in re.finditer(pattern, markdown))
    return replaced(markdown, ((a, b, markdown[a:b].replace("<", " ")) for a, b in code))


def _blanked(markdown: str, spans: Iterable[tuple[int, int]]) -> str:
    return replaced(markdown, ((start, end, "\0" * (end - start)) for start, end in spans))


def _tags(markdown: str, written: Iterable[Mark]) -> dict[int, _Tag]:
    """The tags that are meant as HTML, by their offsets. A script or a style sheet is one tag.

    A bare tag that is never closed is only being named, as in "the <template> element", and one
    like `<Dialog>` is a component of the site's own.
    """
    tags = {}
    unclosed: dict[str, list[Mark]] = defaultdict(list)
    for mark in written:
        source = markdown[mark.start : mark.end]
        name = source.strip("</>").split()[0]
        name = name.lower() if name.isupper() else name
        if not name.islower():
            continue
        if not source.startswith("</"):
            unclosed[name].append(mark)
            if name not in _HOLDS_NO_MARKUP and re.search("(?i)hidden|style|class", source):
                tags[mark.start] = _Tag(mark.end, name, mark.start)
        elif unclosed[name]:
            opening = unclosed[name].pop()
            end = mark.end if name in _HOLDS_NO_MARKUP else opening.end
            tags[opening.start] = _Tag(end, name, opening.start)
            tags[mark.start] = _Tag(mark.end, name, opening.start)
    return tags


def _unseen(markdown: str, tags: dict[int, _Tag]) -> list[tuple[int, int]]:
    """Where the tags and the text stand that do not show."""
    pieces = list(_pieces(markdown, tags))
    shown = _offsets_shown("".join(piece.html for piece in pieces))
    return [(start, end) for start, end, offset, _ in pieces if start < end and offset not in shown]


def _pieces(markdown: str, tags: dict[int, _Tag]) -> Iterator[_Piece]:
    closed = {tag.opened_at for start, tag in tags.items() if start != tag.opened_at}
    still_open: set[int] = set()
    position = 0
    for start, tag in sorted(tags.items()):
        if start < position:  # It is within a script.
            continue
        yield from _paragraphs(markdown, position, start)
        source = markdown[start : tag.end]
        if start != tag.opened_at:
            still_open.discard(tag.opened_at)
        else:
            source = f"<{tag.name} data-offset={start} {source[len(tag.name) + 1 :]}"
            if source.endswith("/>") and start not in closed:  # As MDX writes an empty element.
                source += f"</{tag.name}>"
            elif tag.name not in _HOLDS_NO_MARKUP and not re.fullmatch(_NEVER_NESTS, tag.name):
                still_open.add(start)
        if len(still_open) > MAX_DEPTH:
            raise ExtractError(
                f"This page's Markdown nests HTML over {MAX_DEPTH} deep, which is the limit. "
                "Read the full page instead, which asks for its HTML."
            )
        yield _Piece(start, tag.end, tag.opened_at, source)
        position = tag.end
    yield from _paragraphs(markdown, position, len(markdown))


def _paragraphs(markdown: str, start: int, end: int) -> Iterator[_Piece]:
    """The text between two tags. A new paragraph ends an inline element that was left open."""
    breaks = re.compile(r"\n(?=[ \t]*+\n)").finditer(markdown, start, end)
    for first, last in pairwise([start, *(each.start() for each in breaks), end]):
        text = markdown[first:last]
        opener = "<p>" if first == 0 or re.match(r"\n[ \t]*+\n", text) else ""
        if text.strip():
            yield _Piece(first, last, first, f"{opener}\1{first}\1{html.escape(text)}")
        else:
            yield _Piece(first, first, first, opener)


def _offsets_shown(markup: str) -> set[int]:
    page = parse(markup)
    tree, hidden = page.tree, HiddenElements(page, take_styles(page))
    never_shown = {node.mem_id for node in tree.css(_NEVER_SHOWN)}
    offsets: list[str] = []
    pending = [tree.root] if tree.root else []
    while pending:
        node = pending.pop()
        if node.is_text_node:
            offsets += re.findall("\1(\\d+)\1", node.text_content or "")
        elif node.is_element_node and node.mem_id not in never_shown and node not in hidden:
            offsets.append(node.attrs.get("data-offset") or "")
            pending += node.iter(include_text=True)
    return {int(offset) for offset in offsets if offset.isdecimal()}
