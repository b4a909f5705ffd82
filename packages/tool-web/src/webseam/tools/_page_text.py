"""A page as the text that a model reads: its content, and the frame of our own lines around it."""

import math
import re
from collections.abc import Iterable, Sequence

from webseam.extract import Document
from webseam.read import Part, Passage, WebPage
from webseam.read._finding.finder import Found
from webseam.read._finding.selection import shown_headings
from webseam.read._page import TRUNCATION_NOTICE
from webseam.text.invisible import one_line
from webseam.web._policy.urls import is_same_site

from ._escaping import address, day, escaped

_NAME_CHARS = 100
_ADDRESS_CHARS = 300
# A younger copy passes for the page itself, unless it is older than its server allows.
_OLD_SECONDS = 60
_STALE_SECONDS = 5
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_PROBLEMS = {
    "script-shell": (
        "This page is an empty shell that JavaScript fills in, and its content is missing here. "
        "Look for the content at another URL, such as an API, a feed or a raw file."
    ),
    "bot-challenge": (
        "The site answered with a bot challenge instead of the page. Fetching it again will not "
        "help; use another source."
    ),
    "scanned-pdf": (
        "This PDF holds no text, probably because its pages are scanned images. To see one, pass "
        "image=true with #page=N."
    ),
}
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


def page_notice(page: WebPage) -> str:
    """The notes that a model needs before it trusts the content."""
    notes = []
    if is_from_elsewhere(page):
        asked = address((page.requested_url or "").strip()[:_ADDRESS_CHARS])
        notes.append(f"This page is from another site, to which <{asked}> redirects.")
    wait = f"{math.ceil(page.retry_after)} seconds" if page.retry_after else None
    if page.status_code == 429:
        notes.append(f"The site is rate limiting requests. Wait {wait or 'a while'} and try again.")
    elif wait and page.status_code >= 400:
        notes.append(f"The site asks to wait {wait} before trying again.")
    return sentences(*notes, content_notice(page))


def is_from_elsewhere(page: WebPage) -> bool:
    asked = page.requested_url or page.url
    try:
        return not is_same_site(asked, page.url)
    except ValueError:  # A plugin may take, or report, an address that no browser would.
        return asked != page.url


def age_to_tell(seconds: float, is_stale: bool = False) -> int | None:
    """A copy's age in whole seconds, or `None` if it is too young to matter."""
    return int(seconds) if seconds > (_STALE_SECONDS if is_stale else _OLD_SECONDS) else None


def age_notice(seconds: int | None, was_fresh: bool) -> str | None:
    if seconds is None:
        return None
    advice = None if was_fresh else "If you need the latest, pass fresh=true."
    return sentences(f"This is a cached copy, {duration(seconds)} old.", advice)


def duration(seconds: int) -> str:
    unit = next(name for name, length in _UNITS.items() if seconds >= length)
    count = round(seconds / _UNITS[unit])
    return f"{count} {unit}{'' if count == 1 else 's'}"


def sentences(*each: str | None) -> str:
    return " ".join(filter(None, each))


def content_notice(document: Document | WebPage) -> str | None:
    """The notes on why a document has nothing to read, or what was left unread."""
    notes = []
    if document.problem:
        notes.append(_PROBLEMS[document.problem])
    elif not document.images and (not document.markdown or document.markdown.isspace()):
        notes.append("The page has no readable text.")
    if document.notice:
        notes.append(one_line(document.notice))
    elif document.truncated:
        notes.append(TRUNCATION_NOTICE)
    return " ".join(notes) or None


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
