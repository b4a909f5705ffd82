"""What a page tells a crawler, besides its links."""

from collections import Counter
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from webseam.extract._document import Signs
from webseam.extract._dom.links import MAX_LINKS
from webseam.extract._dom.page import Page
from webseam.extract._metadata.tags import Metadata
from webseam.extract._patterns import lazy_pattern
from webseam.extract._urls import Resolver

_RESTRICTION = lazy_pattern(r"(?i)\b(noindex|nofollow|none)\b")


def read_signs(
    page: Page, references: list[str | None], resolver: Resolver, metadata: Metadata
) -> Signs:
    """`references` are those of all links."""

    def addresses(written: Iterable[str | None]) -> tuple[str, ...]:
        return tuple(filter(None, map(resolver.link_away, dict.fromkeys(written))))[:MAX_LINKS]

    marked = Counter(a.attrs.get("href") for a in page.by_relation["nofollow"] if a.tag == "a")
    uses = Counter(references) if marked else marked
    frames = [frame.attrs.get("src") for frame in page.by_tag["iframe"] + page.by_tag["frame"]]
    areas = [area.attrs.get("href") for area in page.by_tag["area"] if not _is(area, "nofollow")]
    sitemaps = [link.attrs.get("href") for link in page.by_tag["link"] if _is(link, "sitemap")]
    return Signs(
        robots=tuple(
            f"{name}: {content}"
            for name, contents in metadata.meta.items()
            for content in contents
            if _RESTRICTION.search(content)
        ),
        nofollow=addresses(each for each, count in marked.items() if count == uses[each]),
        embedded=addresses(frames + areas),
        sitemaps=addresses(sitemaps),
    )


def _is(element: LexborNode, relation: str) -> bool:
    return relation in (element.attrs.get("rel") or "").lower()
