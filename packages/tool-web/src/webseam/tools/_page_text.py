"""A page as the text that a model reads: its content, and the frame of our own lines around it."""

import re
from collections.abc import Iterable, Sequence

from webseam.read import Part, Passage, WebPage
from webseam.read._finding.finder import Found
from webseam.read._finding.selection import shown_headings
from webseam.text.invisible import one_line

from ._escaping import address, day, escaped

_NAME_CHARS = 100
# How each line of the frame begins, after whatever margin or escape a page may put before it.
_LOOKS_LIKE_FRAME = re.compile(
    r"""(?: ^ | (?<=[\r\u2028\u2029]) )
        (?= (?: [^\S\n\r] | [\\>*_`#-] ){0,100}+
            (?: \[ \s*+ (?: characters \s++ \d | section \s++ \\?\# | best \s++ matches \s++ in
                          | no \s++ passage \s++ in | outline, | offset=\d | cut \s++ here
                          | left \s++ out: | outside \s++ the \s++ main )
              | fetched \s++ \\? (?: < | &lt; | \[ )? https?:// ) )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def defused(content: str) -> str:
    """Mark each line by which a page could feign its own end, or the start of another page."""
    return _LOOKS_LIKE_FRAME.sub("(the page says) ", content)


def opening(page: WebPage, notice: str | None) -> str:
    facts = "an indexed file" if page.url.startswith("file:") else f"HTTP {page.status_code}"
    if page.page_count is not None:
        facts += f", PDF of {page.page_count} page{'' if page.page_count == 1 else 's'}"
    lines = [f"Fetched <{address(page.url)}> ({facts})", _byline(page)]
    if notice:
        lines.append(f"Note: {notice}")
    return "\n".join(filter(None, lines))


def _byline(page: WebPage) -> str:
    published, modified = day(page.published_at or ""), day(page.modified_at or "")
    origin = published and f"Published {published}"
    if page.author:
        origin = ", ".join(filter(None, (f"By {escaped(page.author[:_NAME_CHARS])}", published)))
    change = f"Updated {modified}" if modified > published else ""
    return ". ".join(filter(None, (origin, change)))


def unknown_fragment(page: WebPage, fragment: str, full: bool) -> str:
    notice = f"There is no section #{_name(fragment)}, so the page is given from its start."
    may_lack_it = page.is_markdown and page.page_count is None
    if may_lack_it and not full:
        notice += " If it lies outside the main content, pass full=true."
    return notice


def part_hint(part: Part, total: int, full: bool) -> str:
    extent = f"Characters {part.start} to {part.end} of {total}"
    if part.end < total:
        return (
            f"[{extent}. To read on, call again with offset={part.end}{_also(full)}, "
            "or pass find to look for something.]"
        )
    return f"[{extent}. This is the end.]" if part.start else ""


def left_out_hint(page: WebPage) -> str:
    if not page.left_out:
        return ""
    return (
        f"[Left out: {page.left_out} characters of other prose, such as comments or reviews. "
        "To get them, pass full=true.]"
    )


def section_hint(fragment: str, part: Part, section_end: int, total: int, full: bool) -> str:
    sentences = [f"Section #{_name(fragment)}: characters {part.start} to {part.end} of {total}."]
    if part.end < section_end:
        sentences.append(
            f"It goes on to {section_end}: call again with offset={part.end}{_also(full)}."
        )
    elif part.end < total:
        sentences.append(f"For what follows it, call again with offset={part.end}{_also(full)}.")
    if part.start:
        sentences.append("For the start of the page, pass offset=0.")
    return f"[{' '.join(sentences)}]"


def find_hint(found: Found, total: int, full: bool) -> str:
    rest = "" if found.is_whole or full else " For its menus and footer, pass full=true."
    if not found.passages:
        advice = f"Try other words, or leave out find.{rest}"
        return f"[No passage in {total} characters matches. {advice}]"
    count = f": {found.shown} of {found.count}" if found.shown else ""
    more = ""
    if found.next_rank is not None:
        more = f" For the next, keep find and pass offset={total + found.next_rank}."
    return (
        f"[Best matches in {total} characters{count}.{more} "
        f"To read on, drop find and pass offset{_also(full)}.{rest}]"
    )


def passage_texts(passages: Sequence[Passage]) -> list[str]:
    return list(map(_passage_text, passages, shown_headings(passages)))


def _passage_text(passage: Passage, heading: str) -> str:
    title = defused(f"## {one_line(heading)}\n") if heading else ""
    place = "[Outside the main content]" if passage.is_outside else f"[offset={passage.start}]"
    page = f" (page {passage.page})" if passage.page else ""
    rest = f"\n\n[Cut here. It goes on at offset={passage.end}.]" if passage.is_cut else ""
    return f"{title}{place}{page}\n\n{defused(passage.text)}{rest}"


def passage_offsets(passages: Iterable[Passage]) -> tuple[int, ...]:
    inside = (passage for passage in passages if not passage.is_outside)
    return tuple(offset for passage in inside for offset in (passage.start, passage.end))


def _also(full: bool) -> str:
    return " and full=true" if full else ""


def _name(fragment: str) -> str:
    return address(fragment[:_NAME_CHARS]).replace("[", "%5B").replace("]", "%5D")
