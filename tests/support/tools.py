"""Fixtures for the tools, the reader under them and the command over them."""

import asyncio
import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from tests.support.command import environment
from webseam.cli import _main
from webseam.read import _reader
from webseam.read._settings import ReadLimits
from webseam.read._workers.pool import Workers
from webseam.tools import WebTools


class _LastingWorkers(Workers):
    """A pool that outlives each test, and so takes on no test's PATH."""

    _PATH = os.environ["PATH"]

    def _start(self):
        with patch.dict(os.environ, PATH=self._PATH):
            return super()._start()

    async def aclose(self):
        pass


@pytest.fixture(scope="session")
def lasting_workers():
    yield (workers := _LastingWorkers(ReadLimits()))
    asyncio.run(Workers.aclose(workers))


@pytest.fixture
def shared_workers(lasting_workers, monkeypatch):
    """Give readers the run's one pool, since starting a process takes longer than most tests."""
    monkeypatch.setattr(_reader, "Workers", lambda _limits: lasting_workers)


@pytest.fixture
def command(capsys, monkeypatch):
    """Run the command in this process, where starting and ending are not the subject.

    It takes and gives what `tests.support.command.webseam` does.
    """
    monkeypatch.setattr(_main, "start_converter", lambda: None)
    monkeypatch.setattr(_main, "quick_imports", contextlib.nullcontext)

    def run(*args, **environ):
        with monkeypatch.context() as changes, ThreadPoolExecutor(1) as thread:
            for name, value in environment(**environ).items():
                changes.setenv(name, value)
            try:  # The command starts an event loop, and an async test has one on this thread.
                status = thread.submit(_main.main, list(map(str, args))).result()
            except SystemExit as usage:
                status = usage.code
        said = capsys.readouterr()
        return SimpleNamespace(returncode=status, stdout=said.out, stderr=said.err)

    return run


@pytest.fixture
async def load():
    """Make tools that may read loopback, with `[tools]` settings as keywords."""
    async with contextlib.AsyncExitStack() as stack:

        def make(**settings):
            tools = WebTools.load(tools=settings, local={"allow_private": True, "redirects": "any"})
            return stack.push_async_exit(tools)

        yield make


@pytest.fixture
def tools(load):
    return load()


@pytest.fixture
def read(tools, site):
    """Serve a route at a new path and read it through `web_fetch`."""

    def run(route, **arguments):
        url = site.add(f"/{len(site.routes)}", route)
        return tools.call("web_fetch", {"url": url, **arguments})

    return run


@pytest.fixture
def reader(tools):
    return tools.reader
