"""What a copy's file is kept for: reading the scans that remain, and drawing a PDF's pages."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import attrs

from webseam.extract import Ocr, Scan
from webseam.web import Download, WebError

from ._cache import Copy
from ._page import WebPage, with_notice
from ._request import ReadRequest
from ._urls import page_number
from ._workers import jobs
from ._workers.pool import Workers

# After recognition has stopped, for writing the Markdown.
_SECONDS_TO_FINISH = 3


class _Converted(Protocol):
    @property
    def scans(self) -> tuple[Scan, ...]: ...


C = TypeVar("C", bound=_Converted)


def has_unread(converted: _Converted, page: int | None = None) -> bool:
    """Whether any scan is unread, or that of `page`."""
    return any(scan.text is None and page in (None, scan.page) for scan in converted.scans)


def needs_file(
    copy: Copy, will_draw: bool, reads_scans: bool = True, page: int | None = None
) -> bool:
    is_pdf = copy.page.page_count is not None
    return (will_draw and is_pdf) or (reads_scans and has_unread(copy, page))


async def converted_again(workers: Workers, request: ReadRequest, copy: Copy, ocr: Ocr) -> Copy:
    assert copy.file is not None
    page, scans = await jobs.convert_download(workers, copy.file, request, ocr)
    return attrs.evolve(copy, page=page, scans=scans)


async def with_picture(workers: Workers, page: WebPage, file: Download | None) -> WebPage:
    """The page with a picture of the PDF page that its address names, or else of the first."""
    if page.images:
        return page
    if file is None or page.page_count is None:
        return with_notice(page, "There is no picture, since only the pages of a PDF are drawn.")
    number = 1 if (named := page_number(page.fragment)) is None else named
    if not 1 <= number <= page.page_count:
        message = f"This PDF has no page {number}. Use #page=N, from 1 to {page.page_count}."
        raise WebError(message, "WEB_INVALID_ARGUMENTS")
    picture = await jobs.draw(workers, file, number)
    notice = f"The picture is of PDF page {number}."
    if named is None and page.page_count > 1:
        notice += " For another, add #page=N to the URL."
    return with_notice(attrs.evolve(page, images=(picture,)), notice)


async def with_more_scans(
    converted: C, convert: Callable[[Ocr], Awaitable[C]], ocr: Ocr, *, just_once: bool
) -> C:
    """Convert a file again while that reads more. What fails leaves the result in hand."""
    while has_unread(converted, ocr.page) and (seconds := ocr.until - time.time()) > 0:
        try:
            async with asyncio.timeout(seconds + _SECONDS_TO_FINISH):
                fuller = await convert(attrs.evolve(ocr, earlier=converted.scans))
        except (TimeoutError, WebError):
            break
        if fuller.scans == converted.scans:
            break
        converted = fuller
        if just_once:
            break
    return converted
