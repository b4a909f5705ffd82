"""What the libraries count, and how a server shows it to Prometheus.

Counting needs nothing installed. `new_registry` and `render` need prometheus-client, which both
servers depend on. A label never holds what a client or a page chose.
"""

import collections
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .locks import fork_safe_lock

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry, Metric

_MAX_SERIES = 500  # Of one counter. Error codes are open, so a plugin could make any number.

_lock = fork_safe_lock()


class _Counter:
    """A total for each set of labels, in the shape of a collector of prometheus-client."""

    def __init__(self, name: str, description: str, *labels: str) -> None:
        self._name = name
        self._description = description
        self._labels = labels
        self._totals = collections.Counter[tuple[str, ...]]({} if labels else {(): 0})

    def add(self, *values: str) -> None:
        with _lock:
            if values not in self._totals and len(self._totals) >= _MAX_SERIES:
                values = ("other",) * len(values)
            self._totals[values] += 1

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily

        family = CounterMetricFamily(self._name, self._description, labels=self._labels)
        with _lock:
            totals = sorted(self._totals.items())
        for values, total in totals:
            family.add_metric(values, total)
        yield family


# A `provider` is a registered id, and its `outcome` is `ok` or the error's code.
SEARCHES = _Counter("webseam_searches", "Searches put to a provider.", "provider", "outcome")
FETCHES = _Counter("webseam_fetches", "Fetches put to a provider.", "provider", "outcome")
CACHE_LOOKUPS = _Counter("webseam_cache_lookups", "Lookups in a cache.", "cache", "outcome")
WORKER_RESTARTS = _Counter("webseam_worker_restarts", "Worker processes lost.", "worker")
STORE_FAILURES = _Counter("webseam_store_failures", "Commands that the shared store failed.")


def new_registry() -> "CollectorRegistry":
    """A registry with this process's counts, memory and CPU time, for a server to add its own."""
    from prometheus_client import CollectorRegistry, ProcessCollector

    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    for counter in (SEARCHES, FETCHES, CACHE_LOOKUPS, WORKER_RESTARTS, STORE_FAILURES):
        registry.register(counter)
    return registry


def render(registry: "CollectorRegistry") -> tuple[bytes, str]:
    """The body of a reply to `/metrics`, and its content type."""
    from prometheus_client import generate_latest

    return generate_latest(registry), "text/plain; version=0.0.4; charset=utf-8"
