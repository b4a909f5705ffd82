"""Index manuals on loopback, and search them with the entries of their own back-of-book indexes.

    python -m tests.benchmarks.sites FOLDER [PACKAGE...] [--times 10]

Debian's packages are unpacked into FOLDER. A manual's index is kept from the crawler, and a query
is answered if a page that its entry points to is among the first five. The baseline is BM25 over
the same pages, whole. With `--times` the site is that many copies of the manual, which shows how
time and memory grow. Ranking is by words, unless WEBSEAM_SEMANTIC_ENABLED is true.
"""

import argparse
import asyncio
import functools
import os
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import closing, contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from selectolax.lexbor import LexborHTMLParser

from tests.benchmarks.debian import unpacked
from webseam.site import SiteIndex, SiteSearch
from webseam.web import WebSearchRequest

QUERIES = 500
INDEXES = {
    "python3.11-doc": "python3.11/html/genindex-all.html",
    "python-django-doc": "python-django-doc/html/genindex.html",
    "postgresql-doc-15": "postgresql-doc-15/html/bookindex.html",
    "sqlite3-doc": "sqlite3/keyword_index.html",
}
LEFT_OUT = re.compile(r"/(genindex[^/]*|bookindex|keyword_index)\.html")


def entries(file):
    """Each entry's words, with those of the entry above it, and the pages that it points to."""
    tree, found = LexborHTMLParser(file.read_text(encoding="utf-8")), defaultdict(set)
    for entry in tree.css(".genindextable li, .indexdiv dt, .lessindent li"):
        links = [child for child in entry.iter() if child.tag == "a"]
        pages = {link.attrs["href"].partition("#")[0] for link in links} - {"", file.name}
        above, own = label(entry_above(entry)), label(entry)
        if own.startswith("("):  # As in `join() (in module os.path)`, and below it `(str method)`.
            above = above.partition(" (")[0]
        query = f"{above} {own}".strip()
        if pages and re.search(r"[^\W_]", query):
            found[query] |= pages
    return dict(random.Random(0).sample(sorted(found.items()), min(QUERIES, len(found))))


def entry_above(entry):
    holder = entry.parent.parent
    if holder.tag == "dd":
        return holder.prev
    return holder if holder.tag == "li" else None


def label(entry):
    if entry is None:
        return ""
    own = entry.text(deep=False).strip(" ,\n")
    return own or next((child.text() for child in entry.iter() if child.tag == "a"), "")


class Manual(SimpleHTTPRequestHandler):
    """Serves `/N/` as a copy of the manual, and at `/` a list of the copies."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path == "/":
            links = "".join(
                f'<p><a href="{n}/index.html">{n}</a>' for n in range(self.server.times)
            )
            self.wfile.write(
                f"HTTP/1.1 200 OK\r\ncontent-length: {len(links)}\r\n\r\n{links}".encode()
            )
        elif LEFT_OUT.search(self.path) or not re.match(r"/\d+/", self.path):
            self.send_error(404)
        else:
            self.path = self.path[self.path.index("/", 1) :]
            super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, times):
    handler = functools.partial(Manual, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.times = times
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def build(url, file):
    """Run the command, and give its seconds and the peak megabytes of its main process."""
    command = [Path(sys.executable).with_name("webseam"), "index", url, "--allow-private"]
    settings = {"CONFIG": os.devnull, "SITE_PATH": str(file), "SITE_MAX_PAGES": "100000"}
    environ = os.environ | {f"WEBSEAM_{name}": value for name, value in settings.items()}
    started, peak = time.monotonic(), 0
    process = psutil.Popen(command, env=environ | {"no_proxy": "*"}, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.1)
    if process.returncode:
        sys.exit(process.stderr.read().decode())
    return time.monotonic() - started, peak / 1e6


def stored_texts(file):
    """The address and the whole text of each page of an index."""
    query = "SELECT url, group_concat(body, ' ') FROM pages JOIN sections ON page = id GROUP BY id"
    with closing(sqlite3.connect(file)) as database:
        yield from database.execute(query)


def whole_page_baseline(file):
    """A search of the index's own text, with each page as one field and any word a match."""
    database = sqlite3.connect("")
    database.execute("CREATE VIRTUAL TABLE whole USING fts5 (url UNINDEXED, body, tokenize=porter)")
    database.executemany("INSERT INTO whole VALUES (?, ?)", stored_texts(file))

    async def search(query):
        match = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", query))
        ranked = "SELECT url FROM whole WHERE whole MATCH ? ORDER BY rank LIMIT 5"
        return [url for (url,) in database.execute(ranked, (match,))]

    return search


def provider(file):
    async def search(query):
        found = await SiteSearch(path=str(file)).search(WebSearchRequest(query, max_results=5))
        return [source.url for source in found.sources]

    return search


def page_of(url):
    return re.sub(r"^http://[^/]+/\d+/|#.*", "", url)


async def measure(search, queries):
    """The share that is answered, and the milliseconds that each query took."""
    answered, times = 0, []
    for query, pages in queries.items():
        started = time.perf_counter()
        urls = await search(query)
        times.append(1000 * (time.perf_counter() - started))
        answered += not pages.isdisjoint(map(page_of, urls))
    return answered / len(queries), times


def report(package, folder, times):
    back_of_book = unpacked(package, folder) / "usr/share/doc" / INDEXES[package]
    queries = entries(back_of_book)
    with tempfile.TemporaryDirectory() as scratch, serving(back_of_book.parent, times) as url:
        file = Path(scratch, "sites.db")
        seconds, memory = build(url, file)
        [site] = SiteIndex(file).sites()
        print(
            f"{package}\n  {site.pages} pages, {site.pages / seconds:.0f} a second, "
            f"{memory:.0f} MB of memory, {file.stat().st_size / 1e6:.0f} MB on disk"
        )
        for name, search in {"site": provider, "whole pages": whole_page_baseline}.items():
            share, took = asyncio.run(measure(search(file), queries))
            quality = f"{share:.1%} of {len(queries)} in the first five, " if times == 1 else ""
            median, slow = statistics.median(took), statistics.quantiles(took, n=20)[-1]
            print(f"  {name:12} {quality}{median:.1f} ms median, {slow:.1f} ms at 95%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("packages", nargs="*", default=INDEXES)
    parser.add_argument("--times", type=int, default=1)
    args = parser.parse_args()
    os.environ.setdefault("WEBSEAM_SEMANTIC_ENABLED", "false")
    for each in args.packages:
        report(each, args.folder, args.times)
