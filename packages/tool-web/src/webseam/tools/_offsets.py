"""Remembering which text gave which offsets, so as to tell a model when its page has changed.

An offset means something only in the text that gave it. That copy may since have expired, been
evicted or been replaced for another caller, and another replica or process never had it. A record
holds offsets and checksums, and neither a page's text nor its address.
"""

import zlib
from collections.abc import Collection
from typing import NamedTuple, TypeAlias

from webseam.read import WebPage
from webseam.read._urls import split_fragment
from webseam.web._settings.digest import digest_of
from webseam.web._store import Store

from ._folder_store import FolderStore

_KEY_PREFIX = "offsets:1:"  # The number is the version of what is stored: a list of `_Mark`.
_SECONDS_KEPT = 24 * 3600
_MAX_MARKS = 1000  # Of one page.
_CONTEXT_CHARS = 200

_CHANGED = (
    "The page has changed since it was first read. An offset from before that may repeat or skip "
    "text: if in doubt, read from the start or use find."
)
_OTHER_FORM = "This offset was given {} full=true, and points to other text here."
_UNKNOWN = (
    "This offset is not on record here, and falls within a line. If an earlier result gave it, "
    "the text may have moved since."
)


class _Mark(NamedTuple):
    """An offset that was given, with checksums of the whole text and of what lay around it."""

    offset: int
    full: int
    text: int
    context: int


OffsetStore: TypeAlias = Store | FolderStore


async def record_offsets(
    store: OffsetStore, page: WebPage, full: bool, offsets: Collection[int]
) -> None:
    """Record that this text of the page has given these offsets."""
    if not offsets:
        return
    text = _checksum(page.markdown)
    new = [_Mark(offset, full, text, _context(page, offset)) for offset in offsets]
    # A model goes on with either address, and a redirect may by then lead somewhere else.
    for key in {_key(page.requested_url or page.url), _key(page.url)}:
        earlier = [mark for mark in await _marks(store, key) if mark not in new]
        await store.put(key, [*earlier, *new][-_MAX_MARKS:], _SECONDS_KEPT)


async def offset_warning(
    store: OffsetStore, page: WebPage, full: bool, offset: int, is_long: bool
) -> str | None:
    """The note for a model whose offset may have come from other text than this.

    Callers cannot be told apart, so if two texts gave one offset for different places, both hear.
    """
    marks = await _marks(store, _key(page.requested_url or page.url))
    text = _checksum(page.markdown)
    alike = [mark for mark in marks if mark.full == full]
    if given := [mark for mark in alike if mark.offset == offset]:
        is_from_this_text = any(mark.text == text for mark in given)
        is_one_place = len({mark.context for mark in given}) == 1
        return None if is_from_this_text and is_one_place else _CHANGED
    if any(mark.offset == offset and mark.text != text for mark in marks):
        return _OTHER_FORM.format("without" if full else "with")
    if alike:
        return _CHANGED if any(mark.text != text for mark in alike) else None
    is_within_line = page.markdown[offset - 1 : offset] != "\n"
    return _UNKNOWN if is_long and is_within_line else None


async def _marks(store: OffsetStore, key: str) -> list[_Mark]:
    try:
        return [_Mark(*map(int, each)) for each in await store.get(key)]
    except (TypeError, ValueError, OverflowError):  # Nothing is kept, or something else.
        return []


def _key(url: str) -> str:
    return _KEY_PREFIX + digest_of(split_fragment(url)[0])


def _context(page: WebPage, offset: int) -> int:
    return _checksum(page.markdown[max(offset - _CONTEXT_CHARS, 0) : offset + _CONTEXT_CHARS])


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
