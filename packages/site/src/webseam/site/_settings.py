"""The table `[site]`."""

import os
from pathlib import Path
from typing import Any

import attrs
from attrs.validators import ge, gt, le

from webseam.web import WebError
from webseam.web._settings.folders import user_folder

# How long the pages of one scan may take to be recognised.
OCR_SECONDS = 1_800


def check_path(_owner: object, _field: object, path: Any) -> None:
    """A database's URL would become a file's name, and be shown with its password."""
    if str(path).startswith(("postgresql:", "postgres:")):
        raise WebError(
            "The index's path is a PostgreSQL URL. Give that as [site] url, or url= in Python.",
            "WEB_INVALID_SETTINGS",
        )


@attrs.frozen(kw_only=True)
class SiteSettings:
    path: str | None = attrs.field(default=None, validator=check_path)
    url: str | None = attrs.field(default=None, repr=False)  # It may hold a password.
    max_pages: int = attrs.field(default=10_000, validator=ge(1))
    max_depth: int = attrs.field(default=100, validator=ge(0))
    max_seconds: float = attrs.field(default=3_600, validator=gt(0))
    concurrency: int = attrs.field(default=4, validator=[ge(1), le(16)])
    heed_robots_tags: bool = True

    @property
    def out_of_time(self) -> str:
        return f"it took {self.max_seconds:g} s ([site] max_seconds)"

    @property
    def out_of_pages(self) -> str:
        return f"it reached {self.max_pages:,} pages (--max-pages, [site] max_pages)"

    @property
    def file(self) -> Path:
        """Where the index is, unless there is a `url`."""
        path = self.path or user_folder("data") / "sites.db"
        # This function of os.path never raises, unlike that of Path.
        return Path(os.path.expanduser(path))  # noqa: PTH111


@attrs.frozen(kw_only=True)
class Identity:
    """The key of `[local]` by which robots.txt knows the crawler."""

    user_agent: str = "webseam"
