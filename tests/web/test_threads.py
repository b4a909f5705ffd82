"""One service from many loops, threads and processes."""

import asyncio
import gc
import os
import pwd
import threading
import warnings
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from tests.support.servers import reply
from tests.support.services import service
from webseam.web import BlockingWebService, Settings, WebSearchSource, WebService
from webseam.web._runtime.loop_thread import LoopThread
from webseam.web.http import HttpCall, HttpClient
from webseam.web.testing import FakeFetch, FakeSearch

PRIVATE = {"allow_private": True}


def fetch_many(web, url, count=30):
    async def run():
        pages = await asyncio.gather(*(web.fetch(url) for _ in range(count)))
        return {page.body.content for page in pages}

    return asyncio.run(run())


def test_successive_loops_work_and_leave_no_socket_open(site):
    web, url = WebService.load(local=PRIVATE), site.add("/", reply("hi"))
    gc.collect()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResourceWarning)
        assert fetch_many(web, url) == fetch_many(web, url) == {"hi"}
        asyncio.run(web.aclose())
        gc.collect()
    assert [str(each.message) for each in caught] == []


def test_threads_with_their_own_loops_each_keep_their_connection(site):
    web, url = WebService.load(local=PRIVATE), site.add("/", reply("hi"))
    together = threading.Barrier(2)

    async def take_turns():
        for _ in range(3):
            together.wait(30)
            await web.fetch(url)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(asyncio.run, [take_turns(), take_turns()]))
    assert (len(site.heard), len({heard.port for heard in site.heard})) == (6, 2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_works_on_connections_of_its_own_and_harms_no_parent(site):
    url = site.add("/", reply("hi"))
    with BlockingWebService.load(local=PRIVATE) as web:
        web.fetch(url)
        if not (child := os.fork()):
            try:
                web.fetch(url, timeout=30)
                web.close()
                gc.collect()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        web.fetch(url)
    before, in_child, after = (heard.port for heard in site.heard)
    assert before == after != in_child


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
async def test_a_child_that_drops_what_it_inherited_leaves_the_parents_sockets_alone(site):
    url = site.add("/", reply("hi"))
    async with HttpClient() as client:
        for _ in range(2):
            async with asyncio.timeout(20), client.open(HttpCall("GET", url)) as response:
                assert await response.read(9) == (b"hi", False)
            [pool] = client._ours._pools.values()
            if not (child := os.fork()):
                try:
                    pool.close()
                finally:
                    os._exit(0)
            os.waitpid(child, 0)


def test_a_user_with_no_home_just_has_no_settings_file(monkeypatch, tmp_path):
    def nobody(_):
        raise KeyError("uid not found")

    for name in ("HOME", "XDG_CONFIG_HOME", "WEBSEAM_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", nobody)
    planted = tmp_path / Settings.load().path
    planted.parent.mkdir(parents=True)
    planted.write_text('fetch_provider = "jina"')
    monkeypatch.chdir(tmp_path)
    assert WebService.load().choose("fetch") == ("local",)
    assert WebService.load(planted).choose("fetch") == ("jina",)


async def test_the_blocking_service_works_even_inside_a_running_loop(fails):
    searcher = FakeSearch(sources=[WebSearchSource(url="https://a.org/")])
    with BlockingWebService(service(searcher, FakeFetch())) as web:
        with ThreadPoolExecutor(8) as threads:
            assert all(found.sources for found in threads.map(web.search, "abcdefgh"))
        assert web.fetch("https://a.org/").status_code == 404
        assert web.download("https://a.org/").content == "Not found"
        with fails("WEB_INVALID_ARGUMENTS"):
            web.search("")
    with pytest.raises(RuntimeError, match="closed"):
        web.search("q")


def test_a_blocking_call_from_inside_another_is_an_error_and_no_deadlock(fails):
    async def nested():
        loop.run(lambda: asyncio.sleep(0))

    loop = LoopThread(lambda: asyncio.sleep(0))
    with fails("WEB_INVALID_ARGUMENTS", "wait for itself"):
        loop.run(nested)
    loop.close()


def test_leaving_an_iteration_early_closes_it_on_the_loop():
    events = []

    async def numbers():
        try:
            for number in range(9):
                yield number
        finally:
            events.append(threading.current_thread().name)

    loop = LoopThread(lambda: asyncio.sleep(0, events.append("closed")))
    assert list(loop.iterate(numbers())) == list(range(9))
    assert next(loop.iterate(numbers())) == 0
    loop.close()
    loop.close()
    assert events == ["webseam-loop", "webseam-loop", "closed"]


def test_closing_after_an_error_cancels_what_other_threads_wait_for():
    started = threading.Event()
    loop = LoopThread(lambda: asyncio.sleep(0))
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(loop.run, lambda: asyncio.sleep(600, started.set()))
        started.wait(30)
        loop.close(cancel=True)
    with pytest.raises(CancelledError):
        waiting.result()
