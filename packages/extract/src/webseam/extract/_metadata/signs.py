"""What a page tells a crawler, besides its links."""

from collections import Counter
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._document import Signs
from webseam.extract._dom.links import MAX_LINKS
from webseam.extract._metadata.tags import Metadata
from webseam.extract._patterns import lazy_pattern
from webseam.extract._urls import Resolver

_RESTRICTION = lazy_pattern(r"(?i)\b(noindex|nofollow|none)\b")


def read_signs(
    tree: LexborHTMLParser, references: list[str | None], resolver: Resolver, metadata: Metadata
) -> Signs:
    """`references` are those of all links. Call it before the walk, which prunes the tree."""

    def addresses(written: Iterable[str | None]) -> tuple[str, ...]:
        return tuple(filter(None, map(resolver.link_away, dict.fromkeys(written))))[:MAX_LINKS]

    marked = Counter(link.attrs.get("href") for link in tree.css("a[rel*=nofollow i]"))
    uses = Counter(references) if marked else marked
    frames = [frame.attrs.get("src") for frame in tree.tags("iframe") + tree.tags("frame")]
    areas = [area.attrs.get("href") for area in tree.tags("area") if not _is(area, "nofollow")]
    sitemaps = [link.attrs.get("href") for link in tree.tags("link") if _is(link, "sitemap")]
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
