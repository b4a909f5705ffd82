"""Finding the files in which a site lists its pages for machines, and missing them.

A listing that cannot be read may hide pages. But many hosts answer 403, or with a page, for a file
that they never had, so a guess that has failed in the same way since the first run hides nothing.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable

from webseam.web import Download, WebError

from .._scope import Scope
from . import outcomes
from .frontier import State
from .past import Past
from .polite import PoliteClient
from .report import CrawlReport
from .sitemaps import Listing, absolute, listing_in

MAX_LISTINGS = 200

_USUAL_NAMES = ("sitemap.xml", "llms.txt")
_OTHER_NAMES = ("sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml")
_FOUND = "found"


class Listings:
    def __init__(self, scope: Scope, client: PoliteClient, past: Past, report: CrawlReport) -> None:
        self.may_hide_pages = False
        self._scope = scope
        self._client = client
        self._past = past
        self._report = report
        self._named: set[str] = set()
        self._met: set[str] = set()
        self._has_sitemap = False
        folders = (scope.url, f"{scope.origin}/")
        self._usual = [folder + name for name in _USUAL_NAMES for folder in folders]
        self._unusual = [f"{folder.url}sitemap.xml" for folder in scope.ancestors()]
        self._unusual += [folder + name for name in _OTHER_NAMES for folder in folders]

    async def read(self, linked: Iterable[str]) -> AsyncGenerator[Listing, None]:
        """Each listing of pages, in turn. `linked` are the sitemaps that the start page names."""
        root = f"{self._scope.origin}/"
        if self._client.robots_were_withheld:  # And with them the sitemaps that they may name.
            self._miss_guess(f"{root}robots.txt", "withheld")
        else:
            self._past.memory.set_note(f"{root}robots.txt", _FOUND)
        named = list(absolute(root, [*self._client.robots.sitemaps, *linked][:MAX_LISTINGS]))
        self._named.update(named)
        async for listing in self._read_all([*self._usual, *named]):
            yield listing
        # One that was found before is still read, lest a new one that lists less take its place.
        unusual = [url for url in self._unusual if not self._has_sitemap or self._was_found(url)]
        async for listing in self._read_all(unusual):
            yield listing

    async def _read_all(self, urls: Iterable[str]) -> AsyncGenerator[Listing, None]:
        waiting = deque(urls)
        while waiting and len(self._met) < MAX_LISTINGS:
            if (url := waiting.popleft()) in self._met:
                continue
            self._met.add(url)
            listing = await self._listing_at(url)
            if listing and listing.kind == "sitemapindex":
                self._named.update(listing.addresses[:MAX_LISTINGS])
                waiting += listing.addresses[:MAX_LISTINGS]
            elif listing:
                yield listing

    async def _listing_at(self, url: str) -> Listing | None:
        if url.startswith(f"{self._scope.origin}/") and not self._client.robots.allows(url):
            return None
        try:
            reply = await self._client.download(url)
        except WebError as error:
            if error.code != "WEB_BLOCKED_URL":  # The user's own rules keep it out of every run.
                self._miss(url, error, is_known=url in self._named)
            return None
        listing = await asyncio.to_thread(listing_in, reply)
        if listing is None or reply.truncated:
            self._miss(url, reply, is_known=url in self._named or listing is not None)
        if listing:
            self._has_sitemap |= not url.endswith("/llms.txt")
            self._past.memory.set_note(url, _FOUND)
        return listing

    def _miss(self, url: str, reply: Download | WebError, *, is_known: bool) -> None:
        """Take note of a listing that could not be read. One that is not known may not exist."""
        is_success = isinstance(reply, Download) and reply.status_code < 300
        failure = outcomes.NO_LISTING if is_success else outcomes.failure(reply)
        is_gone = failure.state is State.GONE
        if is_known:
            self.may_hide_pages |= not is_gone
            self._report.count(url, failure.reason, is_failure=True)
        elif not is_gone and (url in self._usual or self._was_found(url)):
            if not is_success and self._past.memory.note(url) != failure.reason:
                self._report.count(url, failure.reason, is_failure=True)
            self._miss_guess(url, failure.reason)

    def _miss_guess(self, url: str, answer: str) -> None:
        if not self._past.urls:
            self._past.memory.set_note(url, answer)
        self.may_hide_pages |= self._past.memory.note(url) != answer

    def _was_found(self, url: str) -> bool:
        return self._past.memory.note(url) == _FOUND
