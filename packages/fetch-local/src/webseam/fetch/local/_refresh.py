"""Where a page sends its reader at once, by a `Refresh` header or the `<meta>` that mimics it."""

import asyncio
import codecs
import html
import re
import string
from urllib.parse import quote_from_bytes

from webseam.text.decoding import decode
from webseam.text.sniffing import HTML, sniff
from webseam.web import Download
from webseam.web.http import HttpResponse

# The search for a meta refresh is quadratic in the tags that it passes, and cannot be stopped.
_FIRST_TAGS = re.compile(rb"(?:[^<]*+<){0,1000}+[^<]*+")
_FIRST_BYTES = 200_000
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_MENTION = re.compile(rb"""http-equiv\s*=\s*["']?\s*refresh""")


def header_refresh(response: HttpResponse, url: str) -> str | None:
    if response.status != 200 or "refresh" not in response.headers:
        return None
    value = next(value for name, value in response.raw_headers if name == b"refresh")
    content = html.escape(quote_from_bytes(value, string.punctuation + " "))
    return _target(f'<meta http-equiv="refresh" content="{content}">', url)


async def meta_refresh(download: Download) -> str | None:
    if download.status_code != 200 or isinstance(download.content, str):
        return None
    if sniff(download.content_type, download.content) != HTML:
        return None
    found = _FIRST_TAGS.match(download.content, 0, _FIRST_BYTES)
    start = found[0] if found else b""
    if not _MENTION.search(start.lower()) and not start.startswith(_UTF16_MARKS):
        return None
    url = download.url
    return await asyncio.to_thread(lambda: _target(decode(start, download.content_type, url), url))


def _target(markup: str, url: str) -> str | None:
    from w3lib.html import get_meta_refresh

    delay, target = get_meta_refresh(markup, url)
    return target if target and delay == 0 and _leads_away(target, url) else None


def _leads_away(target: str, url: str) -> bool:
    """Pages also refresh to themselves, or to an app's own scheme, and those are for reading."""
    is_web = target.lower().startswith(("http://", "https://"))
    return is_web and target.partition("#")[0] != url.partition("#")[0]
