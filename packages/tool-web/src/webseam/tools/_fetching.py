"""`web_fetch`: read a page, and show the part that the call asked for."""

import attrs

from webseam.read import Part, WebPage, WebReader
from webseam.read._urls import page_number, split_fragment
from webseam.text.words import UNSPACED_CHARACTER
from webseam.web import WebError

from . import _page_text as text
from ._offsets import OffsetStore, offset_warning, record_offsets
from ._outline_text import fitting_headings, outline_text
from ._page_notices import age_notice, age_to_tell, page_notice, sentences
from ._pages import Pages
from ._results import PagePart, ToolResult

_FIND_CHARS = 4000
_FIND_HINT_CHARS = 220  # The longest hint, and the line that ends a passage which was cut.
_SHARE_FOR_SCANS = 0.7  # Of the time for a fetch, when `find` has scans to look through.
_OUTLINE_CHARS = 1500
# A model pays about as much for one such character as for three of English.
_UNSPACED_COST = 3


@attrs.frozen(kw_only=True)
class Fetch:
    """A call of `web_fetch`, with `size`, the most characters that a part may have."""

    url: str
    offset: int | None = None
    find: str = ""
    full: bool = False
    fresh: bool = False
    image: bool = False
    links: bool
    size: int
    timeout: float

    @property
    def reads_on(self) -> bool:
        """Whether the call picks a place in a page, which an earlier call may have shown."""
        has_fragment = self.offset is None and split_fragment(self.url)[1]
        return bool(self.offset or self.find.strip() or has_fragment)


@attrs.frozen(kw_only=True)
class _View:
    """What a call shows of a page.

    `content` is for programs, and `shown` is the same where a page could pass for our frame.
    `offsets` are those that the model is told of.
    """

    content: str
    shown: str
    hint: str
    end: int
    offsets: tuple[int, ...]
    notice: str | None = None


async def fetch(pages: Pages, offsets: OffsetStore, call: Fetch) -> ToolResult:
    page = await pages.read(
        call.url,
        full=call.full,
        fresh=call.fresh,
        allow_stale=call.reads_on,
        image=call.image,
        ocr_seconds=_SHARE_FOR_SCANS * call.timeout if call.find.strip() else None,
        provider=pages.terms.provider,
    )
    warning, may_want_news, total = None, True, len(page.markdown)
    if call.offset and not call.find.strip():
        warning = await offset_warning(offsets, page, call.full, call.offset, total > call.size)
        may_want_news = call.offset + call.size >= total  # As at the end of a log.
    age = age_to_tell(page.age, page.is_stale and may_want_news)
    notice = sentences(age_notice(age, call.fresh), warning, page_notice(page))
    try:
        view = await _view(pages.reader, page, call, notice)
    except WebError as error:  # An offset may be past the end of an old copy, or a changed page.
        raise WebError(sentences(error.message, notice), error.code) from None
    await record_offsets(offsets, page, call.full, view.offsets)
    return _result(page, view, age, sentences(notice, view.notice) or None)


async def _view(reader: WebReader, page: WebPage, call: Fetch, notice: str) -> _View:
    if call.find.strip():
        return await _matches(reader, page, call, len(text.opening(page, notice)))
    if call.offset is None and page.fragment:
        return await _section(reader, page, page.fragment, call)
    return await _part(reader, page, call)


async def _matches(reader: WebReader, page: WebPage, call: Fetch, opening_chars: int) -> _View:
    frame = opening_chars + _FIND_HINT_CHARS
    room = min(max(_FIND_CHARS - frame, _FIND_CHARS // 2), call.size)
    total = len(page.markdown)
    # An offset past the end stands for a rank, so one that is left over from reading does no harm.
    rank = max((call.offset or 0) - total, 0)
    found = await reader.finder.in_page(page, call.find, room, call.links, rank)
    content = "\n\n".join(text.passage_texts(found.passages))
    return _View(
        content=content,
        shown=content,
        hint=text.find_hint(found, total, call.full),
        end=total,
        offsets=text.passage_offsets(found.passages),
        notice=found.notice,
    )


async def _section(reader: WebReader, page: WebPage, fragment: str, call: Fetch) -> _View:
    section = page.section(fragment)
    if section and section.start >= section.end and page.page_count is not None:
        notice = f"PDF page {page_number(fragment)} gave no text."
        return _View(content="", shown="", hint="", end=section.end, offsets=(), notice=notice)
    if section is None or section.start >= section.end:
        view = await _part(reader, page, call)
        if fragment.lower() == "top":  # Browsers know this one without any anchor.
            return view
        return attrs.evolve(view, notice=text.unknown_fragment(page, fragment, call.full))
    part = await _affordable_part(reader, page, call, section.start, section.end)
    hint = text.section_hint(fragment, part, section.end, len(page.markdown), call.full)
    return _view_of(part, hint, (part.start, part.end, section.end))


async def _part(reader: WebReader, page: WebPage, call: Fetch) -> _View:
    part = await _affordable_part(reader, page, call, call.offset or 0)
    total = len(page.markdown)
    hint = text.part_hint(part, total, call.full)
    if part.end == total:
        return _view_of(part, _paragraphs(hint, text.left_out_hint(page)), ())
    outline = page.outline if part.start == 0 else ()
    headings = fitting_headings(outline, min(_OUTLINE_CHARS, call.size))
    left_out = text.left_out_hint(page) if part.start == 0 else ""
    hint = _paragraphs(hint, left_out, outline_text(headings, len(outline)))
    return _view_of(part, hint, (part.end, *(heading.offset for heading in headings)))


async def _affordable_part(
    reader: WebReader, page: WebPage, call: Fetch, start: int, stop: int | None = None
) -> Part:
    """A part that costs a model no more than `call.size` characters of English would."""
    size = call.size
    while True:
        part = await reader.part(page, start, size, stop=stop, links=call.links)
        cost = len(part.text) + (_UNSPACED_COST - 1) * len(UNSPACED_CHARACTER.findall(part.text))
        if cost <= call.size or len(part.text) <= 1:
            return part
        size = len(part.text) * call.size // cost


def _view_of(part: Part, hint: str, offsets: tuple[int, ...]) -> _View:
    shown = text.defused(part.text)
    return _View(content=part.text, shown=shown, hint=hint, end=part.end, offsets=offsets)


def _result(page: WebPage, view: _View, age: int | None, notice: str | None) -> ToolResult:
    next_offset = view.end if view.end < len(page.markdown) else None
    data = {
        "url": page.url,
        "status_code": page.status_code,
        "title": page.title,
        "author": page.author,
        "published_at": page.published_at,
        "modified_at": page.modified_at,
        "language": page.language,
        "content": view.content,
        "truncated": page.truncated,
        "next_offset": next_offset,
        "total_chars": len(page.markdown),
        "page_count": page.page_count,
        "retry_after": page.retry_after,
        "age": age,
        "notice": notice,
        "hint": view.hint or None,
        "provider": page.provider,
    }
    shown = view.shown.rstrip("\n") if view.hint else view.shown
    return ToolResult(
        text=_paragraphs(text.opening(page, notice), shown, view.hint),
        data=data,
        part=PagePart(page=page, content=view.content, next_offset=next_offset),
        images=page.images,
    )


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
