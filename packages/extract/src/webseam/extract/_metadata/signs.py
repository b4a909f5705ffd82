"""What a page tells a crawler, besides its links."""

from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from webseam.extract._document import Signs
from webseam.extract._dom.links import MAX_LINKS
from webseam.extract._metadata.tags import Metadata
from webseam.extract._patterns import lazy_pattern
from webseam.extract._urls import Resolver

_RESTRICTION = lazy_pattern(r"(?i)\b(noindex|nofollow|none)\b")
_NOFOLLOW = "[rel*=nofollow i]"


def read_signs(tree: LexborHTMLParser, resolver: Resolver, metadata: Metadata) -> Signs:
    """Call it before the walk, which removes parts of the tree."""

    def references(selector: str, attribute: str) -> dict[str | None, None]:
        return dict.fromkeys(element.attrs.get(attribute) for element in tree.css(selector))

    def addresses(written: Iterable[str | None]) -> tuple[str, ...]:
        return tuple(filter(None, map(resolver.link_away, written)))[:MAX_LINKS]

    marked = references(f"a{_NOFOLLOW}", "href")
    plain = references(f"a:not({_NOFOLLOW})", "href") if marked else {}
    frames = references("iframe, frame", "src") | references(f"area:not({_NOFOLLOW})", "href")
    return Signs(
        robots=tuple(
            f"{name}: {content}"
            for name, contents in metadata.meta.items()
            for content in contents
            if _RESTRICTION.search(content)
        ),
        nofollow=addresses(each for each in marked if each not in plain),
        embedded=addresses(frames),
        sitemaps=addresses(references("link[rel~=sitemap i]", "href")),
    )
