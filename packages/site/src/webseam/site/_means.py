"""What all the runs of one crawler work with."""

from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Self

import attrs

from webseam.read import WebReader
from webseam.web import Settings, WebError
from webseam.web._settings.digest import digest_of

from ._crawling.crawl import Crawl
from ._crawling.crew import Crew
from ._crawling.frontier import Frontier
from ._crawling.past import Past
from ._crawling.polite import PoliteClient
from ._crawling.report import CrawlReport
from ._index.database import Index
from ._index.places import index_at
from ._scope import Scope
from ._settings import Identity, SiteSettings

_EXTRACTOR = version("webseam-extract")


@attrs.frozen
class Means:
    reader: WebReader
    settings: SiteSettings = attrs.Factory(SiteSettings)
    identity: Identity = attrs.Factory(Identity)
    settings_file: Path | None = None

    @classmethod
    def of(cls, reader: WebReader, settings: Settings | None) -> Self:
        if not settings:
            return cls(reader)
        site = settings.table("site", SiteSettings)
        return cls(reader, site, settings.table("local", Identity, partial=True), settings.path)

    @property
    def index(self) -> Index:
        return index_at(self.settings.file, self.settings.url)

    @property
    def own_files(self) -> list[Path]:
        return [file.resolve() for file in (self.settings.file, self.settings_file) if file]

    @cached_property
    def reader_name(self) -> str:
        """A name that changes with all that could make another page of the same download."""
        choices = [self.settings.heed_robots_tags, self.identity.user_agent, self.reader._settings]
        return digest_of([_EXTRACTOR, *map(repr, choices)])[:16]

    def limits(self, max_pages: int | None) -> SiteSettings:
        if max_pages is None:
            return self.settings
        if max_pages < 1:
            raise WebError("max_pages must be at least 1.", "WEB_INVALID_ARGUMENTS")
        return attrs.evolve(self.settings, max_pages=max_pages)

    def crawl(
        self,
        scope: Scope,
        frontier: Frontier,
        past: Past,
        crew: Crew,
        max_pages: int | None,
        report: CrawlReport | None,
        skims: bool = False,
    ) -> Crawl:
        limits = self.limits(max_pages)
        client = PoliteClient(self.reader, self.identity.user_agent, limits, past, crew, skims)
        return Crawl(scope, client, frontier, past, crew, limits, report or CrawlReport())
