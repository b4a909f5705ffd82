"""The browser starts on need, survives its pages, and leaves nothing behind."""

import asyncio
import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from tests.support.rendering import PROSE, page
from tests.support.servers import drip, eventually, reply
from webseam.fetch.browser._background import in_background
from webseam.web import WebFetchRequest

pytestmark = pytest.mark.browser


def chromium_of(provider):
    return provider._browser()._chromium


def processes_under(pid):
    return psutil.Process(pid).children(recursive=True)


def have_ended(processes):
    def has_ended(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return eventually(lambda: all(map(has_ended, processes)), 30)


async def test_an_endless_script_costs_one_error(render, site, fails):
    await render(site.add("/", page()))
    with fails("WEB_FETCH_TIMEOUT", "never ends"):
        await render(site.add("/endless", page(script="for (;;);")), timeout=1.5)
    assert PROSE in (await render(site.url)).content


async def test_a_crashed_tab_costs_one_error(render, site, fails):
    bomb = "const kept = []; for (;;) kept.push(new Array(4e6).fill(0.5))"
    with fails("WEB_BROWSER_FAILED", "too much memory"):
        await render(site.add("/bomb", page(script=bomb)))
    assert PROSE in (await render(site.add("/", page()))).content


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
async def test_memory_outside_the_heap_is_bounded_too(render, site):
    greedy = """
        const kept = [];
        try { while (kept.length < 4) kept.push(new ArrayBuffer(1e9)) } catch { say('Denied.') }"""
    assert "<p>Denied.</p>" in (await render(site.add("/", page(script=greedy)))).content


async def test_cancelling_at_any_moment_leaves_no_context_and_no_connection(browser, render, site):
    url = site.add("/", page(script="fetch('/slow')"))
    site.add("/slow", slow := drip())
    loading = asyncio.create_task(render(url))
    assert await asyncio.to_thread(slow.started.wait, 60)
    loading.cancel()
    assert await asyncio.to_thread(slow.left.wait, 30)
    for seconds in (0, 0.002, 0.01, 0.05, 0.15):
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(render(url), seconds)

    send = chromium_of(browser()).connection.browser.send
    while (await in_background(send("Target.getBrowserContexts")))["browserContextIds"]:
        await asyncio.sleep(0.05)  # A leak would make the test run out of time.
    assert PROSE in (await render(site.add("/next", page()))).content


async def test_pages_take_turns_and_a_killed_browser_is_replaced(browser, site, fails):
    provider = browser(own=True, max_pages=1)
    held = WebFetchRequest(site.add("/held", slow := drip()))
    first = asyncio.create_task(provider.download(held))
    second = asyncio.create_task(provider.download(WebFetchRequest(site.add("/", page()))))
    assert await asyncio.to_thread(slow.started.wait, 60)
    assert [heard.path for heard in site.heard] == ["/held"]

    killed = chromium_of(provider)
    processes = processes_under(killed._process.pid)
    processes[0].kill()
    with fails("WEB_BROWSER_FAILED", "Try again"):
        await first
    assert PROSE in (await second).content
    assert have_ended(processes)
    assert not killed._profile.exists()


def test_one_browser_serves_threads_and_successive_loops(browser, site):
    provider, request = browser(), WebFetchRequest(site.add("/", page()))
    pages = [asyncio.run(provider.download(request))]
    first = chromium_of(provider)
    thread = threading.Thread(target=lambda: pages.append(asyncio.run(provider.download(request))))
    thread.start()
    thread.join()
    assert [PROSE in each.content for each in pages] == [True, True]
    assert chromium_of(provider) is first


def test_an_idle_browser_ends_though_its_caller_s_loop_is_gone(browser, site, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "open-sesame")
    provider, seen = browser(own=True, idle_seconds=0.1), {}

    def look_at_the_browser(handler):
        chromium = chromium_of(provider)
        processes = processes_under(chromium._process.pid)
        seen.update(processes=processes, profile=chromium._profile, environ=processes[0].environ())
        seen.update(flags=" ".join(processes[0].cmdline()))
        reply("Plain text.", type="text/plain")(handler)

    asyncio.run(provider.download(WebFetchRequest(site.add("/", look_at_the_browser))))

    assert have_ended(seen["processes"])
    assert eventually(lambda: not seen["profile"].exists())
    assert "ACME_API_KEY" not in seen["environ"]
    assert ("--no-sandbox" in seen["flags"]) == (os.geteuid() == 0)


PARENT = """
import asyncio, os, sys
from webseam.fetch.browser import BrowserFetch
from webseam.web import WebFetchRequest

provider = BrowserFetch(allow_private=True, timeout=90)
asyncio.run(provider.download(WebFetchRequest(sys.argv[1])))
chromium = provider._browser()._chromium
if os.fork() == 0:
    print(chromium._process.pid, chromium._profile, flush=True)
sys.stdin.read()
"""


@pytest.mark.usefixtures("shared_browser")
def test_the_browser_dies_with_its_parent_even_if_a_fork_lives_on(site):
    command = [sys.executable, "-c", PARENT, site.add("/", page())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        launcher, profile = parent.stdout.readline().decode().split()
        processes = processes_under(int(launcher))
        parent.kill()
        assert have_ended(processes)
        assert eventually(lambda: not Path(profile).exists())


async def test_it_starts_however_long_the_temporary_folder_is(render, site, tmp_path, monkeypatch):
    (folder := tmp_path / ("t" * 100)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    assert "The moon" in (await render(site.add("/", reply("<p>The moon")), own=True)).content
