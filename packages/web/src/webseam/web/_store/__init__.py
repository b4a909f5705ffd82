"""Where caches, waiting turns and counters live: in memory, or in Valkey for several replicas."""

from .._errors import SettingsError
from .._runtime.install import install_hint
from ._memory import MemoryStore
from ._protocol import Store

__all__ = ["Store", "open_store"]


def open_store(url: str | None = None) -> Store:
    """The Valkey or Redis server at `url`, or without one this process's memory.

    Nothing is connected to until the first use. A URL that cannot work is a `SettingsError`.
    """
    if not url:
        return MemoryStore()
    try:
        from ._valkey import ValkeyStore
    except ImportError:
        raise SettingsError(
            "store_url is set, but the Valkey client is not installed. " + install_hint("valkey")
        ) from None
    return ValkeyStore(url)
