"""`WebReader`: from a URL to a whole page, by way of the cache."""

import asyncio
import os
import time
import weakref
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any, Self

import attrs

from webseam.extract import Document, Ocr
from webseam.web import Download, Settings, WebError, WebService
from webseam.web._loadable import Loadable
from webseam.web._runtime.deadline import abortable, deadline, time_left
from webseam.web._runtime.wrapping import WrapTransport

from ._attempts import Attempts
from ._cache import Copy, PageCache
from ._finding.finder import Finder
from ._finding.outside import Outsides
from ._many import ReadFailure, as_completed
from ._meaning import Ranker
from ._page import Part, Passage, WebPage
from ._request import ReadRequest
from ._scans import converted_again, has_unread, needs_file, with_more_scans, with_picture
from ._settings import ReadLimits, ReadSettings
from ._single_flight import SingleFlight
from ._urls import file_name, page_number, split_fragment
from ._visiting import Edition, Visited, visit
from ._workers import jobs
from ._workers.pool import Workers

_SHARE_FOR_SCANS = 0.8  # Of a timeout. The rest is for returning what has been read.
_SHARE_FOR_HTML = 0.3  # Of the time for `find`, which can do without it.
# Of one site in `read_many`: more than there are workers, and fewer than it may have connections.
_MIN_PER_SITE, _MAX_PER_SITE = 8, 24


