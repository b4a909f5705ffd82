"""List the addresses that a page links to."""

from selectolax.lexbor import LexborHTMLParser

from webseam.extract._urls import Resolver

MAX_LINKS = 50_000


def find_links(tree: LexborHTMLParser, resolver: Resolver) -> tuple[str, ...]:
    """Each distinct http(s) address of another page, in order. Call it before the walk."""
    references = [link.attrs.get("href") for link in tree.tags("a")]
    if not references:
        references = [frame.attributes.get("src") for frame in tree.tags("frame")]
    addresses = dict.fromkeys(map(resolver.link_away, references))
    return tuple([a for a in addresses if a and a.startswith(("https://", "http://"))][:MAX_LINKS])
