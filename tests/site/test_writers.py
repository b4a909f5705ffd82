"""One writer holds a site at a time, and what it writes is its user's alone."""

import asyncio
import os
import stat
import threading
from contextlib import asynccontextmanager

import pytest

from tests.site.pages import page
from webseam.site import SiteIndex


@pytest.fixture
def under_way(crawler, site):
    """A run that waits for its last page until the block ends."""
    site.routes = {"/": page("Home", "wheel"), "/wheel": page("Wheel", "weir")}

    @asynccontextmanager
    async def run():
        reached, go_on = threading.Event(), threading.Event()
        site.routes["/weir"] = lambda handler: (reached.set(), go_on.wait(), page("Weir")(handler))
        task = asyncio.create_task(crawler().index(site.url))
        await asyncio.to_thread(reached.wait, 60)
        try:
            yield
        finally:
            go_on.set()
            await task

    return run


async def test_a_site_has_one_writer(under_way, crawler, site, index_file, fails):
    index = SiteIndex(index_file)
    async with under_way():
        with fails("WEB_INDEX_BUSY", "Another run"):
            await crawler().index(f"{site.url}/index.html")
        with fails("WEB_INDEX_BUSY", "Another run"):
            index.remove(site.url)
    assert [(each.pages, each.is_unfinished) for each in index.sites()] == [(3, False)]
    assert index.remove(site.url) == 3


async def test_another_site_is_written_meanwhile(under_way, crawler, site, search):
    site.routes["/docs/"] = page("Gate")
    async with under_way():
        await crawler().index(f"{site.url}/docs/")
    assert sorted(await search("gate weir")) == ["/docs/", "/weir"]


def modes(folder):
    return {file.suffix: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()}


@pytest.mark.sqlite
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
async def test_the_index_and_the_files_beside_it_are_private(under_way, index_file, search):
    private = dict.fromkeys([".db", ".db-wal", ".db-shm", ".lock"], 0o600)
    async with under_way():
        assert modes(index_file.parent) == private
    index_file.chmod(0o644)
    async with under_way():
        assert modes(index_file.parent) == private
    index_file.chmod(0o640)
    await search("weir")
    assert modes(index_file.parent)[".db"] == 0o640