class WebReader(Loadable):
    """Reads pages through a `WebService`, which is closed with it.

    Any thread, event loop or forked child may use it. Without `settings` the defaults hold.
    """

    def __init__(self, web: WebService, settings: Settings | None = None) -> None:
        self.web = web
        self._settings = settings.table("read", ReadSettings) if settings else ReadSettings()
        self._limits = (
            settings.table("tools", ReadLimits, partial=True) if settings else ReadLimits()
        )
        self._ranker = Ranker(settings)
        self._begin()
        _readers.add(self)

    @classmethod
    def from_settings(
        cls, settings: Settings, *, wrap_transport: WrapTransport | None = None
    ) -> Self:
        """Use the installed plugins and settings that are already loaded."""
        return cls(WebService.from_settings(settings, wrap_transport=wrap_transport), settings)

    async def read(
        self,
        url: str,
        *,
        full: bool = False,
        fresh: bool = False,
        allow_stale: bool = False,
        prefers_html: bool = False,
        image: bool = False,
        ocr_seconds: float | None = None,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
        timeout: float | None = None,
        abort: asyncio.Event | None = None,
    ) -> WebPage:
        """The page's main content, or with `full` all of it. Raises `WebError`.

        A cached copy answers while its server allows that. `fresh` skips every cache, and
        `allow_stale` keeps to a copy for as long as it is held, so that its offsets stay true.
        `prefers_html` declines a site's Markdown, which lacks the menus, and `full` implies it.
        `image` draws the PDF page that `#page=N` names, into `images`.

        Of a scan, a read recognises the page that it names, or else the next that one conversion
        has time for. `ocr_seconds` has it go on with them all for that long, even past `timeout`.
        The other keywords are as in `WebService.fetch`; `timeout` covers the conversion too.
        """
        seconds = self._limits.fetch_timeout if timeout is None else timeout
        request = ReadRequest.settle(
            self.web,
            self._settings,
            url,
            full=full,
            prefers_html=prefers_html,
            provider=provider,
            allowed_domains=allowed_domains,
            blocked_domains=blocked_domains,
        )
        async with abortable(abort):
            return await self._read(
                request,
                url,
                seconds,
                fresh=fresh,
                allow_stale=allow_stale,
                image=image,
                ocr_seconds=ocr_seconds,
            )

    def read_many(
        self, urls: Iterable[str] | AsyncIterable[str], **options: Any
    ) -> AsyncGenerator[WebPage | ReadFailure, None]:
        """Yield one outcome for each URL, as it is ready. `options` are those of `read`.

        `urls` may be endless, and may wait: they are taken as they are needed, and shared fairly
        between sites.
        """
        if isinstance(urls, str):
            raise WebError("read_many takes a list of URLs. Use read.", "WEB_INVALID_ARGUMENTS")
        # A domain list that is given as an iterator would bind only the first URL.
        options |= {
            name: tuple(each) for name, each in options.items() if isinstance(each, Iterator)
        }

        async def outcome(url: str) -> WebPage | ReadFailure:
            try:
                return await self.read(url, **options)
            except WebError as error:
                return ReadFailure(url=url, error=error)

        per_site = min(max(_MIN_PER_SITE, 2 * self._limits.workers), _MAX_PER_SITE)
        return as_completed(urls, outcome, per_site)

    async def part(
        self, page: WebPage, start: int, size: int, *, stop: int | None = None, links: bool = True
    ) -> Part:
        """A part of at most `size` characters from `start`, cut where it reads well or at `stop`.

        Without `links`, addresses are dropped, and offsets are still those of `page.markdown`.
        """
        total = len(page.markdown)
        stop = total if stop is None else min(stop, total)
        if start and not 0 < start < stop:
            raise WebError(
                f"offset={start} is past the end of the page, which has {stop} characters. "
                "Use a smaller one.",
                "WEB_INVALID_ARGUMENTS",
            )
        if links and (start, stop) == (0, total) and total <= size:
            return Part(text=page.markdown, start=0, end=total)
        async with _within(self._limits.fetch_timeout):
            return await jobs.part(self._workers, page, start, stop, max(size, 1), links)

    async def find(
        self, page: WebPage, query: str, size: int = 4000, *, links: bool = True
    ) -> tuple[Passage, ...]:
        """The passages that best match `query`, in `size` characters with their headings."""
        return (await self.finder.in_page(page, query, size, links)).passages

    async def convert(
        self,
        content: bytes | str,
        *,
        content_type: str | None = None,
        name: str | None = None,
        url: str | None = None,
        full: bool = False,
        ocr_seconds: float | None = None,
    ) -> Document:
        """Convert content as `extract_any` does, under the same limits as a fetched page."""
        options = {"content_type": content_type, "name": name, "full": full}

        async def once(ocr: Ocr) -> Document:
            workers = self._workers
            return await jobs.convert(workers, content, url=url, with_text=True, ocr=ocr, **options)

        ocr = Ocr(languages=self._settings.ocr_languages)
        if ocr_seconds is None:
            return await once(ocr)
        ocr = attrs.evolve(ocr, until=time.time() + ocr_seconds)
        return await with_more_scans(await once(ocr), once, ocr, just_once=False)

    async def aclose(self) -> None:
        """Stop the worker processes and close the service."""
        try:
            await asyncio.gather(self._workers.aclose(), self._ranker.aclose())
        finally:
            await self.web.aclose()

    def _begin(self) -> None:
        """Make the workers, cache and flights, which belong to one process."""
        self._workers = Workers(self._limits)
        self._outsides = Outsides(self._limits, self._workers)
        self.finder = Finder(
            self._workers, self._ranker, self._outsides, self._limits.fetch_timeout
        )
        self._cache = PageCache(self._limits, self.web)
        self._flights = SingleFlight[Copy]()

    async def _read_file(
        self, url: str, content: bytes, *, full: bool = False, **options: Any
    ) -> WebPage:
        """The page of a file that the caller has opened. `options` are those of `_read`."""
        request = await asyncio.to_thread(ReadRequest.of_file, self._settings, url, content, full)
        page = await self._read(request, url, self._limits.fetch_timeout, **options)
        return attrs.evolve(page, title=page.title or file_name(url), age=0, is_stale=False)

    async def _visit(
        self,
        url: str,
        earlier: Edition | None,
        fence: Iterable[str],
        *,
        skims: bool,
        ocr_seconds: float,
    ) -> Visited:
        """Read a page for a crawler, past every cache and within the domains of `fence`."""
        request = ReadRequest.settle(
            self.web,
            self._settings,
            url,
            full=False,
            prefers_html=True,  # Only HTML has the menus, through which most pages are found.
            provider=None,
            allowed_domains=fence,
            blocked_domains=(),
        )
        seconds = self._limits.fetch_timeout
        ocr = Ocr(
            languages=self._settings.ocr_languages, until=time.time() + _SHARE_FOR_SCANS * seconds
        )
        ends_at = time.monotonic() + seconds
        attempts = Attempts(self.web, self._workers, request, 0, ends_at, ocr, will_draw=False)
        return await visit(attempts, earlier, _within(seconds), skims, ocr_seconds)

    async def _read(
        self,
        request: ReadRequest,
        url: str,
        seconds: float,
        *,
        fresh: bool = False,
        allow_stale: bool = False,
        image: bool = False,
        ocr_seconds: float | None = None,
    ) -> WebPage:
        is_thorough = ocr_seconds is not None
        ocr = Ocr(
            languages=self._settings.ocr_languages,
            page=None if is_thorough else page_number(split_fragment(url)[1]),
            until=time.time()
            + (_SHARE_FOR_SCANS * seconds if ocr_seconds is None else ocr_seconds),
        )
        # More text would move the offsets that `allow_stale` is meant to keep.
        reads_scans = is_thorough or ocr.page is not None or not allow_stale
        async with _within(seconds):
            copy = None if fresh else await self._cache.get(request, allow_stale)
            if copy and (copy.file or not needs_file(copy, image, reads_scans, ocr.page)):
                age, is_stale = copy.freshness.age + copy.seconds_held, copy.is_stale
            else:
                copy = await self._downloaded(request, fresh, seconds, ocr, image)
                age, is_stale, reads_scans = copy.freshness.age, False, is_thorough
        if reads_scans and has_unread(copy, ocr.page):
            again = partial(converted_again, self._workers, request, copy)
            copy = await with_more_scans(copy, again, ocr, just_once=not is_thorough)
            await self._cache.keep(request, copy)
        page = attrs.evolve(copy.page, requested_url=url, age=age, is_stale=is_stale)
        html = request.file or partial(self._download_again, request, page.provider)
        self._outsides.offer(page, html if copy.has_outside else "")
        if not image:
            return page
        async with _within(seconds):
            return await with_picture(self._workers, page, copy.file)

    async def _download_again(self, request: ReadRequest, provider: str | None) -> Download:
        seconds = _SHARE_FOR_HTML * time_left()
        providers = [provider] if provider else []
        return await request.download(self.web, providers, seconds, self._cache.seconds)

    async def _downloaded(
        self, request: ReadRequest, fresh: bool, seconds: float, ocr: Ocr, will_draw: bool
    ) -> Copy:
        ocr = attrs.evolve(ocr, until=min(ocr.until, time.time() + _SHARE_FOR_SCANS * seconds))

        async def download(max_age: float) -> Copy:
            ends_at = time.monotonic() + seconds
            attempts = Attempts(
                self.web, self._workers, request, max_age, ends_at, ocr, will_draw, self._outsides
            )
            copy = await attempts.best()
            await self._cache.keep(request, copy)
            return copy

        if fresh:  # A download that is already under way may have begun before the page changed.
            await self._cache.forget(request)
            return await download(max_age=0)
        flight = (request, seconds, ocr.page, will_draw)
        return await self._flights.share(flight, lambda: download(self._cache.seconds))


def _within(seconds: float) -> AbstractAsyncContextManager[None]:
    message = (
        f"Reading the page took over {seconds:g} s ([tools] fetch_timeout). Try again, or use "
        "another source."
    )
    return deadline(seconds, WebError(message, "WEB_FETCH_TIMEOUT"))


_readers: weakref.WeakSet[WebReader] = weakref.WeakSet()


def _after_fork() -> None:
    """Start each reader anew: a child has no threads, and must leave its parent's workers be."""
    for reader in _readers:
        reader._workers.disown()
        reader._begin()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
