"""`read`: the passages of a search's top pages, which share one budget and one ranking."""

import asyncio
import time
from collections.abc import Mapping

from webseam.read import WebPage
from webseam.read._finding.pieces import Matches
from webseam.web import WebError

from ._offsets import OffsetStore, record_offsets
from ._page_text import passage_offsets
from ._pages import Pages, may_be_read
from ._search_text import Reading

_CHARS = 8000
_CHARS_A_PAGE = 4000
_SHARE_FOR_PAGES = 0.8  # Of the time, if there are models to ask after the pages have come.


async def read_all(
    pages: Pages,
    offsets: OffsetStore,
    words_by_url: Mapping[str, str],
    seconds: float,
) -> tuple[dict[str, Reading], str | None]:
    """Each page's reading, for the words that found it, and a notice that concerns them all."""
    finder, urls = pages.reader.finder, list(filter(may_be_read, words_by_url))
    room = min(_CHARS // max(len(urls), 1), _CHARS_A_PAGE)
    page_seconds = seconds * (_SHARE_FOR_PAGES if finder.ranker.is_on else 1)
    matched: dict[str, tuple[WebPage, Matches]] = {}
    readings: dict[str, Reading] = {}

    async def match(url: str) -> None:
        try:
            async with asyncio.timeout(page_seconds):
                # A scan then gives what was recognised in time, and is not late as a whole.
                page = await pages.read(url, ocr_seconds=page_seconds / 2)
                if page.status_code >= 400 or page.problem:
                    readings[url] = Reading.failed(f"{page.problem or f'HTTP {page.status_code}'}.")
                else:
                    matched[url] = page, await finder.matches(page, words_by_url[url], room)
        except WebError as error:
            readings[url] = Reading.failed(error.message)
        except TimeoutError:
            readings[url] = Reading.failed(f"it took over {page_seconds:g} s.")

    ends_at = time.monotonic() + seconds
    await asyncio.gather(*map(match, urls))
    read = [url for url in urls if url in matched]
    if not read:
        return readings, None
    query = " ".join(dict.fromkeys(words_by_url[url] for url in read))
    hits = [matched[url] for url in read]
    found, notice = await finder.in_pages(
        hits, query, size=_CHARS, most=_CHARS_A_PAGE, seconds=ends_at - time.monotonic()
    )
    for url, (page, _), passages in zip(read, hits, found, strict=True):
        await record_offsets(offsets, page, False, passage_offsets(passages))
        readings[url] = Reading.of(page, passages)
    return readings, notice
