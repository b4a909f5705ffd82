"""`SiteIndex`: the sites that an index holds."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import attrs

from webseam.web import Settings, WebError

from .._addresses import stem
from .._crawling.report import Changes
from .._files.opening import folder_address, is_file_address
from .._scope import Scope
from .._settings import SiteSettings, check_path
from .._setup import Setup
from .database import Index
from .places import index_at
from .writing import writing


@attrs.frozen(kw_only=True)
class IndexedSite:
    """A site in the index.

    `indexed_at` is when a run was last taken, in ISO 8601. `is_unfinished` tells of a later run.
    `setup` has its `start`, `include`, `exclude`, `max_pages` and `allow_private`.
    """

    url: str
    pages: int
    indexed_at: str | None
    is_unfinished: bool
    name: str = ""
    setup: Setup = attrs.Factory(lambda site: Setup(start=site.url), takes_self=True)


@attrs.frozen
class SiteIndex:
    """The index in the file at `path`, or else in the PostgreSQL database at `url`.

    `Crawler.index` writes it, and `SiteSearch` searches it. As a string it says where it is.
    """

    path: Path = attrs.field(
        factory=lambda: SiteSettings().file, converter=Path, validator=check_path
    )
    url: str | None = attrs.field(default=None, kw_only=True, repr=False)

    def __str__(self) -> str:
        return str(self._place)

    @property
    def _place(self) -> Index:
        return index_at(self.path, self.url)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """The index that the user's settings name; see `Settings.load`."""
        table = Settings.load(config, **overrides).table("site", SiteSettings)
        return cls(table.file, url=table.url)

    def sites(self) -> list[IndexedSite]:
        with self._place.opened() as database:
            rows = database.execute(
                "SELECT url, (SELECT count(*) FROM pages WHERE site = sites.id), indexed_at, "
                "started_at, name, setup FROM sites ORDER BY url"
            ).fetchall()
        return [
            IndexedSite(
                url=url,
                pages=pages,
                indexed_at=_iso(ended),
                is_unfinished=bool(started),
                name=name,
                setup=Setup.from_json(setup, url),
            )
            for url, pages, ended, started, name, setup in rows
        ]

    def find(self, source: str | os.PathLike[str]) -> IndexedSite | None:
        """The site that has this name, or was indexed from this URL or folder."""
        sites = self.sites()
        found = [each for each in sites if each.name.casefold() == str(source).casefold()]
        if not found:
            start = start_of(source)
            found = [each for each in sites if each.url == site_at(start)]
            found += (each for each in sites if stem(each.setup.start) == stem(start))
        return found[0] if found else None

    def remove(self, url: str | os.PathLike[str], *, changes: Changes | None = None) -> int:
        """Drop the site that `find` gives, and say how many pages it had. `changes` gets those."""
        if not (site := self.find(url)):
            raise WebError(
                f"The index has no site {url}. `webseam index --list` shows those that it has.",
                "WEB_INVALID_ARGUMENTS",
            )
        with writing(self._place, site.url) as writer:
            if changes:
                changes.removed += writer.urls()
            return writer.drop()


def start_of(source: str | os.PathLike[str]) -> str:
    """The address of a URL's page, or of a folder."""
    is_url = isinstance(source, str) and "://" in source and not is_file_address(source)
    return Scope.of(str(source)).start if is_url or source == "" else folder_address(source)


def site_at(start: str) -> str:
    return start if is_file_address(start) else Scope.of(start).url


def _iso(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None
