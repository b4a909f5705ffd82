"""Several `index` runs on one site."""

import asyncio
import subprocess
import threading
import time
from collections import Counter
from itertools import pairwise

import pytest

from tests.site.conftest import shared_reader  # noqa: F401
from tests.site.pages import page, requested, text
from tests.support.command import WEBSEAM
from tests.support.servers import eventually, in_turn, reply
from webseam.site import Crawler, SiteIndex
from webseam.web import Settings, WebError

pytestmark = pytest.mark.postgres

PATHS = [f"/{number}" for number in range(24)]


class Mill:
    """A site whose pages answer only once `runs` runs have come, and that watches its load."""

    def __init__(self, site):
        self.site, self.runs, self.robots = site, 1, ""
        self.open, self.loads, self.times = set(), [], []
        self.go_on = threading.Event()
        self.go_on.set()
        site.routes = {"/": page("Home", *PATHS), "/robots.txt": lambda to: text(self.robots)(to)}
        self.serve({path: page(f"Stone{path[1:]}") for path in PATHS})

    def serve(self, routes):
        self.site.routes |= {path: self._watched(route) for path, route in routes.items()}

    def expect(self, runs):
        self.site.heard.clear()
        self.runs = runs

    @property
    def arrived(self):
        return requested(self.site).count("/robots.txt")

    def reads(self):
        return Counter(path for path in requested(self.site) if path in ["/", *PATHS])

    def _watched(self, route):
        def answer(handler):
            self.open.add(handler)
            self.loads.append(len(self.open))
            self.times.append(time.monotonic())
            eventually(lambda: self.arrived >= self.runs and self.go_on.is_set(), 60)
            time.sleep(0.05)
            self.open.remove(handler)
            route(handler)

        return answer


@pytest.fixture
def mill(site):
    return Mill(site)


@pytest.fixture
def together(shared_reader, url, mill):  # noqa: F811
    """The report or the error of each of some runs."""

    async def run(runs=3, **table):
        mill.expect(runs)
        crawlers = [Crawler(shared_reader, Settings.load(site=table)) for _ in range(runs)]
        indexing = (crawler.index(mill.site.url) for crawler in crawlers)
        return await asyncio.gather(*indexing, return_exceptions=True)

    return run


def held():
    return [(each.pages, each.is_unfinished) for each in SiteIndex.load().sites()]


async def test_each_page_is_read_once_by_one_of_them(together, mill):
    reports = await together()
    assert mill.reads() == dict.fromkeys(["/", *PATHS], 1)
    assert sum(report.read for report in reports) == 25
    assert sum(report.read > 1 for report in reports) > 1
    assert (held(), max(mill.loads)) == ([(25, False)], 4)


async def test_max_pages_is_for_all_together(together, mill):
    reports = await together(max_pages=10)
    assert (mill.reads().total(), held()) == (10, [(10, False)])
    assert all("10 pages" in report.stopped for report in reports)


async def test_a_crawl_delay_holds_across_them(together, mill):
    await together(1, max_pages=2)  # The pages answer at once, as a run waits for each.
    mill.robots, mill.times[:], mill.loads[:] = "User-agent: *\nCrawl-delay: 0.2", [], []
    runs = asyncio.ensure_future(together(max_pages=12))
    await asyncio.sleep(0)
    mill.runs = 1
    assert sum(report.read > 0 for report in await runs) > 1
    assert max(mill.loads) == 1
    assert min(later - earlier for earlier, later in pairwise(mill.times)) >= 0.2


async def test_a_pause_that_one_is_asked_for_holds_back_all(together, mill):
    mill.serve({"/8": in_turn(reply("", 429, **{"retry-after": "2"}), page("Stone8"))})
    await together()
    assert max(later - earlier for earlier, later in pairwise(mill.times[8:])) > 1.5
    assert held() == [(25, False)]


async def test_a_refresh_is_taken_once(together, mill):
    await together(1)
    mill.site.routes["/"] = page("Home", *PATHS[1:])
    mill.serve(
        {"/1": reply("", 404), "/2": page("Stone2", head="<meta name=date content=2020-01-01>")}
    )
    reports = await together()
    removed = [url.removeprefix(mill.site.url) for each in reports for url in each.changes.removed]
    assert (removed, held()) == (["/0", "/1"], [(23, False)])
    assert sum(len(report.changes.changed) for report in reports) == 1


async def test_a_site_in_trouble_is_refused_by_all_and_kept(together, mill):
    await together(1)
    mill.serve(dict.fromkeys(PATHS, page("Back soon")))
    errors = await together()
    assert [isinstance(each, WebError) and each.code for each in errors] == ["WEB_SITE_CHANGED"] * 3
    mill.serve({path: page(f"Stone{path[1:]}") for path in PATHS})
    [report] = await together(1)
    assert (report.changes.changed, held()) == ([], [(25, False)])


@pytest.mark.parametrize("victim", [0, 1], ids=["the first", "one that joined"])
def test_the_others_finish_when_one_is_killed(victim, url, mill):
    command = [WEBSEAM, "index", mill.site.url, "--allow-private"]
    mill.expect(3)
    runs = []
    try:
        for count in (1, 2, 3):
            runs.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            assert eventually(lambda count=count: mill.arrived == count, 60)
        assert eventually(lambda: mill.reads().total() > 12, 60)
        mill.go_on.clear()
        runs.pop(victim).kill()
        mill.go_on.set()
        assert [run.wait(90) for run in runs] == [0, 0]
    finally:
        for run in runs:
            run.kill()
    assert held() == [(25, False)]
    assert 25 <= mill.reads().total() <= 25 + 4  # What it had under way is read again.
