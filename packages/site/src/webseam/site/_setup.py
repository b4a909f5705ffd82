"""How a site of the index was set up, and the name by which it is known."""

import json
import re
from collections.abc import Iterable
from itertools import chain, count
from typing import Self
from urllib.parse import unquote, urlsplit

import attrs

from webseam.web import WebError

from ._patterns import Patterns

MAX_NAME_LENGTH = 64

_NOT_IN_NAMES = re.compile(r"[^\w.-]+")


@attrs.frozen(kw_only=True)
class Setup:
    """All that a later run needs in order to do as the last one did."""

    start: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_pages: int | None = None
    allow_private: bool = False

    @property
    def patterns(self) -> Patterns:
        return Patterns(self.include, self.exclude)

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self))

    @classmethod
    def from_json(cls, text: str | None, site: str) -> Self:
        """The setup of `site`. The first release stored none, and started at the site's folder."""
        fields = json.loads(text) if text else {"start": site}
        return cls(
            **fields | {name: tuple(fields.get(name, ())) for name in ("include", "exclude")}
        )


def checked_name(name: str) -> str:
    if not 0 < len(name) <= MAX_NAME_LENGTH or _NOT_IN_NAMES.search(name):
        raise WebError(
            f"A site's name has up to {MAX_NAME_LENGTH} letters, digits, dots, hyphens and "
            f"underscores, and {name[:100]!r} does not. Choose another.",
            "WEB_INVALID_ARGUMENTS",
        )
    return name


def usual_name(site: str, taken: Iterable[str]) -> str:
    """A free name for a site that was given none: its host and path, or its folder's own name."""
    parts = urlsplit(site)
    path = unquote(parts.path).rstrip("/")
    words = parts.netloc.removeprefix("www.") + path
    if parts.scheme == "file":
        words = path.rpartition("/")[2]
    name = _NOT_IN_NAMES.sub("-", words)[: MAX_NAME_LENGTH - 4].strip("-") or "site"
    folded = {each.casefold() for each in taken}
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(each for each in names if each.casefold() not in folded)
