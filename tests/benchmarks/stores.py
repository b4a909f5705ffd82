"""The index in SQLite and in PostgreSQL, side by side: `make bench-stores`.

    python -m tests.benchmarks.stores MANUALS [--pages 10000 100000] [--queries 100]

PostgreSQL's manual is stored in both, and searched by words for the entries of its back-of-book
index, and for as many of its own sentences. Each store is then filled up with copies of the pages,
in SQL. So every word is as common as before, which is harder than a real site of that size is.
Each store is searched from a new process. A server is started from the PATH, as it comes.
"""

import argparse
import asyncio
import os
import random
import re
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path

import psutil

from tests.benchmarks.debian import unpacked
from tests.benchmarks.sites import INDEXES, LEFT_OUT, entries, page_of
from tests.support.postgres import PostgresServer
from webseam.site import SiteSearch
from webseam.site._index.pages import PAGE_COLUMNS, insert_page
from webseam.site._index.places import index_at
from webseam.site._index.writing import _entry, writing
from webseam.site_postgres._database import PAGES_A_BLOCK
from webseam.web import WebSearchRequest

MANUAL = "postgresql-doc-15"
SITE = "http://manual.example/"
# The first pages fill one block of PostgreSQL's postings, so a copy is the next block.
COPIED = PAGES_A_BLOCK - 1
COPY = f"? * {PAGES_A_BLOCK}"
COPIED_COLUMNS = PAGE_COLUMNS.replace("url", "replace(url, '/0/', '/' || (0 + ?) || '/')")
COPYING = (
    f"INSERT INTO pages (id, digest, {PAGE_COLUMNS}) SELECT id + {COPY}, digest, {COPIED_COLUMNS} "
    f"FROM pages WHERE id <= {COPIED}",
    f"INSERT INTO sections SELECT page + {COPY}, number, name, trail, body, fragment "
    f"FROM sections WHERE page <= {COPIED}",
    f"INSERT INTO tallies SELECT page + {COPY}, tally FROM tallies WHERE page <= {COPIED}",
)
COPYING_KEYS = {
    "SQLite": f"INSERT INTO postings (rowid, keys) SELECT rowid + {COPY}, keys "
    f"FROM postings WHERE rowid <= {COPIED}",
    "PostgreSQL": "INSERT INTO postings SELECT term, site, level, ?, "
    f"ARRAY(SELECT each + {COPY} FROM unnest(pages) AS each) FROM first_block",
}
TOTALS = (
    "UPDATE totals SET (pages, length) = (SELECT count(*), sum(length) FROM pages "
    "WHERE read_as = totals.read_as), sections = (SELECT count(*) FROM sections JOIN pages "
    "ON page = id WHERE read_as = totals.read_as)"
)


def entries_of(folder):
    from webseam.extract import extract
    from webseam.read import WebPage

    files = sorted(file for file in folder.glob("*.html") if not LEFT_OUT.search(str(file)))
    for file in random.Random(0).sample(files, COPIED):
        url = f"{SITE}0/{file.name}"
        document = extract(file.read_bytes(), url=url)
        fields = ("markdown", "title", "language", "outline", "anchors", "definitions", "links")
        yield _entry(
            WebPage(url=url, status_code=200, **{name: getattr(document, name) for name in fields})
        )


def sentences_of(stored, count):
    """Long queries, full of common words. Each is with the page that has it."""
    found = {
        sentence: {page_of(entry.page.url)}
        for entry in stored
        for section in entry.sections
        for sentence in re.findall(r"(?<=\. )[A-Z][a-z]*(?: [a-z]+){7,15}(?=\.)", section.body)
    }
    return dict(random.Random(0).sample(sorted(found.items()), count))


def fill(store, index, stored):
    with writing(index, SITE) as site:
        database = site._database
        for entry in stored:
            with database.exclusively():
                insert_page(database, site._site, "", entry)
        if store == "PostgreSQL":
            database.execute("CREATE TABLE first_block AS SELECT * FROM postings ORDER BY term")


