"""What memory and a real server both promise."""

import asyncio
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.servers import eventually
from webseam.web._store import _memory, _protocol, open_store


@pytest.fixture(params=["memory", pytest.param("valkey", marks=pytest.mark.valkey)])
def store(request):
    is_shared = request.param == "valkey"
    store = open_store(request.getfixturevalue("valkey_server").url if is_shared else None)
    assert store.shared == is_shared
    yield store
    asyncio.run(store.aclose())


async def test_a_value_comes_back_as_a_copy_until_it_is_deleted(store):
    for value in ({"a": [1, 2.5, None]}, "潮汐 \ud800", "", 0, False, []):
        await store.put("page:ü", value, 60)
        assert await store.get("page:ü") == value
    (await store.get("page:ü")).append("changed")
    assert await store.get("page:ü") == []
    await store.delete("page:ü")
    assert await store.get("page:ü") is None


async def test_many_values_come_back_in_the_order_asked(store):
    await store.put("turn:a", "first", 60)
    await store.put("turn:b", 0, 60)
    keys = iter(["turn:b", "turn:absent", "turn:a", "turn:b"])
    assert await store.get_many(keys) == [0, None, "first", 0]
    assert await store.get_many([]) == []


def test_values_and_counters_expire_however_often_they_are_used(store):
    asyncio.run(store.put("page:a", "kept", 0.05))
    asyncio.run(store.count("rate:a", 0.05))
    assert eventually(lambda: asyncio.run(store.get("page:a")) is None)
    while asyncio.run(store.count("rate:a", 0.05)) > 1:
        pass  # If counting put off the expiry, the test would run out of time.


@pytest.mark.parametrize(("value", "seconds"), [("x" * 200, 60), ("x", 0)], ids=["large", "brief"])
async def test_what_cannot_be_kept_leaves_no_older_value(store, monkeypatch, value, seconds):
    monkeypatch.setattr(_protocol, "MAX_ENTRY_BYTES", 100)
    await store.put("page:a", "old", 60)
    await store.put("page:a", value, seconds)
    assert await store.get("page:a") is None


def test_no_count_is_lost_between_threads_and_loops(store):
    with ThreadPoolExecutor(8) as threads:
        totals = threads.map(lambda _: asyncio.run(store.count("rate:a", 600)), range(100))
    assert sorted(totals) == list(range(1, 101))


def test_a_forked_child_and_its_parent_both_go_on(store):
    asyncio.run(store.put("page:a", "before", 60))

    def in_child():
        assert asyncio.run(store.get("page:a")) == "before"
        asyncio.run(store.put("page:a", "after", 60))

    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join()
    assert child.exitcode == 0
    assert asyncio.run(store.get("page:a")) == ("after" if store.shared else "before")


async def test_a_closed_store_can_be_used_again(store):
    await store.put("page:a", 1, 60)
    await store.aclose()
    assert await store.get("page:a") == 1


async def test_full_memory_drops_the_least_used_of_the_same_kind_only(monkeypatch):
    monkeypatch.setattr(_memory, "_BYTES_PER_KIND", 25_000)
    store = open_store()
    for key in ("turn:a", "page:a", "page:b"):
        await store.put(key, "x" * 10_000, 60)
    await store.get("page:a")
    await store.put("page:c", "x" * 10_000, 60)
    kept = [key for key in ("turn:a", "page:a", "page:b", "page:c") if await store.get(key)]
    assert kept == ["turn:a", "page:a", "page:c"]
