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
from typing import NamedTuple
from xml.sax.saxutils import unescape

from ada_url import join_url

from webseam.web import Download, WebError

from .judge import Judge
from .polite import PoliteClient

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


class _Listing(NamedTuple):
    addresses: list[str]
    is_index: bool
    """Whether they are those of further sitemaps."""


async def listed_addresses(client: PoliteClient, judge: Judge) -> AsyncGenerator[list[str], None]:
    """The addresses in each listing, in turn. The judge hears of those that cannot be read."""
    scope = judge.scope
    usual = [folder + name for name in _USUAL_NAMES for folder in (scope.url, f"{scope.origin}/")]
    named = _absolute(f"{scope.origin}/", client.robots.sitemaps[:MAX_LISTINGS])
    is_named = dict.fromkeys(usual, False) | dict.fromkeys(named, True)
    waiting = deque(is_named)
    while waiting:
        url = waiting.popleft()
        if url.startswith(f"{scope.origin}/") and not client.robots.allows(url):
            continue
        try:
            reply = await client.download(url)
        except WebError as error:
            if error.code != "WEB_BLOCKED_URL":  # The user's own rules keep it out of every run.
                judge.miss_listing(url, error, is_named=is_named[url])
            continue
        listing = await asyncio.to_thread(_listing, reply)
        if listing is None or reply.truncated:
            judge.miss_listing(url, reply, is_named=is_named[url] or listing is not None)
        if listing:
            judge.find_listing(url)
        if listing and listing.is_index:
            for address in listing.addresses:
                if address not in is_named and len(is_named) < MAX_LISTINGS:
                    is_named[address] = True
                    waiting.append(address)
        elif listing:
            yield listing.addresses


def _listing(reply: Download) -> _Listing | None:
    """What a file lists, or None if it is no listing."""
    if reply.status_code >= 300:
        return None
    content = reply.content
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if data.startswith(_GZIP):
        try:
            data = zlib.decompressobj(zlib.MAX_WBITS + 16).decompress(data, MAX_BYTES)
        except zlib.error:
            return None
    root = _ROOT.search(data, 0, 5_000)
    kind = root[1].lower() if root else b"text"
    if kind == b"html":  # Some servers answer every address with a page.
        return None
    found = islice((_LOCATION if root else _LINK_OR_LINE).finditer(data), MAX_ENTRIES)
    written = (each[each.lastindex or 0].decode(errors="replace").strip() for each in found)
    references = [unescape(each.removesuffix("]]"), _ENTITIES) for each in written]
    if not root and not references:
        return None
    return _Listing(list(_absolute(reply.url, references)), is_index=kind == b"sitemapindex")


def _absolute(base: str, references: Iterable[str]) -> Iterator[str]:
    for reference in references:
        with suppress(ValueError):
            yield join_url(base, reference)
