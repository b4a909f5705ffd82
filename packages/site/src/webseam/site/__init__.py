"""Map, crawl and index a site, and search the index with the provider `site`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webseam.web import hookimpl

from ._crawling.report import Changes, CrawlReport
from ._provider import SiteSearch

if TYPE_CHECKING:
    from ._chunks import Chunk, chunks_of
    from ._crawler import Crawler
    from ._index.catalogue import IndexedSite, SiteIndex
    from ._keeping.folder import save_page

__all__ = [
    "Changes",
    "Chunk",
    "CrawlReport",
    "Crawler",
    "IndexedSite",
    "SiteIndex",
    "SiteSearch",
    "chunks_of",
    "save_page",
]

# These bring in the reader, which a search has no use for.
_IMPORTED_ON_USE = {
    "Chunk": "._chunks",
    "Crawler": "._crawler",
    "IndexedSite": "._index.catalogue",
    "SiteIndex": "._index.catalogue",
    "chunks_of": "._chunks",
    "save_page": "._keeping.folder",
}


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_ON_USE[name], __name__), name)


@hookimpl
def webseam_search_providers() -> list[type[SiteSearch]]:
    return [SiteSearch]
