"""What every store promises, and the form in which it keeps a value."""

import json
from collections.abc import Iterable
from typing import Any, Protocol

MAX_ENTRY_BYTES = 32 * 1024 * 1024
_VERSION = 1


class Store(Protocol):
    """JSON values and counters that expire. Any thread, event loop or forked child may use it.

    A store may forget anything, and no method raises because a server is down. Begin each key
    with its kind and a colon, as in `page:`, and treat a value of the wrong shape as absent.
    """

    @property
    def shared(self) -> bool:
        """Whether other processes see what is put here, which they do not during an outage."""

    async def get(self, key: str) -> Any:
        """A fresh copy of the value, or `None`."""

    async def get_many(self, keys: Iterable[str]) -> list[Any]:
        """What `get` gives for each key, in order, for one round trip."""

    async def put(self, key: str, value: object, seconds: float) -> None:
        """Keep a JSON value for `seconds`. One that is over 32 MiB as JSON is not kept."""

    async def delete(self, key: str) -> None:
        """Forget a value. Counters are apart from values, and only expire."""

    async def count(self, key: str, seconds: float) -> int:
        """Add one and return the total. The total lasts for `seconds` from its first count."""

    async def aclose(self) -> None:
        """Close the connections. A later use opens new ones."""


def encode(value: object, seconds: float) -> bytes | None:
    """The entry for a value, or `None` if it is not to be kept."""
    text = json.dumps({"version": _VERSION, "value": value}, ensure_ascii=False)
    entry = text.encode(errors="surrogatepass")  # As `json.loads` decodes.
    return entry if seconds > 0 and len(entry) <= MAX_ENTRY_BYTES else None


def decode(entry: bytes) -> Any:
    """The value of an entry, `None` for another release's, or a `ValueError` for garbage."""
    try:
        envelope = json.loads(entry)
        return envelope["value"] if envelope["version"] == _VERSION else None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError("it is not an entry of webseam's") from None
