"""Pages a second for `read_many`, beside httpx with trafilatura: `make bench-reading DATA=...`.

Both read the same real pages from one loopback server, into Markdown with metadata, on all the
cores here. Each is timed from a cold start to its last page, in turns, and the best run counts.
"""

import asyncio
import multiprocessing
import os
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import httpx
import trafilatura

from packages.extract.training.wcxb import load
from webseam.read import WebPage, WebReader

PAGES = 600
ROUNDS = 2
PEER_CONNECTIONS = 16
CORES = os.cpu_count()


def serve(listener, pages):
    async def answer(reader, writer):
        while request := await reader.read(65536):
            page = pages[int(request.split()[1][1:])]
            head = "HTTP/1.1 200 OK\r\ncontent-type: text/html; charset=utf-8\r\n"
            writer.write(f"{head}content-length: {len(page)}\r\n\r\n".encode() + page)

    async def forever():
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


async def with_webseam(urls):
    settings = {"local": {"allow_private": True}, "read": {"render": "never"}}
    async with WebReader.load(os.devnull, **settings) as reader:
        return sum([isinstance(outcome, WebPage) async for outcome in reader.read_many(urls)])


def peer_markdown(html, url):
    options = {"output_format": "markdown", "include_links": True, "with_metadata": True}
    return trafilatura.extract(html, url=url, include_comments=False, **options)


async def with_peer(urls):
    waiting = iter(urls)

    async def read_on():
        count = 0
        for url in waiting:
            html = (await client.get(url)).text
            await asyncio.wrap_future(pool.submit(peer_markdown, html, url))
            count += 1
        return count

    with ProcessPoolExecutor(CORES) as pool:
        async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
            return sum(await asyncio.gather(*(read_on() for _ in range(PEER_CONNECTIONS))))


def main(data):
    os.environ["no_proxy"] = "*"
    samples = load(data)
    pages = [samples[len(samples) * n // PAGES].html.encode() for n in range(PAGES)]
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=(listener, pages), daemon=True).start()
    urls = [f"http://127.0.0.1:{listener.getsockname()[1]}/{n}" for n in range(PAGES)]

    rates = {with_webseam: 0, with_peer: 0}
    for read in [*rates] * ROUNDS:
        started = time.perf_counter()
        count = asyncio.run(read(urls))
        rates[read] = max(rates[read], count / (time.perf_counter() - started))
    ours, theirs = rates.values()
    print(f"{PAGES} pages on {CORES} cores, in pages a second:")
    print(f"read_many {ours:.0f}, httpx with trafilatura {theirs:.0f}: {ours / theirs:.1f} times")


if __name__ == "__main__":
    main(sys.argv[1])
