import asyncio
import gzip
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.extract import composed
from tests.support.processes import children_running
from tests.support.servers import eventually, reply
from webseam.read import WebPage
from webseam.read._workers import _worker

GOOD = reply("<p>Spring tides are the strongest.")
# The parser copies every unclosed font into every later paragraph.
HUNGRY = "".join(f"<p><font color=#{n:06x}>x</p>" for n in range(6000))
# Each further attribute is compared with all those before it.
SLOW = "<p " + " ".join(f"a{n}" for n in range(400_000)) + ">x"


_EARLIER = set()


@pytest.fixture(autouse=True)
def _note_earlier_processes():
    _EARLIER.update(psutil.Process().children())  # Such as the pool that other tests share.


def workers(parent=None):
    return [child for child in children_running("_worker.py", parent) if child not in _EARLIER]


def is_busy(worker):
    return worker.cpu_times().user > 0.7


async def test_a_worker_is_reused_sees_no_keys_and_ends_with_the_tools(read, tools, monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", "sk-secret")
    await read(GOOD)
    [worker] = workers()
    await read(GOOD)
    assert workers() == [worker]
    assert "sk-secret" not in str(worker.environ())
    await tools.aclose()
    assert not worker.is_running()


@pytest.mark.skipif(sys.platform != "linux", reason="It looks into /proc.")
async def test_no_library_can_meet_the_parents_pipes_on_a_standard_stream(read):
    await read(GOOD)
    [worker] = workers()
    assert {str(Path(f"/proc/{worker.pid}/fd/{n}").resolve()) for n in range(3)} == {os.devnull}


def test_a_page_cannot_hand_the_parent_any_number_of_places(monkeypatch):
    monkeypatch.setattr(_worker, "_MAX_PLACES", 3)
    page = "".join(f"<h2 id=h{n}>Tide {n}</h2><dl><dt>Term<dd>It turns.</dl>" for n in range(9))
    document = _worker._convert(content=page, with_text=False)
    assert list(map(len, (document.outline, document.anchors, document.definitions))) == [3, 3, 3]
    assert "Tide 8" in document.markdown


async def test_a_page_in_hand_waits_for_a_worker_only_so_long(load, fails):
    reader = load(workers=1, fetch_timeout=0.1).reader
    page = WebPage(url="https://a.org/", status_code=200, markdown="Spring tides.")
    busy = asyncio.create_task(reader.convert(SLOW))
    await asyncio.sleep(0)
    for view in (reader.find(page, "tides"), reader.part(page, 1, 5)):
        with fails("WEB_FETCH_TIMEOUT"):
            await view
    busy.cancel()


async def test_the_parts_of_a_large_page_share_a_worker(tools, site):
    url = site.add("/", reply("The tide turns.\n" * 150_000, type="text/plain"))
    seen = set()
    for offset in (0, 20_000, 40_000):
        assert not (await tools.call("web_fetch", {"url": url, "offset": offset})).is_error
        seen.add(tuple(workers()))
    assert [len(each) for each in seen] == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is known to enforce the limit.")
async def test_a_page_that_exhausts_memory_costs_one_error(read):
    result = await read(reply(HUNGRY))
    assert result.error.code == "WEB_UNREADABLE"
    assert "memory" in result.text
    assert "strongest" in (await read(GOOD)).text


async def test_a_report_of_30_mb_and_a_page_of_12_mb_fit_the_default_limits(read):
    photograph = f"q BI /W 500 /H 500 /BPC 8 /CS /G ID {'a' * 250_000} EI Q "
    report = composed.pdf(*(photograph + composed.lines(f"Turnover {n}.") for n in range(120)))
    page = "".join(f"<h2>Rule {n}</h2><p>{'The agent must run it. ' * 52}" for n in range(10_000))
    assert len(report) > 30_000_000
    assert len(page) > 12_000_000
    assert (await read(reply(report, type="application/pdf"))).data["page_count"] == 120
    whole = (await read(reply(page))).part.page
    assert (whole.truncated, whole.outline[-1].title) == (False, "Rule 9999")


async def test_a_compression_bomb_of_tags_fits_a_workers_memory(load, site):
    bomb = reply(gzip.compress(b"<p>a" * 1_000_000) * 100, content_encoding="gzip")
    result = await load(convert_timeout=50).call("web_fetch", {"url": site.add("/", bomb)})
    assert (result.is_error, result.data.get("truncated")) == (False, True)


async def test_a_page_that_takes_too_long_costs_one_error(load, site):
    result = await load(convert_timeout=0.2).call("web_fetch", {"url": site.add("/", reply(SLOW))})
    assert (result.error.code, "convert_timeout" in result.text) == ("WEB_UNREADABLE", True)


async def test_a_slow_start_is_not_charged_to_the_page(load, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(2)")
    monkeypatch.syspath_prepend(tmp_path)
    assert (await load(convert_timeout=2).convert(b"Tides.")).text == "Tides."


async def test_a_slow_page_holds_up_no_other(read):
    slow = asyncio.create_task(read(reply(SLOW)))
    assert await asyncio.to_thread(eventually, lambda: any(map(is_busy, workers())))
    assert "strongest" in (await read(GOOD)).text
    assert not slow.done()
    slow.cancel()


async def test_a_killed_worker_costs_at_most_one_error(read):
    await read(GOOD)
    workers()[0].kill()
    eventually(lambda: not workers())
    await asyncio.sleep(0.1)
    assert "strongest" in (await read(GOOD)).text

    call = asyncio.create_task(read(reply(SLOW)))
    assert await asyncio.to_thread(eventually, lambda: any(map(is_busy, workers())))
    workers()[0].kill()
    assert (await call).error.code == "WEB_UNREADABLE"
    assert "strongest" in (await read(GOOD)).text


async def test_closing_aborts_what_is_being_converted(read, tools):
    call = asyncio.create_task(read(reply(SLOW)))
    assert await asyncio.to_thread(eventually, lambda: any(map(is_busy, workers())))
    await tools.aclose()
    assert (await call).error.code == (await read(GOOD)).error.code == "WEB_ABORTED"
    assert not workers()


async def test_cancelling_stops_the_conversion(read):
    call = asyncio.create_task(read(reply(SLOW)))
    assert await asyncio.to_thread(eventually, lambda: any(map(is_busy, workers())))
    call.cancel()
    assert await asyncio.to_thread(eventually, lambda: not workers())


SCRIPT = """
import asyncio, sys
from webseam.tools import WebTools
tools = WebTools.load(local={"allow_private": True})
for url in sys.argv[1:]:
    print(asyncio.run(tools.call("web_fetch", {"url": url})).text)
"""


def test_a_script_needs_no_main_guard_nor_one_loop_nor_a_close(site, tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    site.add("*", GOOD)
    command = [sys.executable, script, f"{site.url}/1", f"{site.url}/2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout.count("strongest"), done.stderr, done.returncode) == (2, "", 0)


def test_a_busy_worker_does_not_outlive_a_killed_parent(site):
    with subprocess.Popen([sys.executable, "-c", SCRIPT, site.add("/", reply(SLOW))]) as parent:
        assert eventually(lambda: any(map(is_busy, workers(parent.pid))), 20)
        [worker] = workers(parent.pid)
        parent.kill()
    assert eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 5)
