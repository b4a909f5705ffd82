"""The search provider `site`."""

import asyncio
from urllib.parse import quote

import attrs

from webseam.web import (
    WebSearchRequest,
    WebSearchResult,
    WebSearchSource,
)

from ._index.database import opened
from ._index.ranking import Hit, Page, Search
from ._settings import SiteSettings

USUAL_RESULTS = 10
MAX_RESULTS = 100

_SAFE_IN_FRAGMENT = "!$&*+,/:;=?@~"


@attrs.frozen(kw_only=True)
class SiteSearch(SiteSettings):
    """Searches the sites that `webseam index` has read. The fields are the settings of `[site]`."""

    id = "site"
    named_only = True
    search_filters = ("published_after", "published_before", "language")
    setup = "Run `webseam index URL` first, or set [site] path to an index."

    @property
    def note(self) -> str:
        return f"Searches the index {self.file}."

    def available(self) -> bool:
        return self.file.is_file()

    def sites(self) -> dict[str, str]:
        """The address of each indexed site, by its name."""
        with opened(self.file) as database:
            return dict(database.execute("SELECT name, url FROM sites ORDER BY name"))

    async def search(self, request: WebSearchRequest) -> WebSearchResult:
        return await asyncio.to_thread(self._search, request)

    def _search(self, request: WebSearchRequest) -> WebSearchResult:
        count = min(request.max_results or USUAL_RESULTS, MAX_RESULTS)

        def is_wanted(page: Page) -> bool:
            is_named = not request.indexes or page.site in request.indexes
            return is_named and _fits(page, request) and request.permits(page.url)

        with opened(self.file) as database:
            hits = Search(database, request.query, is_wanted).best(count)
        return WebSearchResult(sources=tuple(map(_source, hits)))


def _fits(page: Page, request: WebSearchRequest) -> bool:
    """A page that states no date or language passes, as it does with any provider."""
    day, language = (page.published_at or "")[:10], (page.language or "").lower()
    if day and request.published_after and day < request.published_after.isoformat()[: len(day)]:
        return False
    if day and request.published_before and day > request.published_before.isoformat():
        return False
    wanted = (request.language or "").lower()
    return not (language and wanted) or language.partition("-")[0] == wanted.partition("-")[0]


def _source(hit: Hit) -> WebSearchSource:
    fragment = hit.fragment and f"#{quote(hit.fragment, safe=_SAFE_IN_FRAGMENT)}"
    return WebSearchSource(
        url=hit.page.url + fragment,
        title=hit.page.title,
        snippet=hit.snippet,
        published_at=hit.page.published_at,
    )
