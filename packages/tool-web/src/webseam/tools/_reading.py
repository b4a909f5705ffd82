"""`read`: the passages of a search's top pages, which share one budget and one ranking."""

import asyncio
import time
from collections.abc import Mapping

from webseam.read import WebPage, WebReader
from webseam.read._finding.pieces import Matches
from webseam.web import WebError

from ._fetching import is_web_url
from ._offsets import OffsetStore, record_offsets
from ._page_text import passage_offsets
from ._search_text import Reading
from ._terms import Terms

_CHARS = 8000
_CHARS_A_PAGE = 4000
_SHARE_FOR_PAGES = 0.8  # Of the time, if there are models to ask after the pages have come.


async def read_all(
    reader: WebReader,
    offsets: OffsetStore,
    words_by_url: Mapping[str, str],
    terms: Terms,
    seconds: float,
) -> tuple[dict[str, Reading], str | None]:
    """Each page's reading, for the words that found it, and a notice that concerns them all."""
    finder, urls = reader.finder, [url for url in words_by_url if is_web_url(url)]
    room = min(_CHARS // max(len(urls), 1), _CHARS_A_PAGE)
    page_seconds = seconds * (_SHARE_FOR_PAGES if finder.ranker.is_on else 1)
    matched: dict[str, tuple[WebPage, Matches]] = {}
    readings: dict[str, Reading] = {}

    async def match(url: str) -> None:
        try:
            async with asyncio.timeout(page_seconds):
                page = await reader.read(
                    url,
                    allowed_domains=terms.allowed_domains,
                    blocked_domains=terms.blocked_domains,
                )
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
    pages = [matched[url] for url in read]
    found, notice = await finder.in_pages(
        pages, query, size=_CHARS, most=_CHARS_A_PAGE, seconds=ends_at - time.monotonic()
    )
    for url, (page, _), passages in zip(read, pages, found, strict=True):
        await record_offsets(offsets, page, False, passage_offsets(passages))
        readings[url] = Reading.of(page, passages)
    return readings, notice
