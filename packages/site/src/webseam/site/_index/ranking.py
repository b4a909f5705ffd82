"""Find the best pages for a query, and the best section of each.

A page's score adds up evidence of three kinds, each by BM25 and as a share of the best found: that
the whole page is about the query, that one section is, and that a heading or term names it. Whole
pages alone miss an entry in a long reference; sections alone miss a page that is about a topic
throughout.

The cost stays nearly level as the index grows: only the leading pages have their sections ranked,
and the commonest terms are dropped when too many rows would match.
"""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

from .database import SECTIONS_A_PAGE
from .words import Query, unspaced, words

LEADING_PAGES = 30
LEADING_NAMES = 40
MAX_ROWS_RANKED = 3_000
SNIPPET_WORDS = 48

PAGE_COLUMNS = "2, 1, 0.25"  # The weights of the title, the names and the body.
SECTION_COLUMNS = "3, 1, 1"  # Of the name, the trail and the body.
NAME_WEIGHT = 0.5  # Beside 1 each for the page and its best section.
LENGTH_WEIGHT = 0.05  # For the logarithm of its length: a stub loses a tie to a chapter.
EXACT_NAME_BONUS = 0.6  # As a share of the best name.

# What surrounds the name proper in `2.1. Tides` or `join(path, *paths)`.
_AROUND_NAME = re.compile(r"^[\d.]+\s|(?<=.)(?:[(\[]|\s=|:\s).*")


class Page(NamedTuple):
    url: str
    title: str | None
    published_at: str | None
    language: str | None
    weight: float
    length: int
    site: str


class Hit(NamedTuple):
    page: Page
    fragment: str
    snippet: str


Scores = dict[int, float]


class Search:
    """One query, which sees the index as it was when it began."""

    def __init__(
        self, database: sqlite3.Connection, query: str, is_wanted: Callable[[Page], bool]
    ) -> None:
        database.execute("BEGIN")
        self._database = database
        self._query = Query.of(query, lambda phrase: self._count("page_text", phrase, 1) > 0)
        self._page = cache(self._read_page)
        self._is_wanted = cache(lambda number: is_wanted(self._page(number)))

    def best(self, count: int) -> list[Hit]:
        match = self._match("page_text", is_required=True)
        if not match:
            return []
        by_page = self._by_page(match)
        by_name = self._by_name()
        leading = islice(filter(self._is_wanted, by_page), max(LEADING_PAGES, 2 * count))
        by_section = self._by_section(match, {*leading, *map(_page_of, by_name)}, by_name)

        rows = defaultdict(list)
        for row in sorted(by_section | by_name):
            rows[_page_of(row)].append(row)

        def page_score(number: int) -> float:
            section = max(by_section.get(row, 0) for row in rows[number])
            name = max(by_name.get(row, 0) for row in rows[number])
            page = self._page(number)
            evidence = by_page.get(number, 0) + section + NAME_WEIGHT * name
            return (evidence + LENGTH_WEIGHT * math.log1p(page.length)) * page.weight

        def row_score(row: int) -> float:
            return by_section.get(row, 0) + NAME_WEIGHT * by_name.get(row, 0)

        ranked: dict[str, int] = {}  # By address, as sites that overlap have a page twice.
        for number in sorted(rows, key=page_score, reverse=True):
            ranked.setdefault(self._page(number).url, max(rows[number], key=row_score))
        return [self._hit(match, row) for row in islice(ranked.values(), count)]

    def _match(self, table: str, *, is_required: bool = False) -> str:
        """An expression for any of the rarest terms, of which `is_required` keeps at least one."""
        counts = {
            each: self._count(table, each, MAX_ROWS_RANKED + 1) for each in self._query.phrases
        }
        kept: list[str] = []
        rows = 0
        for phrase in sorted(filter(counts.get, counts), key=counts.__getitem__):
            rows += counts[phrase]
            if rows <= MAX_ROWS_RANKED or (is_required and not kept):
                kept.append(phrase)
        return " OR ".join(kept)

    def _count(self, table: str, phrase: str, limit: int) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 FROM {table}(?) LIMIT ?)"
        return int(self._database.execute(query, (phrase, limit)).fetchone()[0])

    def _by_page(self, match: str) -> Scores:
        """Best first."""
        rows = self._database.execute(
            f"SELECT rowid, -bm25(page_text, {PAGE_COLUMNS}) AS score FROM page_text(?) "
            "ORDER BY score DESC",
            (match,),
        )
        return _shares(rows)

    def _by_name(self) -> Scores:
        if not (match := self._match("section_names")):
            return {}
        rows = self._database.execute(
            "SELECT rowid, -bm25(section_names) AS score FROM section_names(?) ORDER BY score DESC",
            (match,),
        )
        wanted = (row for row in rows if self._is_wanted(_page_of(row[0])))
        return {
            row: share + EXACT_NAME_BONUS * self._is_exact(row)
            for row, share in _shares(islice(wanted, LEADING_NAMES)).items()
        }

    def _by_section(self, match: str, pages: Iterable[int], named: Iterable[int]) -> Scores:
        """The best section of each page, and the `named` ones."""
        rows = self._database.execute(
            f"""SELECT number, max(score) FROM (
                SELECT rowid AS number, -bm25(section_text, {SECTION_COLUMNS}) AS score
                FROM section_text(?) WHERE rowid / {SECTIONS_A_PAGE} IN ({_listed(pages)})
                LIMIT -1  -- Or SQLite would merge the two queries, which bm25 does not allow.
            ) GROUP BY number / {SECTIONS_A_PAGE}, number * (number IN ({_listed(named)}))""",
            (match,),
        )
        return _shares(rows)

    def _is_exact(self, row: int) -> bool:
        """Whether the query is this section's name, or the last part of it as in `path.join`."""
        name = _AROUND_NAME.sub("", unspaced(self._value("section_names", "name", row))).strip()
        return self._query.words in (words(name), words(re.split("[ .]", name)[-1]))

    def _hit(self, match: str, row: int) -> Hit:
        found = self._database.execute(
            f"SELECT snippet(section_text, 2, '', '', '…', {SNIPPET_WORDS}) "
            "FROM section_text(?) WHERE rowid = ?",
            (match, row),
        ).fetchone()
        opening = " ".join(self._value("section_text", "body", row).split()[:SNIPPET_WORDS])
        fragment = self._value("section_names", "fragment", row)
        return Hit(self._page(_page_of(row)), fragment, unspaced(found[0] if found else opening))

    def _read_page(self, number: int) -> Page:
        site = "(SELECT name FROM sites WHERE sites.id = site)"
        query = f"SELECT {', '.join(Page._fields[:-1])}, {site} FROM pages WHERE id = ?"
        return Page(*self._database.execute(query, (number,)).fetchone())

    def _value(self, table: str, column: str, row: int) -> str:
        query = f"SELECT {column} FROM {table} WHERE rowid = ?"
        return str(self._database.execute(query, (row,)).fetchone()[0])


def _page_of(row: int) -> int:
    return row // SECTIONS_A_PAGE


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def _shares(rows: Iterable[tuple[int, float]]) -> Scores:
    scores = dict(rows)
    best = max(scores.values(), default=1)
    return {row: score / best for row, score in scores.items()}
