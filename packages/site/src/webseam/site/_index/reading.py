"""The index file as a `Store`."""

import heapq
import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from .._ranking.store import Key, Page, PageVectors, Section, Site, Totals, Vectors
from .database import opened
from .pages import PAGE_COLUMNS, token
from .vectors import unpacked

_AMONG = "IN (SELECT value FROM json_each(?))"
_LAST_CHARACTER = "\U0010ffff"


@contextmanager
def reading(file: Path) -> Iterator["FileStore"]:
    with opened(file) as database:
        database.execute("BEGIN")
        yield FileStore(database)


class FileStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._select = database.execute

    def sites(self) -> list[Site]:
        query = """SELECT id, name, url, coalesce(
            (SELECT title FROM pages WHERE site = sites.id AND url = sites.url || 'index.html'),
            (SELECT title FROM pages WHERE site = sites.id ORDER BY length(pages.url) LIMIT 1)
        ) FROM sites ORDER BY name"""
        return [Site(*row) for row in self._select(query)]

    def holds(self, url: str, names: Collection[str]) -> bool:
        sites = f"SELECT id FROM sites WHERE name {_AMONG}"
        query = f"SELECT 1 FROM pages WHERE site IN ({sites}) AND url = ?"
        return bool(self._select(query, (json.dumps(list(names)), url)).fetchone())

    def totals(self) -> list[Totals]:
        return [Totals(*row) for row in self._select("SELECT * FROM totals")]

    def count(self, terms: Collection[str]) -> dict[Key, int]:
        query = "SELECT term, doc FROM key_counts WHERE term >= ? AND term <= ?"
        counts = {}
        for term in terms:
            for found, pages in self._select(query, (f"{term}.", f"{term}/")):
                _, site, level = found.rsplit(".", 2)
                counts[Key(term, int(site), int(level))] = pages
        return counts

    def postings(self, keys: Collection[Key], limit: int) -> dict[Key, list[int]]:
        query = "SELECT rowid FROM postings(?) LIMIT ?"
        return {
            key: [page for (page,) in self._select(query, (f'"{token(key)}"', limit))]
            for key in keys
        }

    def vocabulary(self, site: int, prefix: str, limit: int) -> list[str]:
        query = "SELECT word FROM vocabulary WHERE site = ? AND word BETWEEN ? AND ? LIMIT ?"
        rows = self._select(query, (site, prefix, prefix + _LAST_CHARACTER, limit))
        return [word for (word,) in rows]

    def pages(self, numbers: Collection[int]) -> dict[int, Page]:
        query = f"SELECT id, {PAGE_COLUMNS} FROM pages WHERE id {_AMONG}"
        return {number: Page(*row) for number, *row in self._select(query, (_listed(numbers),))}

    def tallies(self, numbers: Collection[int]) -> dict[int, bytes]:
        return dict(self._select(f"SELECT * FROM tallies WHERE page {_AMONG}", (_listed(numbers),)))

    def sections(self, page: int, start: int, stop: int) -> list[Section]:
        query = (
            "SELECT name, trail, body, fragment FROM sections "
            "WHERE page = ? AND number >= ? AND number < ? ORDER BY number"
        )
        return [Section(*row) for row in self._select(query, (page, start, stop))]

    def nearest(
        self, embedder: str, vector: Vectors, sites: Collection[int], limit: int
    ) -> list[int]:
        query = f"SELECT page, rows FROM vectors WHERE embedder = ? AND site {_AMONG}"
        rows = self._select(query, (embedder, _listed(sites)))
        cosines = (
            ((unpacked(data).reshape(-1, len(vector)) @ vector).max(), page)
            for page, data in rows
            if data
        )
        return [page for _, page in heapq.nlargest(limit, cosines)]

    def vectors(self, embedder: str, numbers: Collection[int]) -> dict[int, PageVectors]:
        query = f"SELECT page, sections, rows FROM vectors WHERE +embedder = ? AND page {_AMONG}"
        found = {}
        for page, listed, data in self._select(query, (embedder, _listed(numbers))):
            if sections := json.loads(listed):
                found[page] = PageVectors(unpacked(data).reshape(len(sections), -1), sections)
        return found

    def count_embedded(self, embedder: str, sites: Collection[int]) -> int:
        query = f"SELECT count(*) FROM vectors WHERE embedder = ? AND site {_AMONG}"
        return int(self._select(query, (embedder, _listed(sites))).fetchone()[0])


def _listed(numbers: Collection[int]) -> str:
    return json.dumps(list(numbers))
