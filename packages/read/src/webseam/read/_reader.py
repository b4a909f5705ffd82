"""`WebReader`: from a URL to a whole page, with each download and conversion done once."""

import asyncio
import os
import weakref
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any, Self

import attrs

from webseam.extract import Document
from webseam.web import Settings, WebError, WebService
from webseam.web._runtime.deadline import abortable

from ._attempts import Attempts
from ._cache import Fetched, PageCache
from ._many import as_completed
from ._page import Part, Passage, ReadFailure, WebPage
from ._request import ReadRequest, domain_entries
from ._settings import ReadLimits, ReadSettings
from ._single_flight import SingleFlight
from ._workers import jobs
from ._workers.pool import Workers

_MAX_QUERY_CHARS = 1000
_MIN_SIZE = 100
# Of one site in `read_many`: more than there are workers, and fewer than it may have connections.
_MIN_PER_SITE, _MAX_PER_SITE = 8, 24


class WebReader:
    """Reads pages through a `WebService`, which is closed with it.

    Any thread, event loop or forked child may use it. Without `settings` the defaults hold.
    """

    def __init__(self, web: WebService, settings: Settings | None = None) -> None:
        self.web = web
        self._render = (settings.table("read", ReadSettings) if settings else ReadSettings()).render
        self._limits = (
            settings.table("tools", ReadLimits, partial=True) if settings else ReadLimits()
        )
        self._begin()
        _readers.add(self)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """Use the installed plugins and the user's settings; see `Settings.load`."""
        return cls.from_settings(Settings.load(config, **overrides))

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use the installed plugins and settings that are already loaded."""
        return cls(WebService.from_settings(settings), settings)

    async def read(
        self,
        url: str,
        *,
        full: bool = False,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
        timeout: float | None = None,
        abort: asyncio.Event | None = None,
    ) -> WebPage:
        """The page's main content, or with `full` all of it. Raises `WebError`.

        The keywords are as in `WebService.fetch`, and `timeout` covers the conversion too.
        """
        seconds = self._limits.fetch_timeout if timeout is None else timeout
        request = ReadRequest.of(
            self.web, self._render, url, provider, allowed_domains, blocked_domains
        )
        async with abortable(abort), _within(seconds):
            page = await self._page(request, full, seconds)
        return attrs.evolve(page, requested_url=url)

    def read_many(
        self, urls: Iterable[str] | AsyncIterable[str], **options: Any
    ) -> AsyncGenerator[WebPage | ReadFailure, None]:
        """One outcome for each URL, as it is ready. `options` are those of `read`.

        `urls` may be endless: they are taken as they are needed, and shared fairly between sites.
        """
        if isinstance(urls, str):
            raise WebError("read_many takes a list of URLs. Use read.", "WEB_INVALID_ARGUMENTS")
        # A list that is given as an iterator would bind only the first URL.
        for name in {"allowed_domains", "blocked_domains"} & options.keys():
            options[name] = domain_entries(options[name])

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
        """At most `size` characters from `start`, cut where it reads well, and not past `stop`.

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
        if len(query) > _MAX_QUERY_CHARS:
            raise WebError(
                f"find is over {_MAX_QUERY_CHARS:,} characters. Give a few words.",
                "WEB_INVALID_ARGUMENTS",
            )
        async with _within(self._limits.fetch_timeout):
            return await jobs.passages(self._workers, page, query, max(size, _MIN_SIZE), links)

    async def convert(
        self,
        content: bytes | str,
        *,
        content_type: str | None = None,
        name: str | None = None,
        url: str | None = None,
        full: bool = False,
    ) -> Document:
        """`webseam.extract.extract_any`, under the same limits as a fetched page."""
        options = {"content_type": content_type, "name": name, "full": full}
        return await jobs.convert(self._workers, content, url=url, with_text=True, **options)

    async def aclose(self) -> None:
        """Stop the worker processes and close the service."""
        try:
            await self._workers.aclose()
        finally:
            await self.web.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _begin(self) -> None:
        """Make all that belongs to one process."""
        self._workers = Workers(self._limits)
        self._cache = PageCache(self._limits, self.web.store)
        self._fetches = SingleFlight[Fetched]()
        self._conversions = SingleFlight[WebPage]()

    async def _page(self, request: ReadRequest, full: bool, seconds: float) -> WebPage:
        if page := await self._cache.page(request, full):
            return page
        fetched = self._cache.fetched(request) or await self._fetches.share(
            (request, seconds), lambda: self._fetch(request, full, seconds)
        )
        return fetched.pages.get(full) or await self._conversions.share(
            (fetched, full), lambda: self._convert_again(request, fetched, full)
        )

    async def _fetch(self, request: ReadRequest, full: bool, seconds: float) -> Fetched:
        fetched = await Attempts(self.web, self._workers, request, full, seconds).best()
        await self._cache.keep(request, fetched, full)
        return fetched

    async def _convert_again(self, request: ReadRequest, fetched: Fetched, full: bool) -> WebPage:
        page = await jobs.convert_download(self._workers, fetched.download, full)
        await self._cache.keep(
            request, attrs.evolve(fetched, pages=fetched.pages | {full: page}), full
        )
        return page


@asynccontextmanager
async def _within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise WebError(
            f"Reading the page took over {seconds:g} s ([tools] fetch_timeout). Try again, or use "
            "another source.",
            "WEB_FETCH_TIMEOUT",
        ) from None


_readers: weakref.WeakSet[WebReader] = weakref.WeakSet()


def _after_fork() -> None:
    """A child has none of its parent's threads, and must not talk to its workers."""
    for reader in _readers:
        reader._workers.disown()
        reader._begin()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
