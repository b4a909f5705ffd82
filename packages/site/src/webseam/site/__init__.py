"""Map, crawl and index a site, and search the index with the provider `site`."""

from webseam.web import hookimpl

from ._crawler import Crawler
from ._crawling.report import CrawlReport
from ._folder import save_page
from ._index.catalogue import IndexedSite, SiteIndex
from ._provider import SiteSearch

__all__ = ["CrawlReport", "Crawler", "IndexedSite", "SiteIndex", "SiteSearch", "save_page"]


@hookimpl
def webseam_search_providers() -> list[type[SiteSearch]]:
    return [SiteSearch]
