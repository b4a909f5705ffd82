"""What the reader needs to know of a URL. Whether it may be fetched is for the service to say."""

import re
from urllib.parse import unquote

_AUTHORITY = re.compile(r"//([^/?#\\]*)")


def site_of(url: str) -> str:
    """The host and port, by which work is shared out fairly."""
    authority = _AUTHORITY.search(url)
    return authority[1].lower() if authority else ""


def page_number(fragment: str | None) -> int | None:
    """The PDF page that a fragment names, as `page=3&zoom=50` does."""
    named = re.search(r"(?:^|&)page(?:=|%3[Dd])(\d{1,9})(?!\d)", fragment or "")
    return int(named[1]) if named else None


def file_name(url: str) -> str:
    return unquote(url.partition("#")[0].rpartition("/")[2])


def split_fragment(url: str) -> tuple[str, str]:
    """The address to download, and the name of a place in it.

    A fragment that begins with `/` or `!` is the route of a scripted page, and so part of its
    address. What follows `:~:` tells a browser what to highlight, and names nothing.
    """
    address, _, fragment = url.strip().partition("#")
    fragment = fragment.partition(":~:")[0]
    if not fragment.startswith(("/", "!")):
        return address, fragment
    route, _, place = fragment.partition("#")
    return f"{address}#{route}", place
