"""What the libraries count reaches Prometheus, in a bounded number of series."""

import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from webseam.web._runtime import metrics

COUNTS = {
    "webseam_searches_total": (
        lambda: metrics.SEARCHES.add("acme", "ok"), {"provider": "acme", "outcome": "ok"}),
    "webseam_fetches_total": (
        lambda: metrics.FETCHES.add('a"\n', "WEB_X"), {"provider": 'a"\n', "outcome": "WEB_X"}),
    "webseam_cache_lookups_total": (
        lambda: metrics.CACHE_LOOKUPS.add("page", "miss"), {"cache": "page", "outcome": "miss"}),
    "webseam_worker_restarts_total": (
        lambda: metrics.WORKER_RESTARTS.add("extract"), {"worker": "extract"}),
    "webseam_store_failures_total": (metrics.STORE_FAILURES.add, {}),
}  # fmt: skip


def scraped(name, labels):
    body, _ = metrics.render(metrics.new_registry())
    families = text_string_to_metric_families(body.decode())
    samples = (sample for family in families for sample in family.samples)
    return sum(sample.value for sample in samples if (sample.name, sample.labels) == (name, labels))


@pytest.mark.parametrize("name", COUNTS)
def test_a_count_shows_in_the_next_scrape(name):
    count, labels = COUNTS[name]
    before = scraped(name, labels)
    count()
    assert scraped(name, labels) == before + 1


def test_endless_labels_end_in_one_series(monkeypatch):
    monkeypatch.setattr(metrics, "_MAX_SERIES", 2)
    counter = metrics._Counter("things", "Things.", "code")
    for code in "abcdea":
        counter.add(code)
    (family,) = counter.collect()
    assert {s.labels["code"]: s.value for s in family.samples} == {"a": 2, "b": 1, "other": 3}


def test_counting_and_memory_import_neither_client():
    program = """
import sys
from webseam.web._runtime import metrics
from webseam.web import _store as store
metrics.SEARCHES.add("acme", "ok")
store.open_store()
assert not {"prometheus_client", "valkey"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
