"""Fixtures for the tools and the reader under them."""

import contextlib

import pytest

from webseam.tools import WebTools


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
