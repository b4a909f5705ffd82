"""Remembering which text gave which offsets, so as to tell a model when its page has changed.

An offset means something only in the text that gave it. That copy may since have expired, been
evicted or been replaced for another caller, and another replica or process never had it. A record
holds offsets and checksums, and neither a page's text nor its address.
"""

import json
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import cattrs

from webseam.read import WebPage
from webseam.web._settings.digest import digest_of
from webseam.web._store import Store

_KEY_PREFIX = "offsets:1:"  # The number is the version of what is stored: a list of `_Version`.
_SECONDS_KEPT = 24 * 3600
_MAX_VERSIONS = 20
_MAX_OFFSETS = 2000
_CONTEXT_CHARS = 200
_converter = cattrs.Converter(detailed_validation=False)

_CHANGED = (
    "The page has changed since it was first read. An offset from before that may repeat or skip "
    "text: if in doubt, read from the start or use find."
)
_OTHER_FORM = "This offset was given {} full=true, and points to other text here."
_UNKNOWN = (
    "This offset is not on record here, and falls within a line. If an earlier result gave it, "
    "the text may have moved since."
)


@attrs.frozen
class _Version:
    """One text that a page has had. Each offset that it gave has a checksum of what is around."""

    checksum: int
    full: bool
    offsets: dict[int, int]


@attrs.frozen
class FolderStore:
    """Keeps records as files, for a program that runs once for each call. It never fails."""

    folder: Path

    async def get(self, key: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads(self._file(key).read_bytes())

    async def put(self, key: str, value: object, seconds: float) -> None:
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file(key).write_text(json.dumps(value), encoding="ascii")
            for file in self.folder.glob("offsets-*.json"):
                if file.stat().st_mtime < time.time() - seconds:
                    file.unlink()

    def _file(self, key: str) -> Path:
        return self.folder / f"{key.replace(':', '-')}.json"


OffsetStore: TypeAlias = Store | FolderStore


class OffsetRecord:
    """The versions of one page that gave offsets, oldest first, beside the page as it is now."""

    def __init__(self, store: OffsetStore, page: WebPage, full: bool) -> None:
        self._store = store
        # The final address, since a model may go on with it in place of the one that it asked for.
        self._key = _KEY_PREFIX + digest_of(page.url.partition("#")[0])
        self._text = page.markdown
        self._checksum = _checksum(page.markdown)
        self._full = full

    async def warning(self, offset: int | None, is_long: bool) -> str | None:
        """The note for a model that reads on from `offset`, or else by `find` or a fragment."""
        versions, now = await self._versions(), self._checksum
        alike = [each for each in versions if each.full == self._full]
        if offset is None:
            return _CHANGED if alike and alike[-1].checksum != now else None
        if givers := [each for each in alike if offset in each.offsets]:
            is_ours = any(each.checksum == now for each in givers)
            is_in_place = all(each.offsets[offset] == self._context(offset) for each in givers)
            return None if is_ours and is_in_place else _CHANGED
        if any(offset in each.offsets and each.checksum != now for each in versions):
            return _OTHER_FORM.format("without" if self._full else "with")
        if any(each.checksum != now for each in alike):
            return _CHANGED
        is_within_line = self._text[offset - 1 : offset] != "\n"
        return _UNKNOWN if is_long and is_within_line and not alike else None

    async def add(self, offsets: Collection[int]) -> None:
        """Record that the page as it is now has given these offsets."""
        now = (self._checksum, self._full)
        versions = {(each.checksum, each.full): each for each in await self._versions()}
        given = versions.pop(now, _Version(*now, {})).offsets
        given |= {offset: self._context(offset) for offset in offsets}
        latest = _Version(*now, dict(list(given.items())[-_MAX_OFFSETS:]))
        kept = [*versions.values(), latest][-_MAX_VERSIONS:]
        await self._store.put(self._key, _converter.unstructure(kept), _SECONDS_KEPT)

    async def _versions(self) -> list[_Version]:
        try:
            return _converter.structure(await self._store.get(self._key), list[_Version])
        except (AttributeError, KeyError, TypeError, ValueError):
            return []

    def _context(self, offset: int) -> int:
        return _checksum(self._text[max(offset - _CONTEXT_CHARS, 0) : offset + _CONTEXT_CHARS])


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
