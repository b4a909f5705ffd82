"""`web_fetch`: read a page, and show the part that the call asked for."""

import re
from collections.abc import Mapping
from typing import Any

import attrs

from webseam.read import WebPage, WebReader
from webseam.web import WebError

from . import _page_text as text
from ._outline_text import outline_text
from ._results import PagePart, ToolResult

_FIND_CHARS = 4000
_FIND_HINT_CHARS = 160  # The longest hint, and the line that ends a passage which was cut.
_OUTLINE_CHARS = 1500
_WEB_URL = re.compile(r"\s*https?:", re.IGNORECASE)


@attrs.frozen(kw_only=True)
class Fetch:
    """The model's arguments, and `size`, the most characters that a part may have."""

    url: str
    offset: int | None = None
    find: str = ""
    full: bool = False
    links: bool
    size: int


@attrs.frozen(kw_only=True)
class _View:
    """`content` is for programs, and `shown` is the same where a page could pass for our frame."""

    content: str
    shown: str
    hint: str
    end: int
    notice: str | None = None


async def fetch(reader: WebReader, call: Fetch, terms: Mapping[str, Any]) -> ToolResult:
    """`terms` are the caller's keywords for the reader: its provider and domain lists."""
    reader.web.choose("fetch", terms["provider"])  # With no provider, no URL would do.
    require_web_url(call.url)
    page = await reader.read(call.url, full=call.full, **terms)
    if call.find.strip():
        view = await _matches(reader, page, call)
    elif call.offset is None and page.fragment:
        view = await _section(reader, page, page.fragment, call)
    else:
        view = await _part(reader, page, call)
    return _result(page, view)


def require_web_url(url: str) -> None:
    """A plugin may know other schemes, such as `file:`, but a model may not choose them."""
    if not _WEB_URL.match(url):
        message = "That is not an HTTP(S) URL. Give one that starts with https://."
        raise WebError(message, "WEB_INVALID_URL")


async def _matches(reader: WebReader, page: WebPage, call: Fetch) -> _View:
    frame = len(text.opening(page, text.page_notice(page))) + _FIND_HINT_CHARS
    room = min(max(_FIND_CHARS - frame, _FIND_CHARS // 2), call.size)
    passages = await reader.find(page, call.find, room, links=call.links)
    content = "\n\n".join(map(text.passage_text, passages))
    total = len(page.markdown)
    hint = text.find_hint(bool(passages), total, call.full)
    return _View(content=content, shown=content, hint=hint, end=total)


async def _section(reader: WebReader, page: WebPage, fragment: str, call: Fetch) -> _View:
    section = page.section(fragment)
    if section is None or section.start >= section.end:
        view = await _part(reader, page, call)
        if fragment.lower() == "top":  # Browsers know this one without any anchor.
            return view
        return attrs.evolve(view, notice=text.unknown_fragment(page, fragment, call.full))
    part = await reader.part(page, section.start, call.size, stop=section.end, links=call.links)
    hint = text.section_hint(fragment, part, section.end, len(page.markdown), call.full)
    return _View(content=part.text, shown=text.defused(part.text), hint=hint, end=part.end)


async def _part(reader: WebReader, page: WebPage, call: Fetch) -> _View:
    part = await reader.part(page, call.offset or 0, call.size, links=call.links)
    total = len(page.markdown)
    hint = text.part_hint(part, total, call.full)
    if part.start == 0 and part.end < total:
        outline = outline_text(page.outline, min(_OUTLINE_CHARS, call.size))
        hint = _paragraphs(hint, outline)
    return _View(content=part.text, shown=text.defused(part.text), hint=hint, end=part.end)


def _result(page: WebPage, view: _View) -> ToolResult:
    notice = " ".join(filter(None, (text.page_notice(page), view.notice))) or None
    next_offset = view.end if view.end < len(page.markdown) else None
    data = {
        "url": page.url,
        "status_code": page.status_code,
        "title": page.title,
        "author": page.author,
        "published_at": page.published_at,
        "language": page.language,
        "content": view.content,
        "truncated": page.truncated,
        "next_offset": next_offset,
        "total_chars": len(page.markdown),
        "page_count": page.page_count,
        "retry_after": page.retry_after,
        "notice": notice,
        "hint": view.hint or None,
        "provider": page.provider,
    }
    shown = view.shown.rstrip("\n") if view.hint else view.shown
    return ToolResult(
        text=_paragraphs(text.opening(page, notice), shown, view.hint),
        data=data,
        part=PagePart(page=page, content=view.content, next_offset=next_offset),
    )


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
