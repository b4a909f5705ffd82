"""What a crawl needs to know of one reply. It is small enough to remember until the next run."""

import hashlib
import re
from collections.abc import Iterable
from typing import Self

import attrs

from webseam.read import WebPage
from webseam.read._visiting import Edition

_DIRECTIVES_WITH_VALUES = ("max-", "unavailable_after")
_PLACE = re.compile(r"#(?![/!]).*")  # Any other fragment is a script's route.


@attrs.frozen(kw_only=True)
class Reply:
    """`page` is None if the reply is the one that an earlier run had, and was not converted."""

    url: str
    page: WebPage | None = None
    digest: str = ""
    """Of its text."""
    links: tuple[str, ...] = ()
    nofollow: tuple[str, ...] = ()
    """Its other links, which the site asks crawlers to leave."""
    sitemaps: tuple[str, ...] = ()
    canonical_url: str | None = None
    is_noindex: bool = False
    is_empty: bool = False
    truncated: bool = False
    edition: Edition | None = None
    stored_as: str | None = None
    """The digest of the page on the shelf of that earlier run."""

    @classmethod
    def of(cls, page: WebPage, edition: Edition | None, agent: str | None) -> Self:
        """`agent` is our name in robots tags, or None to heed none."""
        said = _directives(page.signs.robots, agent) if agent else set()
        marked = set(page.signs.nofollow) if agent else set()
        links = [*page.links, *page.signs.embedded]
        if said & {"nofollow", "none"}:
            marked.update(links)
        return cls(
            url=page.url,
            page=page,
            digest=hashlib.sha256(page.markdown.encode(errors="replace")).hexdigest()[:32],
            links=_pages(link for link in links if link not in marked),
            nofollow=_pages(link for link in links if link in marked),
            sitemaps=page.signs.sitemaps,
            canonical_url=page.canonical_url,
            is_noindex=bool(said & {"noindex", "none"}),
            is_empty=not links and not page.markdown.strip(),
            truncated=page.truncated,
            edition=edition,
        )

    @property
    def status_code(self) -> int:
        return self.page.status_code if self.page else 200

    @property
    def retry_after(self) -> float | None:
        return self.page.retry_after if self.page else None

    @property
    def problem(self) -> str | None:
        return self.page.problem if self.page else None

    @property
    def provider(self) -> str | None:
        return self.page.provider if self.page else None

    def at(self, address: str) -> Self:
        page = self.page and attrs.evolve(self.page, url=address, images=())
        return attrs.evolve(self, url=address, page=page)


def _pages(links: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_PLACE.sub("", link) for link in links))


def _directives(lines: Iterable[str], agent: str) -> set[str]:
    """What binds us of lines such as `noindex` or `otherbot: noindex, nofollow`."""
    found = set()
    for line in lines:
        addressee = "robots"
        for part in line.lower().split(","):
            name, colon, rest = (each.strip() for each in part.partition(":"))
            if colon and not name.startswith(_DIRECTIVES_WITH_VALUES):
                addressee, part = name, rest
            if addressee in ("robots", "x-robots-tag", agent) and ":" not in part:
                found.update(re.findall(r"[\w-]+", part))
    return found
