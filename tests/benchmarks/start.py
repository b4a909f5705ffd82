"""Cold starts beside trafilatura's command, in one run: `make bench-start DATA=...`.

Each command is a new process with its bytecode cached. `webseam fetch` gets a real page from a
loopback server, and trafilatura the same page on standard input. They take turns, each page's best
round counts, and the figure is the median page's. Exits 1 if the ratio is over its limit.
"""

import asyncio
import os
import platform
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from packages.extract.training.wcxb import load
from tests.benchmarks.gateway import proxies
from tests.benchmarks.gateway.load import instant_upstream
from tests.gateway.running import clean_environment
from tests.support.servers import Site, reply

PAGES = 15
ROUNDS = 3
LIMIT = 1.6
PROGRAMS = Path(sys.executable).parent


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(program, *args, stdin=b""):
    """Return the seconds that a command takes, on the clock and in all of its processes' CPU."""
    # A shell of scripts would otherwise start Chromium, which is measured elsewhere.
    environment = clean_environment(PYTHONDONTWRITEBYTECODE="", WEBSEAM_READ_RENDER="never")
    started, cpu_before = time.perf_counter(), cpu_of_children()
    command = [PROGRAMS / program, *args]
    subprocess.run(command, input=stdin, capture_output=True, env=environment, check=True)
    return time.perf_counter() - started, cpu_of_children() - cpu_before


def best_of_the_rounds(url, page):
    """Return webseam's seconds and CPU seconds for one page, and then trafilatura's."""
    rounds = [
        (
            *timed("webseam", "fetch", url, "--allow-private"),
            *timed("trafilatura", "--markdown", stdin=page),
        )
        for _ in range(ROUNDS)
    ]
    return [min(figures) for figures in zip(*rounds, strict=True)]


async def gateway_seconds():
    starts = []
    async with instant_upstream() as upstream:
        for _ in range(2 * ROUNDS):
            async with proxies.webseam(upstream) as gateway:
                starts.append(gateway.start_seconds)
    return min(starts)


def main(data):
    samples = load(data)
    pages = [samples[len(samples) * n // PAGES].html.encode() for n in range(PAGES)]
    print(f"{PAGES} pages, Python {platform.python_version()}, {os.cpu_count()} cores")
    print(f"Other work was using {psutil.cpu_percent(2):.0f}% of the machine before the run.")
    with Site() as site:
        rows = [best_of_the_rounds(site.add("/", reply(page)), page) for page in pages]
    ours, our_cpu, theirs, their_cpu = map(statistics.median, zip(*rows, strict=True))
    gateway = asyncio.run(gateway_seconds())

    print(f"{'':36}{'seconds':>8}{'ratio':>8}{'CPU':>8}")
    print(f"{'trafilatura --markdown':36}{theirs:8.2f}{1:8.2f}{their_cpu:8.2f}")
    print(f"{'webseam fetch':36}{ours:8.2f}{ours / theirs:8.2f}{our_cpu:8.2f}  (limit {LIMIT})")
    print(f"{'webseam serve, to its first answer':36}{gateway:8.2f}{gateway / theirs:8.2f}")
    return ours / theirs <= LIMIT


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
