"""The store of one process.

Each kind of key has a budget of its own, and so have the counters: a flood of pages can evict
neither a waiting turn nor a rate limit.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import attrs
from cachetools import TLRUCache

from .._runtime.locks import fork_safe_lock
from ._protocol import decode, encode

_BYTES_PER_KIND = 64 * 1024 * 1024
_BOOKKEEPING_BYTES = 512  # For each entry, so that tiny ones are bounded too.
_MAX_COUNTERS = 100_000

_lock = fork_safe_lock()


class _Value(NamedTuple):
    entry: bytes
    seconds: float


@attrs.define
class _Counter:
    seconds: float
    total: int = 0


def _expiry(_key: str, item: _Value | _Counter, now: float) -> float:
    return now + item.seconds


def _new_values() -> "TLRUCache[str, _Value]":
    def size(value: _Value) -> int:
        return len(value.entry) + _BOOKKEEPING_BYTES

    return TLRUCache(_BYTES_PER_KIND, _expiry, time.monotonic, size)


class MemoryStore:
    """Keeps values as JSON, as a server would, and drops the least recently used when full."""

    shared = False

    def __init__(self) -> None:
        self._kinds = defaultdict[str, "TLRUCache[str, _Value]"](_new_values)
        self._counters: TLRUCache[str, _Counter] = TLRUCache(_MAX_COUNTERS, _expiry, time.monotonic)

    async def get(self, key: str) -> Any:
        with _lock:
            value = self._values_like(key).get(key)
        return decode(value.entry) if value else None

    async def get_many(self, keys: Iterable[str]) -> list[Any]:
        return [await self.get(key) for key in keys]

    async def put(self, key: str, value: object, seconds: float) -> None:
        self.keep(key, encode(value, seconds), seconds)

    async def delete(self, key: str) -> None:
        self.keep(key, None, 0)

    async def count(self, key: str, seconds: float) -> int:
        with _lock:
            counter = self._counters.get(key)
            if counter is None:
                counter = self._counters[key] = _Counter(seconds)
            counter.total += 1
            return counter.total

    async def aclose(self) -> None:
        pass

    def keep(self, key: str, entry: bytes | None, seconds: float) -> None:
        """Replace what the key holds with an encoded entry, or with nothing."""
        with _lock:
            values = self._values_like(key)
            if entry is None:
                values.pop(key, None)
            else:
                values[key] = _Value(entry, seconds)

    def _values_like(self, key: str) -> "TLRUCache[str, _Value]":
        kind, colon, _ = key.partition(":")
        return self._kinds[kind if colon else ""]
