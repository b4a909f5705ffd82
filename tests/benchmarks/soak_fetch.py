"""100,000 mixed fetches against a faulty site on loopback: python -m tests.benchmarks.soak_fetch

Some are documents, and some need the browser. Workers are killed at random, and the shared store
is killed and later frozen. Every page holds its own number, so an answer that reaches the wrong
caller is seen. The run fails if a call ends in anything but a result or a coded error, or if
resources keep growing.
"""

import asyncio
import collections
import contextlib
import ctypes
import gc
import gzip
import multiprocessing
import os
import random
import socket
import struct
import sys
import time

import psutil

from tests.extract import composed
from tests.support.processes import children_running
from tests.support.valkey import ValkeyServer
from webseam.tools import WebTools

CALLERS = 32
STEPS = 10
MAX_SECONDS = 2400
KILLS_PER_CALL = 0.0005
BOMB = gzip.compress(b"a" * 30_000_000)
WEIGHTS = {
    "page": 30, "text": 15, "gzip": 8, "redirect": 5, "shared": 15, "missing": 3, "find": 2,
    "docx": 1, "csv": 1, "pdf": 0.5, "shell": 0.06,
    "loop": 1, "reset": 5, "stall": 0.3, "drip": 0.3, "chunks": 4, "short": 4, "surplus": 3,
    "noise": 3, "garbage": 1, "damaged": 0.05, "bomb": 0.03, "leave": 0.3,
}  # fmt: skip
SOUND = {"page", "text", "gzip", "redirect", "shared", "missing", "find", "docx", "csv", "pdf"}
# How far above its peak in the first half each resource may end.
SLACK = {
    "MB": 30, "thousand objects": 50, "descriptors": CALLERS, "tasks": 4, "threads": 8,
    "processes": 4,
}  # fmt: skip


def http(body, status=200, type="text/html", more="", length=None):
    head = f"HTTP/1.1 {status} X\r\ncontent-type: {type}\r\n{more}"
    return f"{head}content-length: {length or len(body)}\r\n\r\n".encode() + body


def answer(kind, number):
    mark = f"Token {number} end.".encode()
    page = b"<nav><a href=/>Home</a></nav><article><p>" + mark + b"<p>The tide turns." * 50
    noise = random.Random(number).randbytes(3000)
    match kind:
        case "text":
            return http(mark, type="text/plain")
        case "gzip":
            return http(gzip.compress(page), more="content-encoding: gzip\r\n")
        case "redirect" | "loop":
            target = "page" if kind == "redirect" else "loop"
            return http(b"", 302, more=f"location: /{target}/{number}\r\n")
        case "missing":
            return http(page, 404)
        case "chunks":
            return b"HTTP/1.1 200 X\r\ntransfer-encoding: chunked\r\n\r\nzz\r\n" + mark
        case "short":
            return http(page, length=len(page) + 99)
        case "surplus":  # A second reply that nobody asked for, left on a kept connection.
            return http(page) + http(b"Token 0 end.")
        case "noise":
            return noise
        case "garbage":
            return http(noise)
        case "shell":
            script = b"document.querySelector('#app').innerHTML = `%s`" % page
            return http(b"<div id=app></div><script type=module>%s</script>" % script)
        case "docx":
            document = composed.docx(composed.paragraph(composed.run(mark.decode())))
            return http(document, type="application/octet-stream")
        case "csv":
            return http(b"note,height\n" + mark + b",3\n", type="text/csv")
        case "pdf":
            return http(composed.pdf(composed.lines(mark.decode())), type="application/pdf")
        case "damaged":
            return http(b"%PDF-1.7\n" + noise, type="application/pdf")
        case "bomb":
            return http(BOMB, type="text/plain", more="content-encoding: gzip\r\n")
    return http(page)


async def misbehave(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.IncompleteReadError):
        while True:
            request = await reader.readuntil(b"\r\n\r\n")
            _, kind, number, *_ = f"{request.split()[1].decode()}/0".split("/")
            if kind == "reset":
                linger = struct.pack("ii", 1, 0)
                writer.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, linger
                )
                return writer.transport.abort()
            if kind == "stall":
                return await reader.read()
            if kind == "drip":
                writer.write(http(b"", length=10**6))
                while not reader.at_eof():
                    writer.write(b"x")
                    await writer.drain()
                    await asyncio.sleep(0.05)
                return None
            writer.write(answer(kind, int(number)))
            if kind in ("chunks", "short", "noise"):
                return None


