"""The part of a fetched page that a call asked for: from an offset, or the best matches."""

from typing import Any

from webseam.web import WebError, WebFetchResult

from . import _wording as wording
from ._find import best_passages
from ._paging import Layout
from ._workers import Converted

_FIND_CHARS = 4000


def show_page(
    page: WebFetchResult, document: Converted, offset: int, find: str, full: bool, size: int
) -> tuple[str, dict[str, Any]]:
    """The text for a model, between its heading and its footer, and the data for a program."""
    layout, total = Layout(document.markdown, document.is_markdown), len(document.markdown)
    heading = wording.fetch_heading(page, document)
    if find.strip():
        frame = len(heading) + len(wording.find_footer(True, total, full)) + 4
        content = best_passages(layout, find, _FIND_CHARS - min(frame, _FIND_CHARS // 2))
        footer, end = wording.find_footer(bool(content), total, full), total
    elif offset and offset >= total:
        raise WebError(
            f"offset={offset} is past the end of the page, which has {total} characters. "
            "Use a smaller one.",
            "WEB_INVALID_ARGUMENTS",
        )
    else:
        content, _, end = layout.part(offset, size)
        footer = wording.paging_footer(offset, end, total, full)
    data = {
        "url": page.url,
        "status_code": page.status_code,
        "title": document.title,
        "content": content,
        "truncated": page.truncated,
        "next_offset": end if end < total else None,
        "total_chars": total,
        "page_count": document.page_count,
        "retry_after": page.retry_after,
        "notice": wording.notice(page, document),
        "provider": page.provider,
    }
    parts = (heading, content.rstrip("\n") if footer else content, footer)
    return "\n\n".join(filter(None, parts)), data
