"""Whatever befalls a site, and however runs end and overlap, no stored page is lost."""

import asyncio
import random
from contextlib import suppress
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from tests.site.shelves import Folder, Index
from tests.site.troubles import LONG, catalogue, chinese, layout, name_of, prose
from webseam.read import WebPage
from webseam.read._visiting import Edition, Visited
from webseam.site import Crawler
from webseam.web import Download, Settings, WebError

pytestmark = pytest.mark.usefixtures("many_runs")

ORIGIN = "https://mill.example"
NOTICES = (
    "Back soon. Request id {id:x}",
    "Sorry, {path} was not found on this server",
    LONG + " {path} {id}",
    "系统正在维护，请稍后再访问 {path}。请求编号：{id:x}",
)
FOOTER = "The mill is open on weekdays, and its shop sells flour, bread and spare parts of oak."


class Mill:
    """A site in memory, which stands in for the reader so that many runs are quick."""

    url = ORIGIN
    _settings = None
    _ranker = SimpleNamespace(is_on=False)

    def __init__(self, chance):
        self.chance = chance
        self.links = layout("abcd"[: chance.randint(1, 4)], chance.choice([0, 1, 5, 7]))
        self.write = chance.choice([prose, chinese, catalogue])
        self.footer = chance.choice(["", FOOTER])
        self.editions = dict.fromkeys(self.links, 0)
        self.trouble, self.troubled = None, set()
        self.on_request = lambda: None
        self.web = self

    def text(self, path):
        return self.write(f"{path} {self.editions[path]}")

    def page(self, path, title, words, links=(), status=200):
        return WebPage(
            url=ORIGIN + path,
            status_code=status,
            title=title,
            markdown=f"# {title}\n\n{words}\n\n{self.footer}",
            links=tuple(ORIGIN + link for link in links),
        )

    async def download(self, url, **_):
        return Download(url=url, status_code=404, content=b"")

    download_robots = download

    async def _visit(self, url, earlier, *_, **__):
        page = await self.read(url)
        content = repr((page.title, page.markdown, page.links))
        edition = Edition.of(Download(url=page.url, status_code=200, content=content))
        if page.status_code != 200:
            return Visited(page, None)
        return Visited(None if edition == earlier else page, edition)

    async def read(self, url):
        self.on_request()
        for _ in range(self.chance.randint(1, 4)):  # Replies come in any order.
            await asyncio.sleep(0)
        path = url.removeprefix(ORIGIN)
        if path in self.troubled:
            return self.trouble(path)
        if path.startswith("/login"):
            return self.page(path, "Sign in", "Give your name and your password.")
        if path not in self.editions:
            return self.page(path, "", "", status=404)
        return self.page(path, name_of(path), self.text(path), self.links[path])

    def break_down(self):
        """Much of the site fails in one way: all of it, all but its start, or a large folder."""
        chance, paths = self.chance, set(self.editions)
        folder = {path for path in paths if path.startswith("/a/")}
        extents = [each for each in (paths - {"/"}, folder) if len(each) >= 5]
        self.troubled = chance.choice([paths, *extents])
        words, status = chance.choice(NOTICES), chance.choice([401, 403, 404, 410, 500])
        menu = chance.choice([[], ["/", "/a/"], ["/login?next={}"]])

        def notice(path):
            said = words.format(path=path, id=chance.getrandbits(64))
            return self.page(path, "Mill", said, [link.format(quote(path)) for link in menu])

        self.trouble = chance.choice([
            notice,
            notice,
            lambda path: self.page(path, "", "", status=status),
            lambda path: self.page(f"/login?next={quote(path)}", "Sign in", "Who are you?"),
        ])  # fmt: skip

    def change(self):
        """The site is well again, with some or all pages edited, and perhaps one gone."""
        self.troubled = set()
        share = self.chance.choice([0.3, 1])
        for path in self.editions:
            self.editions[path] += self.chance.random() < share
        leaves = [path for path in self.editions if not path.endswith("/")]
        if len(leaves) > 3 and self.chance.random() < 0.5:
            del self.editions[self.chance.choice(leaves)]


async def some_run(kept, mill):
    """A run that is whole, or cut by a limit, or killed, or has a rival."""
    kind = mill.chance.choice(["whole", "limited", "killed", "rivalled"])
    limit = mill.chance.randint(1, len(mill.editions))
    runs = [asyncio.create_task(kept.run(max_pages=limit if kind == "limited" else None))]
    requests = iter(range(limit, -(10**6), -1))

    def on_request():
        if next(requests) == 1 and kind == "killed":
            runs[0].cancel()
        elif len(runs) == 1 and kind == "rivalled":
            runs.append(asyncio.create_task(kept.run()))

    mill.on_request = on_request
    for run in runs:
        with suppress(WebError, asyncio.CancelledError):
            await run
    mill.on_request = lambda: None


def letters(text):
    return "".join(filter(str.isalnum, text))


@pytest.mark.parametrize("seed", range(15))
async def test_trouble_changes_nothing_and_a_sound_run_mends_all(seed, tmp_path):
    mill = Mill(random.Random(seed))
    shelf = Folder if seed % 3 == 0 else Index
    file = tmp_path / "kept"
    crawler = Crawler(mill, Settings.load(site={"path": str(file)}))
    kept = shelf(crawler, mill, file)
    await kept.run()
    for _ in range(3):
        before = kept.pages()
        mill.break_down()
        for _ in range(3):
            await some_run(kept, mill)
            assert kept.pages() == before

        mill.change()
        await some_run(kept, mill)
        if (await kept.run()).resumed:  # It may only have finished one from before the change.
            await kept.run()
        pages = kept.pages()
        assert all(letters(mill.text(path)) in letters(pages[path]) for path in mill.editions)
        assert pages.keys() == mill.editions.keys()
