"""One set of tools serves successive loops, many threads and forked children."""

import asyncio
import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from tests.support.command import webseam
from tests.support.servers import after, drip, reply
from webseam.read import BlockingWebReader
from webseam.tools import BlockingWebTools, WebTools

SETTINGS = {"tools": {"workers": 1}, "local": {"allow_private": True}}


@pytest.fixture
def urls(site):
    return [site.add(f"/{n}", after(0.05, reply(f"<p>Page {n} of the tides."))) for n in range(8)]


def are_right(texts):
    return all(f"Page {n} of" in text for n, text in enumerate(texts))


def test_successive_loops_and_threads_with_their_own(urls):
    tools = WebTools.load(**SETTINGS)

    async def read_all(suffix):
        calls = (tools.call("web_fetch", {"url": url + suffix}) for url in urls)
        return [result.text for result in await asyncio.gather(*calls)]

    assert are_right(asyncio.run(read_all("?first")))
    assert are_right(asyncio.run(read_all("?second")))
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(lambda _: are_right(asyncio.run(read_all(""))), range(3)))
    asyncio.run(tools.aclose())


async def test_blocking_tools_serve_many_threads_and_a_running_loop(urls):
    with BlockingWebTools.load(**SETTINGS) as tools, ThreadPoolExecutor(8) as threads:
        assert are_right(threads.map(lambda url: tools.call("web_fetch", {"url": url}).text, urls))
        assert tools.convert(b"a,b\n", name="notes.txt").text == "a,b\n"
        assert len(tools.schemas("openai")) == 2
        assert "web_fetch" in tools.guidance


async def test_the_blocking_reader_reads_one_or_many(urls, fails):
    with BlockingWebReader.load(**SETTINGS) as reader:
        assert are_right(sorted(page.markdown for page in reader.read_many(urls)))
        assert reader.read(urls[0]).status_code == 200
        with fails("WEB_INVALID_URL"):
            reader.read("nonsense")


def test_ctrl_c_in_a_with_block_does_not_wait_for_other_threads(site):
    url = site.add("/", route := drip())
    with ThreadPoolExecutor(1) as threads:
        with pytest.raises(KeyboardInterrupt), BlockingWebTools.load(**SETTINGS) as tools:
            call = threads.submit(tools.call, "web_fetch", {"url": url})
            route.started.wait(30)
            raise KeyboardInterrupt
        assert isinstance(call.exception(), CancelledError)


FORKING = """
import os, sys
from webseam.tools import BlockingWebTools

def read(number):
    print(tools.call("web_fetch", {"url": sys.argv[1 + number]}).text, flush=True)

with BlockingWebTools.load(local={"allow_private": True}) as tools:
    read(0)
    if child := os.fork():
        os.waitpid(child, 0)
    read(2 if child else 1)
"""


def test_a_forked_child_works_and_leaves_its_parent_unharmed(urls):
    done = webseam("-c", FORKING, *urls, program=sys.executable)
    assert done.stdout.count("Fetched") == 3
    assert are_right(done.stdout.split("Fetched")[1:])


OUTLIVING = """
import atexit, sys, threading
from webseam.read import BlockingWebReader

def read():
    threading.main_thread().join()
    print(reader.read(sys.argv[1]).markdown)

reader = BlockingWebReader.load(local={"allow_private": True})
atexit.register(reader.close)
threading.Thread(target=read).start()
"""


def test_a_thread_may_read_after_the_main_one_has_ended(urls):
    done = webseam("-c", OUTLIVING, urls[0], program=sys.executable)
    assert (done.stdout.strip(), done.stderr) == ("Page 0 of the tides.", "")
