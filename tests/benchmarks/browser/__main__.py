"""Time a rendered page beside plain Playwright waiting for an idle network, on loopback.

Both drive the same Chromium and give each page a new context. Cold is the first page, with the
browser's start; warm is each later one. Exits 1 if ours is the slower, or misses a page's text.
"""

import asyncio
import contextlib
import statistics
import sys
import time
from collections import defaultdict

from playwright.async_api import async_playwright

from tests.benchmarks.browser import apps
from tests.support.servers import Site
from webseam.fetch.browser import BrowserFetch
from webseam.fetch.browser._chromium import find_executable
from webseam.web import WebFetchRequest

PASSES = 3
COLD = "cold (React)"
# Playwright turns background networking off by itself. This leaves it no name to look up either.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextlib.asynccontextmanager
async def webseam():
    provider = BrowserFetch(allow_private=True)

    async def read(url):
        return (await provider.download(WebFetchRequest(url))).content

    async with contextlib.aclosing(provider):
        yield read


@contextlib.asynccontextmanager
async def playwright():
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(
            executable_path=find_executable(""), args=[LOOPBACK_ONLY]
        )

        async def read(url):
            async with await browser.new_context() as context:
                page = await context.new_page()
                await page.goto(url, wait_until="networkidle")
                return await page.content()

        async with browser:
            yield read


async def one_pass(contender, urls):
    """Yield each row's name, its seconds, and whether the page's last words were read."""
    started = time.perf_counter()
    async with contender() as read:
        for row, url in {COLD: urls["React"], **urls}.items():
            html = await read(url)
            yield row, time.perf_counter() - started, apps.LAST_WORDS in html
            started = time.perf_counter()


async def main():
    apps.build()
    seconds, missed = defaultdict(list), defaultdict(int)
    with Site() as site:
        urls = apps.serve(site)
        for contender in (webseam, playwright) * PASSES:
            async for row, taken, is_whole in one_pass(contender, urls):
                seconds[row, contender].append(taken)
                missed[contender] += not is_whole

    print(f"{'median seconds':14}  webseam  Playwright  ratio")
    ratios = []
    for row in (COLD, *urls):
        ours, theirs = (statistics.median(seconds[row, each]) for each in (webseam, playwright))
        ratios.append(theirs / ours)
        print(f"{row:14}  {ours:7.2f}  {theirs:10.2f}  {ratios[-1]:5.2f}")
    print(f"{'pages missed':14}  {missed[webseam]:7}  {missed[playwright]:10}")
    cold, *warm = ratios
    return cold > 1 and statistics.geometric_mean(warm) > 1 and not missed[webseam]


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
