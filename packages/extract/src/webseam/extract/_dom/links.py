"""List the addresses that a page links to."""

from webseam.extract._dom.page import Page
from webseam.extract._urls import Resolver

MAX_LINKS = 50_000

_WEB = ("https://", "http://")


def link_references(page: Page) -> list[str | None]:
    """What each link, or else each frame, has as its address."""
    references = [link.attrs.get("href") for link in page.by_tag["a"]]
    return references or [frame.attributes.get("src") for frame in page.by_tag["frame"]]


def find_links(references: list[str | None], resolver: Resolver) -> tuple[str, ...]:
    """Each distinct http(s) address of another page, in order."""
    addresses = dict.fromkeys(map(resolver.link_away, dict.fromkeys(references)))
    pages = [address for address in addresses if address and address.startswith(_WEB)]
    return tuple(pages[:MAX_LINKS])
