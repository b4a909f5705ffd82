"""The search provider `site`."""

import asyncio
import os
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import quote

import attrs

from webseam.web import Settings, WebSearchRequest, WebSearchResult, WebSearchSource

from ._index.database import Index
from ._index.places import index_at
from ._index.reading import reading
from ._ranking.answer import Answer, answer
from ._ranking.by_meaning import Meaning
from ._ranking.search import Asked, Found, Hit, search
from ._ranking.store import Page
from ._settings import SiteSettings

if TYPE_CHECKING:
    from webseam.read._meaning import Ranker

USUAL_RESULTS = 10
MAX_RESULTS = 100
MAX_SITES_NAMED = 20
MAX_TITLE_CHARACTERS = 60

_SAFE_IN_FRAGMENT = "!$&*+,/:;=?@~"


@attrs.define
class _Models:
    """The ranker, which is made when it is first needed."""

    settings: Settings | None = None
    made: "Ranker | None" = None

    def ranker(self) -> "Ranker":
        from webseam.read._meaning import Ranker

        self.made = self.made or Ranker(self.settings or Settings.load(os.devnull))
        return self.made


@attrs.frozen(kw_only=True)
class SiteSearch(SiteSettings):
    """Searches the sites that `webseam index` has read. The fields are the settings of `[site]`."""

    id = "site"
    named_only = True
    search_filters = ("published_after", "published_before", "language")
    setup = "Run `webseam index URL` first, or set [site] path to an index."

    _models: _Models = attrs.field(init=False, factory=_Models, eq=False, repr=False)

    @property
    def note(self) -> str:
        return f"Searches the index {'in PostgreSQL' if self.url else self.file}."

    def available(self) -> bool:
        return bool(self.url) or self.file.is_file()

    def use_settings(self, settings: Settings) -> None:
        """Take `[semantic]` from these, and not from the environment alone."""
        self._models.settings = settings

    def sites(self) -> dict[str, str]:
        """The address of each indexed site, by its name."""
        with reading(self._index) as store:
            return {site.name: site.url for site in store.sites()}

    def open(self, url: str, names: Collection[str]) -> bytes | None:
        """The content of a file, if one of the sites with these names holds its address."""
        from ._files.opening import open_held

        with reading(self._index) as store:
            return open_held(url, lambda address: store.holds(address, names))

    async def search(self, request: WebSearchRequest) -> WebSearchResult:
        def is_wanted(page: Page) -> bool:
            return _fits(page, request) and request.permits(page.url)

        count = min(request.max_results or USUAL_RESULTS, MAX_RESULTS)
        asked = Asked(request.query, count, request.indexes, is_wanted)
        found = await answer(asked, self._search, self._models.ranker)
        notes = found.notes if found.hits else [_nothing_fits(found, request), *found.notes]
        return WebSearchResult(
            sources=tuple(map(_source, found.hits)), notice=" ".join(notes) or None
        )

    async def aclose(self) -> None:
        if self._models.made:
            await self._models.made.aclose()

    @property
    def _index(self) -> Index:
        return index_at(self.file, self.url)

    async def _search(self, asked: Asked, meaning: Meaning | None) -> Found:
        def run() -> Found:
            with reading(self._index) as store:
                return search(store, asked, meaning)

        return await asyncio.to_thread(run)


def _fits(page: Page, request: WebSearchRequest) -> bool:
    """A page that states no date or language passes, as it does with any provider."""
    day, language = (page.published_at or "")[:10], (page.language or "").lower()
    latest = day or (page.modified_at or "")[:10]  # No page was published after its last change.
    after = request.published_after
    if latest and after and latest < after.isoformat()[: len(latest)]:
        return False
    if day and request.published_before and day > request.published_before.isoformat():
        return False
    wanted = (request.language or "").lower()
    return not (language and wanted) or language.partition("-")[0] == wanted.partition("-")[0]


def _nothing_fits(found: Answer, request: WebSearchRequest) -> str:
    names = [
        f"{site.name} ({site.title[:MAX_TITLE_CHARACTERS]})" if site.title else site.name
        for site in found.sites
        if request.permits(site.url)
    ]
    if len(names) > MAX_SITES_NAMED:
        names[MAX_SITES_NAMED:] = [f"and {len(names) - MAX_SITES_NAMED:,} more"]
    held = f" It holds {', '.join(names)}." if names else ""
    return f"Nothing in the index fits.{held} Try other words, if the subject is there."


def _source(hit: Hit) -> WebSearchSource:
    name = hit.section.fragment
    fragment = name and f"#{quote(name, safe=_SAFE_IN_FRAGMENT)}"
    return WebSearchSource(
        url=hit.page.url + fragment,
        title=hit.page.title,
        snippet=hit.snippet,
        published_at=hit.page.published_at,
    )
