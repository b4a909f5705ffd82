"""The addresses in a sitemap, a feed, or a list in text such as `llms.txt`.

They are picked out by patterns in linear time. An XML parser would add nothing but a way to be
attacked, and would stop at the first bare ampersand.
"""

import codecs
import html
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ada_url import join_url

from webseam.web import Download

# The limits of the sitemap protocol.
MAX_BYTES = 52_428_800
MAX_ENTRIES = 50_000

_GZIP = b"\x1f\x8b"
_ROOT = re.compile(rb"<(?:\w{1,20}:)?(urlset|sitemapindex|html|rss|rdf|feed)\b", re.IGNORECASE)
_TEXT = rb">\s*+(?:<!\[CDATA\[)?([^<>]{1,2000})"
_LOCATION = re.compile(rb"<(?!image:|video:)(?:\w{1,20}:)?loc" + _TEXT)
_RSS_LINK = re.compile(rb"<link" + _TEXT)
_ATOM_LINK = re.compile(
    rb"""<link\b(?![^<>]{0,2000}\brel=["'](?!alternate))[^<>]{0,200}?\bhref=["']([^<>"']{1,2000})"""
)
_LINK_OR_LINE = re.compile(
    rb"\]\(<?([^\s()<>]{1,2000})|^[ \t]*+(https?://\S{1,2000})", re.MULTILINE
)
_ENTRIES = {
    "urlset": _LOCATION,
    "sitemapindex": _LOCATION,
    "rss": _RSS_LINK,
    "rdf": _RSS_LINK,
    "feed": _ATOM_LINK,
    "text": _LINK_OR_LINE,
}
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|amp|lt|gt|quot|apos);")


class Listing(NamedTuple):
    kind: str
    """The name of its root element, or `text`."""
    addresses: list[str]


def listing_in(reply: Download) -> Listing | None:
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
    data = data.removeprefix(codecs.BOM_UTF8)
    root = _ROOT.search(data, 0, 5_000)
    kind = root[1].lower().decode() if root else "text"
    if kind == "html":  # Some servers answer every address with a page.
        return None
    found = islice(_ENTRIES[kind].finditer(data), MAX_ENTRIES)
    written = (each[each.lastindex or 0].decode(errors="replace").strip() for each in found)
    references = [_unescaped(each.removesuffix("]]")) for each in written]
    if not root and not references:
        return None
    return Listing(kind, list(absolute(reply.url, references)))


def absolute(base: str, references: Iterable[str]) -> Iterator[str]:
    for reference in references:
        with suppress(ValueError):
            yield join_url(base, reference)


def _unescaped(text: str) -> str:
    """Only XML's own entities count, so that `&copy=1` stays a parameter."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text)