def serve(listener):
    async def forever():
        await (await asyncio.start_server(misbehave, sock=listener)).serve_forever()

    asyncio.run(forever())


def workers():
    return children_running("_worker.py")


def empty_cache(tools):
    """The cache holds now a few bombs and now thousands of pages, which would hide a leak."""
    tools.reader._cache._recent.clear()
    gc.collect()
    with contextlib.suppress(AttributeError):  # Only glibc has it, and keeps freed memory.
        ctypes.CDLL(None).malloc_trim(0)


def resources():
    me = psutil.Process()
    return {
        "MB": me.memory_info().rss // 2**20,
        "thousand objects": sys.getallocatedblocks() // 1000,
        "descriptors": me.num_fds(),
        "tasks": len(asyncio.all_tasks()),
        "threads": me.num_threads(),
        "processes": len(me.children()),
    }


async def call(tools, origin, number, chance):
    [kind] = chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
    number = number // 200 + 1 if kind == "shared" else number
    if chance.random() < KILLS_PER_CALL and (running := workers()):
        with contextlib.suppress(psutil.Error):
            chance.choice(running).kill()
    arguments = {"url": f"{origin}/{kind}/{number}", "find": "Token" if kind == "find" else None}
    patience = chance.uniform(0, 0.1) if kind == "leave" else 90
    try:
        result = await asyncio.wait_for(tools.call("web_fetch", arguments), patience)
    except TimeoutError:
        assert kind == "leave", f"{kind} {number} hung"
        return "left"
    if result.is_error:
        assert "Report this" not in result.text, result.text
        assert kind not in SOUND or "the converter stopped" in result.text, result.text
        return result.error.code
    if kind == "shell" and "Rendering it failed" in result.text:
        return "not rendered"
    assert kind in ("garbage", "bomb") or f"Token {number} end." in result.text, (kind, result.text)
    return "rendered" if result.data["provider"] == "browser" else "result"


async def soak(origin, count, store):
    outcomes, samples, chance = collections.Counter(), [], random.Random(1)
    mishaps = {3: store.stop, 4: store.start, 6: store.freeze, 7: store.thaw}

    async def caller(numbers):
        for number in numbers:
            outcomes[await call(tools, origin, number, chance)] += 1

    settings = {
        "store_url": store.url,
        "local": {"allow_private": True, "timeout": 3},
        "browser": {"timeout": 30},
    }
    async with asyncio.timeout(MAX_SECONDS), WebTools.load(os.devnull, **settings) as tools:
        tools.web.choose("fetch", "browser")  # Or say how to install it.
        for step in range(STEPS):
            numbers = iter(range(step * count // STEPS + 1, (step + 1) * count // STEPS + 1))
            callers = asyncio.gather(*(caller(numbers) for _ in range(CALLERS)))
            if step in mishaps:
                await asyncio.sleep(1)
                await asyncio.to_thread(mishaps[step])
            await callers
            empty_cache(tools)
            samples.append(resources())
            print(outcomes.total(), samples[-1], flush=True)
    print(dict(outcomes.most_common()), "\nafter closing:", resources())
    assert not psutil.Process().children()[2:], "Only the site and the store may be left."
    assert outcomes["rendered"] > 10 * outcomes["not rendered"]
    assert store.client().dbsize() > 0, "The store was not used again."
    for name, slack in SLACK.items():
        first_half = max(sample[name] for sample in samples[: STEPS // 2])
        assert samples[-1][name] <= first_half + slack, name


def main():
    os.environ["no_proxy"] = "*"
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    count, started = int(sys.argv[1]) if sys.argv[1:] else 100_000, time.monotonic()
    with ValkeyServer() as store:
        asyncio.run(soak(f"http://127.0.0.1:{listener.getsockname()[1]}", count, store))
    print(f"Passed in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
