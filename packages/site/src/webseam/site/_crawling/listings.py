"""The addresses that a site lists for machines, in sitemaps and `llms.txt`.

They are picked out by patterns in linear time. An XML parser would add nothing but a way to be
attacked, and would stop at the first bare ampersand.
"""

import asyncio
import re
import zlib
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from xml.sax.saxutils import unescape

from ada_url import join_url

from webseam.web import WebError

from .._scope import Scope
from .polite import PoliteClient, content_of

MAX_LISTINGS = 200
# The limits of the sitemap protocol.
MAX_BYTES = 52_428_800
MAX_ENTRIES = 50_000

_USUAL_NAMES = ("sitemap.xml", "llms.txt")
_GZIP = b"\x1f\x8b"
_ROOT = re.compile(rb"<(?:\w{1,20}:)?(urlset|sitemapindex|html)\b", re.IGNORECASE)
_LOCATION = re.compile(rb"<(?!image:|video:)(?:\w{1,20}:)?loc>\s*+(?:<!\[CDATA\[)?([^<>]{1,2000})")
_LINK_OR_LINE = re.compile(rb"\]\(<?([^\s()<>]{1,2000})|^(https?://\S{1,2000})", re.MULTILINE)
_ENTITIES = {"&apos;": "'", "&quot;": '"', "&#38;": "&"}


async def listed_addresses(client: PoliteClient, scope: Scope) -> AsyncGenerator[list[str], None]:
    """Those of each listing in turn. A listing that cannot be read lists nothing."""
    usual = (folder + name for name in _USUAL_NAMES for folder in (scope.url, f"{scope.origin}/"))
    named = client.robots.sitemaps[:MAX_LISTINGS]
    seen = dict.fromkeys([*usual, *_absolute(f"{scope.origin}/", named)])
    waiting = deque(seen)
    while waiting:
        url = waiting.popleft()
        if url.startswith(f"{scope.origin}/") and not client.robots.allows(url):
            continue
        try:
            reply = await client.download(url)
        except WebError:
            continue
        is_index, addresses = await asyncio.to_thread(_entries, content_of(reply), reply.url)
        if not is_index:
            yield addresses
            continue
        for address in addresses:
            if address not in seen and len(seen) < MAX_LISTINGS:
                seen[address] = None
                waiting.append(address)


def _entries(data: bytes, base: str) -> tuple[bool, list[str]]:
    """Whether this lists further sitemaps, and its addresses."""
    if data.startswith(_GZIP):
        try:
            data = zlib.decompressobj(zlib.MAX_WBITS + 16).decompress(data, MAX_BYTES)
        except zlib.error:
            return False, []
    root = _ROOT.search(data, 0, 5_000)
    kind = root[1].lower() if root else b"text"
    if kind == b"html":  # Some servers answer every address with a page.
        return False, []
    found = islice((_LOCATION if root else _LINK_OR_LINE).finditer(data), MAX_ENTRIES)
    written = (each[each.lastindex or 0].decode(errors="replace").strip() for each in found)
    references = [unescape(each.removesuffix("]]"), _ENTITIES) for each in written]
    return kind == b"sitemapindex", list(_absolute(base, references))


def _absolute(base: str, references: Iterable[str]) -> Iterator[str]:
    for reference in references:
        with suppress(ValueError):
            yield join_url(base, reference)
