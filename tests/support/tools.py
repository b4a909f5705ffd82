"""Fixtures for the tools and the reader under them."""

import asyncio
import contextlib

import pytest

from webseam.read import _reader
from webseam.read._settings import ReadLimits
from webseam.read._workers.pool import Workers
from webseam.tools import WebTools


class _LastingWorkers(Workers):
    async def aclose(self):
        pass


@pytest.fixture(scope="module")
def shared_workers():
    """Give a module's readers one pool, since starting a process takes longer than most tests."""
    workers = _LastingWorkers(ReadLimits())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_reader, "Workers", lambda _limits: workers)
        yield
    asyncio.run(Workers.aclose(workers))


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
