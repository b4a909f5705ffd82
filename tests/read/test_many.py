import asyncio
import contextlib
import itertools
import math
import queue
import sqlite3
import threading

import pytest

from tests.support.servers import reply
from webseam.read import BlockingWebReader, ReadFailure, WebReader
from webseam.read._many import as_completed
from webseam.read._workers.semaphore import FairSemaphore

pytestmark = pytest.mark.usefixtures("shared_workers")


async def test_each_url_has_one_outcome_and_a_failure_costs_only_its_own(reader, site):
    good = [site.add(f"/{n}", reply(f"<p>Page {n} tells of the tides.")) for n in range(20)]
    bad = ["nonsense", site.add("/pdf", reply(b"%PDF-1.7 damaged", type=None))]
    outcomes = [outcome async for outcome in reader.read_many([*bad, *good])]
    failures = {each.url: each.error.code for each in outcomes if isinstance(each, ReadFailure)}
    assert failures == {bad[0]: "WEB_INVALID_URL", bad[1]: "WEB_UNREADABLE"}
    pages = {each.requested_url: each for each in outcomes if not isinstance(each, ReadFailure)}
    assert all(f"Page {n} " in pages[url].markdown for n, url in enumerate(good))


async def test_a_list_given_as_an_iterator_binds_every_url(reader, site):
    urls = [f"{site.url}/1", f"{site.url}/2"]
    outcomes = reader.read_many(urls, blocked_domains=iter(["127.0.0.1"]))
    assert [outcome.error.code async for outcome in outcomes] == ["WEB_BLOCKED_URL"] * 2


@pytest.fixture(params=["async", "blocking"])
def read_all(request, site):
    """Collect the outcomes of `read_many`, calling `then` with each."""
    site.add("*", reply("The tide turns.", type="text/plain"))
    settings = {"local": {"allow_private": True}}

    async def collect(urls, then):
        async with asyncio.timeout(30), WebReader.load(**settings) as reader:
            return [then(each) or each async for each in reader.read_many(urls)]

    def run(urls, then=lambda outcome: None):
        if request.param == "async":
            return asyncio.run(collect(urls, then))
        with BlockingWebReader.load(**settings) as reader:
            return [then(each) or each for each in reader.read_many(urls)]

    return run


def test_a_source_that_waits_holds_up_no_read(read_all, site):
    has_read = threading.Event()

    def urls():
        yield f"{site.url}/1"
        assert has_read.wait(30)
        yield f"{site.url}/2"

    assert [page.status_code for page in read_all(urls(), lambda _: has_read.set())] == [200, 200]


def test_each_outcome_may_add_to_a_queue(read_all, site):
    waiting, later = queue.Queue(), iter([f"{site.url}/2", f"{site.url}/3", None])
    waiting.put(f"{site.url}/1")
    pages = read_all(iter(waiting.get, None), lambda _: waiting.put(next(later)))
    assert [page.url[-1] for page in pages] == ["1", "2", "3"]


class Frontier:
    def __init__(self, rows=(), queued=()):
        self.db, self.queue = sqlite3.connect(":memory:"), queue.Queue()
        self.db.execute("create table pages (url)")
        self.db.executemany("insert into pages values (?)", zip(rows))
        for url in queued:
            self.queue.put(url)

    def from_the_table(self):
        for (url,) in self.db.execute("select url from pages"):
            yield url

    def from_the_queue(self):
        while url := self.queue.get(timeout=30):
            yield url


SQLITE_SOURCES = {
    "expression": lambda frontier: (row[0] for row in frontier.db.execute("select * from pages")),
    "map": lambda frontier: map("".join, frontier.db.execute("select url from pages")),
    "method": Frontier.from_the_table,
}


@pytest.mark.parametrize("source", SQLITE_SOURCES.values(), ids=list(SQLITE_SOURCES))
def test_a_source_may_read_sqlite(source, read_all, site):
    frontier = Frontier(rows=[site.url, *map(str, range(300))])
    with contextlib.closing(frontier.db):
        outcomes = read_all(source(frontier))
    assert sorted(isinstance(each, ReadFailure) for each in outcomes) == [False] + [True] * 300


def test_a_database_that_the_source_does_not_use_leaves_it_free_to_wait(read_all, site):
    frontier = Frontier(queued=[site.url])
    with contextlib.closing(frontier.db):
        [page] = read_all(frontier.from_the_queue(), lambda _: frontier.queue.put(None))
    assert page.status_code == 200


@pytest.mark.parametrize("kind", [list, iter])
@pytest.mark.parametrize("item", [None, math.nan, ("a row",)])
def test_an_item_that_is_no_string_fails_alone(item, kind, read_all, site):
    outcomes = read_all(kind([site.url, item, site.url]))
    [failure] = (each for each in outcomes if isinstance(each, ReadFailure))
    assert (len(outcomes), failure.error.code) == (3, "WEB_INVALID_URL")
    assert failure.url is item


def test_a_sources_error_follows_the_pages_that_it_had_given(read_all, site):
    def urls():
        yield site.url
        raise OSError("The file is gone.")

    with pytest.raises(OSError, match="gone"):
        read_all(urls(), (pages := []).append)
    assert len(pages) == 1


async def echo(url):
    if "dead" in url:
        await asyncio.Event().wait()
    return url


async def test_an_endless_source_is_read_lazily_and_leaving_stops_all_work():
    numbers, before = itertools.count(), asyncio.all_tasks()
    urls = (f"http://{n % 3}.test/{n}" for n in numbers)
    async with contextlib.aclosing(as_completed(urls, echo, per_site=8)) as outcomes:
        for _ in range(500):
            await anext(outcomes)
    assert next(numbers) < 700
    assert asyncio.all_tasks() == before


async def test_a_dead_sites_backlog_holds_up_no_other_site():
    started = []

    async def read(url):
        started.append(url)
        return await echo(url)

    urls = [*(f"http://dead.test/{n}" for n in range(300)), "http://live.test/"]
    async with contextlib.aclosing(as_completed(urls, read, per_site=8)) as outcomes:
        assert await anext(outcomes) == "http://live.test/"
    assert len(started) == 9


async def test_the_next_url_may_depend_on_the_last_page():
    queue = asyncio.Queue()

    async def urls():
        yield "http://a.test/"
        while url := await queue.get():
            yield url

    seen = []
    async for url in as_completed(urls(), echo, per_site=8):
        seen.append(url)
        queue.put_nowait(f"{url}x" if len(seen) < 3 else None)
    assert seen == ["http://a.test/", "http://a.test/x", "http://a.test/xx"]


async def test_another_site_waits_for_one_job_at_most():
    turns, order = FairSemaphore(1), []

    async def job(site):
        async with turns.turn(site):
            order.append(site)
            await asyncio.sleep(0)

    await asyncio.gather(*map(job, "aaaabcb"))
    assert "".join(order) == "abcabaa"


async def test_a_cancelled_waiter_loses_no_turn():
    turns, gate = FairSemaphore(1), asyncio.Event()

    async def job():
        async with turns.turn("a"):
            await gate.wait()

    first, *waiting = [asyncio.create_task(job()) for _ in range(4)]
    await asyncio.sleep(0)
    waiting[0].cancel()
    gate.set()
    await first
    waiting[1].cancel()  # It has just been given the turn.
    await waiting[2]
    await asyncio.wait_for(job(), 30)
    assert [task.cancelled() for task in waiting] == [True, True, False]
