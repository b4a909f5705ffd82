"""`SiteIndex`: the sites that an index holds."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import attrs

from webseam.web import Settings, WebError

from .._scope import Scope
from .._settings import SiteSettings
from .database import opened
from .writing import writing


@attrs.frozen(kw_only=True)
class IndexedSite:
    """A site in the index.

    `indexed_at` is when a run was last taken, in ISO 8601. `is_unfinished` tells of a later run.
    """

    url: str
    pages: int
    indexed_at: str | None
    is_unfinished: bool


@attrs.frozen
class SiteIndex:
    """The index in the file at `path`. `Crawler.index` writes it, and `SiteSearch` searches it."""

    path: Path = attrs.field(converter=Path)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """The index that the user's settings name; see `Settings.load`."""
        return cls(Settings.load(config, **overrides).table("site", SiteSettings).file)

    def sites(self) -> list[IndexedSite]:
        with opened(self.path) as database:
            rows = database.execute(
                "SELECT url, (SELECT count(*) FROM pages WHERE site = sites.id), indexed_at, "
                "started_at FROM sites ORDER BY url"
            ).fetchall()
        return [
            IndexedSite(url=url, pages=pages, indexed_at=_iso(ended), is_unfinished=bool(started))
            for url, pages, ended, started in rows
        ]

    def remove(self, url: str) -> int:
        """Drop the site that was indexed from `url`, and say how many pages it had."""
        site = Scope.of(url).url
        if all(each.url != site for each in self.sites()):
            raise WebError(
                f"The index has no site {site}. `webseam index --list` shows those that it has.",
                "WEB_INVALID_ARGUMENTS",
            )
        with writing(self.path, site) as writer:
            return writer.drop()


def _iso(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None