def grow(store, index, pages):
    with index.opened(create=True) as database:
        (held,) = database.execute("SELECT count(*) FROM pages").fetchone()
        copies = range(held // COPIED, -(-pages // COPIED))
        for copy in copies:
            with database.exclusively():
                for statement in (*COPYING, COPYING_KEYS[store]):
                    database.execute(statement, [copy] * statement.count("?"))
        with database.exclusively():
            database.execute(TOTALS)
        if store == "PostgreSQL":
            database.execute("ANALYZE")  # As autovacuum would soon.
        return copies.stop * COPIED


def server_processes(server):
    return [psutil.Process(server), *psutil.Process(server).children()] if server else []


async def search_all(table, queries, server):
    """For each query: whether it was answered, and its seconds on the clock and of CPU."""
    provider, results = SiteSearch(**table), []
    await provider.search(WebSearchRequest("first"))
    backends = [each.pid for each in server_processes(server) if "idle" in each.cmdline()[0]]

    def cpu():
        stats = (Path(f"/proc/{pid}/schedstat").read_text() for pid in backends)
        return time.process_time() + sum(int(each.split()[0]) for each in stats) / 1e9

    for query, pages in queries.items():
        used, started = cpu(), time.perf_counter()
        found = await provider.search(WebSearchRequest(query, max_results=5))
        took = time.perf_counter() - started
        is_answered = not pages.isdisjoint(page_of(each.url) for each in found.sources)
        results.append((is_answered, took, cpu() - used))
    return results


def measure(table, queries, server):
    results = asyncio.run(search_all(table, queries, server))
    theirs = sum(each.memory_full_info().pss for each in server_processes(server))
    return results, psutil.Process().memory_info().rss, theirs


def row(store, pages, kind, results, ours, theirs):
    answered, *times = zip(*results, strict=True)
    cells = [store, f"{pages:,}", kind, f"{100 * statistics.mean(answered):.1f}"]
    if pages > COPIED:
        cells[-1] = ""  # The first five are copies of one page.
    for each in times:
        median, slow = statistics.median(each), statistics.quantiles(each, n=20)[-1]
        cells.append(f"{1000 * median:.0f} / {1000 * slow:.0f}")
    cells.append(f"{ours / 1e6:.0f}" + (f" + {theirs / 1e6:.0f}" if theirs else ""))
    return f"| {' | '.join(cells)} |"


def side_by_side(function, *arguments):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(function, *arguments))


def main(manuals, sizes, count):
    back_of_book = unpacked(MANUAL, manuals) / "usr/share/doc" / INDEXES[MANUAL]
    stored = list(entries_of(back_of_book.parent))
    held = {page_of(entry.page.url) for entry in stored}
    terms = [(query, pages) for query, pages in entries(back_of_book).items() if pages & held]
    kinds = {"entries": dict(terms[:count]), "sentences": sentences_of(stored, count)}
    print("| Store | Pages | Queries | In five, % | Clock, ms | CPU, ms | Memory, MB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, PostgresServer() as server:
        file = Path(scratch, "sites.db")
        stores = {"SQLite": (None, None), "PostgreSQL": (server.url(), server.process.pid)}
        indexes = [index_at(file, url) for url, _ in stores.values()]
        side_by_side(fill, stores, indexes, repeat(stored))
        for size in (COPIED, *sizes):
            pages, _ = side_by_side(grow, stores, indexes, repeat(size))
            for store, (url, pid) in stores.items():
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    for kind, queries in kinds.items():
                        work = pool.submit(measure, {"path": str(file), "url": url}, queries, pid)
                        print(row(store, pages, kind, *work.result()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manuals", type=Path)
    parser.add_argument("--pages", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--queries", type=int, default=100, help="of each kind")
    args = parser.parse_args()
    os.environ |= {"WEBSEAM_CONFIG": os.devnull, "WEBSEAM_SEMANTIC_ENABLED": "false"}
    main(args.manuals, args.pages, args.queries)
