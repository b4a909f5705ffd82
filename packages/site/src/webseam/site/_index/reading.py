"""An index as a `Store`."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from .._ranking.store import Key, Page, PageVectors, Section, Site, Totals, Vectors
from .._tables import among
from .database import Database, Index
from .pages import PAGE_COLUMNS
from .vectors import unpacked

_LAST_CHARACTER = "\U0010ffff"


@contextmanager
def reading(index: Index) -> Iterator["IndexStore"]:
    with index.snapshot() as database:
        yield IndexStore(database)


class IndexStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._select = database.execute

    def sites(self) -> list[Site]:
        """Each has the title of its front page, which a folder may lack."""
        query = """SELECT id, name, url, coalesce(
            (SELECT title FROM pages WHERE site = sites.id AND url = sites.url || 'index.html'),
            (SELECT title FROM pages WHERE site = sites.id AND url = sites.url || 'README.md'),
            (SELECT title FROM pages WHERE site = sites.id AND substr(url, 1, 5) != 'file:'
                ORDER BY length(pages.url) LIMIT 1)
        ) FROM sites ORDER BY name"""
        return [Site(*row) for row in self._select(query)]

    def holds(self, url: str, names: Collection[str]) -> bool:
        sites = f"SELECT id FROM sites WHERE name {among(names)}"
        query = f"SELECT 1 FROM pages WHERE site IN ({sites}) AND url = ?"
        return bool(self._select(query, (*names, url)).fetchone())

    def totals(self) -> list[Totals]:
        return [Totals(*row) for row in self._select("SELECT * FROM totals ORDER BY site, read_as")]

    def count(self, terms: Collection[str]) -> dict[Key, int]:
        return self._database.count(terms)

    def postings(self, keys: Collection[Key], limit: int) -> dict[Key, list[int]]:
        return self._database.postings(keys, limit)

    def vocabulary(self, site: int, prefix: str, limit: int) -> list[str]:
        query = (
            "SELECT word FROM vocabulary WHERE site = ? AND word BETWEEN ? AND ? "
            "ORDER BY word LIMIT ?"
        )
        rows = self._select(query, (site, prefix, prefix + _LAST_CHARACTER, limit))
        return [word for (word,) in rows]

    def pages(self, numbers: Collection[int]) -> dict[int, Page]:
        query = f"SELECT id, {PAGE_COLUMNS} FROM pages WHERE id {among(numbers)}"
        return {number: Page(*row) for number, *row in self._select(query, [*numbers])}

    def tallies(self, numbers: Collection[int]) -> dict[int, bytes]:
        query = f"SELECT * FROM tallies WHERE page {among(numbers)}"
        return dict(self._select(query, [*numbers]).fetchall())

    def sections(self, page: int, start: int, stop: int) -> list[Section]:
        query = (
            "SELECT name, trail, body, fragment FROM sections "
            "WHERE page = ? AND number >= ? AND number < ? ORDER BY number"
        )
        return [Section(*row) for row in self._select(query, (page, start, stop))]

    def nearest(
        self, embedder: str, vector: Vectors, sites: Collection[int], limit: int
    ) -> list[int]:
        return self._database.nearest(embedder, vector, sites, limit)

    def vectors(self, embedder: str, numbers: Collection[int]) -> dict[int, PageVectors]:
        query = f"SELECT page, embedder, sections, rows FROM vectors WHERE page {among(numbers)}"
        found = {}
        for page, made_by, listed, data in self._select(query, [*numbers]):
            if made_by == embedder and (sections := json.loads(listed)):
                found[page] = PageVectors(unpacked(data).reshape(len(sections), -1), sections)
        return found

    def count_embedded(self, embedder: str, sites: Collection[int]) -> int:
        query = f"SELECT count(*) FROM vectors WHERE embedder = ? AND site {among(sites)}"
        return int(self._select(query, (embedder, *sites)).fetchone()[0])
