"""Measure the gateway beside LiteLLM's proxy, in one run and on loopback.

Both get the same requests for the same scripted upstream, one worker each. Exits 1 if a ratio
falls short of its target.
"""

import asyncio
import os
import platform
import statistics
import sys
import time

import psutil

from tests.benchmarks.gateway.harvester import harvester_seconds
from tests.benchmarks.gateway.load import LONG, SHORT, Connection, instant_upstream, request
from tests.benchmarks.gateway.proxies import install_litellm, litellm, webseam

PASSES = 3
SERIAL_REQUESTS, SERIAL_SECONDS = 100, 2  # Whichever comes first.
CLIENTS, LOAD_SECONDS = 32, 3
STREAMS = 500


async def median_ms(port, data):
    async with Connection(port) as connection:
        times = []
        while len(times) < SERIAL_REQUESTS and sum(times) < SERIAL_SECONDS:
            started = time.perf_counter()
            await connection.expect_answer(data)
            times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


async def under_load(proxy, data):
    """Return the requests a second, and the CPU time of each, which other work disturbs less."""

    async def client():
        async with Connection(proxy.port) as connection:
            done = 0
            while time.perf_counter() < started + LOAD_SECONDS:
                await connection.expect_answer(data)
                done += 1
            return done

    started, cpu_before = time.perf_counter(), proxy.cpu_seconds()
    done = sum(await asyncio.gather(*(client() for _ in range(CLIENTS))))
    seconds, cpu_seconds = time.perf_counter() - started, proxy.cpu_seconds() - cpu_before
    return done / seconds, cpu_seconds / done * 1000


async def one_pass(start, upstream):
    async with start(upstream) as proxy:

        async def added_ms(data):
            return await median_ms(proxy.port, data) - await median_ms(upstream, data)

        figures = {"start-up, s": proxy.start_seconds}
        for streamed, kind in ((False, "plain"), (True, "streamed")):
            short, long = request(streamed, SHORT), request(streamed, LONG)
            await median_ms(proxy.port, short)  # Warms it up.
            figures[f"added latency, {kind}, ms"] = await added_ms(short)
            figures[f"1,000 tokens, {kind}, ms"] = await added_ms(long)
            rate, cpu_ms = await under_load(proxy, short)
            figures |= {f"{kind} requests/s": rate, f"CPU a request, {kind}, ms": cpu_ms}
        return figures | {"memory, MB": proxy.megabytes()}


async def hold_streams(upstream):
    """Return the memory in use while every stream is open, once all have finished well."""
    async with webseam(upstream) as proxy:
        all_open = asyncio.Barrier(STREAMS + 1)

        async def client():
            async with Connection(proxy.port) as connection:
                await connection.start(request(True, "hold"))
                await all_open.wait()
                assert b"[DONE]" in await connection.rest()

        clients = asyncio.gather(*(client() for _ in range(STREAMS)))
        await asyncio.wait_for(all_open.wait(), 60)
        megabytes = proxy.megabytes()
        async with Connection(upstream) as connection:
            await connection.expect_answer(request(False, "release"))
        await asyncio.wait_for(clients, 60)
        return megabytes


def report(ours, theirs):
    print(f"{'median of the passes':32}{'webseam':>10}{'LiteLLM':>10}{'ratio':>8}{'target':>8}")
    met = True
    for name in ours[0]:
        mine, peer = (statistics.median(run[name] for run in runs) for runs in (ours, theirs))
        ratio = mine / peer if name.endswith("/s") else peer / mine
        target = 4 if name.startswith("memory") else 5
        met &= ratio >= target
        print(f"{name:32}{mine:10.2f}{peer:10.2f}{ratio:8.1f}{target:8}")
    return met


async def main():
    version = install_litellm()
    print(f"LiteLLM {version}, Python {platform.python_version()}, {os.cpu_count()} cores")
    print(f"Other work was using {psutil.cpu_percent(2):.0f}% of the machine before the run.")
    ours, theirs = [], []
    async with instant_upstream() as upstream:
        for _ in range(PASSES):
            ours.append(await one_pass(webseam, upstream))
            theirs.append(await one_pass(litellm, upstream))
        met = report(ours, theirs)
        print(f"{STREAMS} streams were open at once, in {await hold_streams(upstream):.0f} MB.")
    print(f"Other work was using {psutil.cpu_percent(2):.0f}% of the machine after the run.")
    print(f"{'harvester, seconds':32}{'1 MB':>10}{'10 MB':>10}{'ratio':>8}{'limit':>8}")
    for shape, small, large in harvester_seconds():
        met &= large / small < 20
        print(f"{shape:32}{small:10.2f}{large:10.2f}{large / small:8.1f}{20:8}")
    return met


sys.exit(0 if asyncio.run(main()) else 1)
