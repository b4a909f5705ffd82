"""A connection to PostgreSQL as a `Database`.

A row of `postings` has the pages of one key within one block of page numbers. So a search reads few
rows, however common a word is, and a page's change rewrites only short ones.
"""

import hashlib
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from typing import Any, Literal

import psycopg
from psycopg.types.string import StrDumperUnknown

from webseam.site._crawling.crew import Crew
from webseam.site._ranking.entry import Entry
from webseam.site._ranking.store import Key, Vectors
from webseam.site._tables import Rows

from . import _vectors
from ._crew import SharedCrew
from ._locks import Locks

PAGES_A_BLOCK = 1_024
MAX_TERM_LENGTH = 100  # An entry of a B-tree has a limit, and a heading has none.


class _Text(StrDumperUnknown):
    """PostgreSQL's text cannot hold a NUL."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class Postgres:
    def __init__(self, connection: psycopg.Connection[Any], place: str) -> None:
        connection.adapters.register_dumper(str, _Text)
        self._connection = connection
        self._locks = Locks(self, place)
        self._transactions: list[AbstractContextManager[object]] = []

    def execute(self, statement: str, values: Sequence[Any] = (), /) -> Rows:
        return self._connection.execute(statement.replace("?", "%s"), values)

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._connection.cursor().executemany(statement.replace("?", "%s"), rows)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> None:
        transaction = self._connection.transaction()
        transaction.__enter__()
        self._transactions.append(transaction)

    def __exit__(self, *outcome: Any) -> Literal[False]:
        self._transactions.pop().__exit__(*outcome)
        return False

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self:
            self._locks.hold_for_transaction("pages")
            yield

    @contextmanager
    def sole_writer(self, site: str) -> Iterator[None]:
        """The lock goes with the connection."""
        if not self._locks.take(site):
            raise self._locks.busy(site)
        yield

    @asynccontextmanager
    async def crew(self, site: str, max_seconds: float) -> AsyncIterator[Crew]:
        crew = SharedCrew(self, self._locks, site, max_seconds)
        await crew.arrive()
        yield crew

    def add_words(self, page: int, site: int, entry: Entry) -> None:
        terms, levels = _array(map(_short, entry.levels)), _array(map(str, entry.levels.values()))
        self.execute(
            """WITH keys AS (
                INSERT INTO page_keys
                VALUES (?, ?, string_to_array(?, ' '), string_to_array(?, ' ')::integer[])
                RETURNING *
            )
            INSERT INTO postings
            SELECT term, site, level, page / ?, ARRAY[page]
            FROM keys, unnest(terms, levels) AS each (term, level)
            ON CONFLICT (term, site, level, block)
            DO UPDATE SET pages = postings.pages || excluded.pages""",
            (page, site, terms, levels, PAGES_A_BLOCK),
        )
        self.execute(
            "INSERT INTO vocabulary SELECT ?, unnest(string_to_array(?, ' ')) "
            "ON CONFLICT DO NOTHING",
            (site, _array(entry.vocabulary)),
        )

    def remove_words(self, page: int) -> None:
        of_page = """(term, site, level, block) IN (
            SELECT term, site, level, page / ?
            FROM page_keys, unnest(terms, levels) AS each (term, level) WHERE page = ?
        )"""
        values = (page, PAGES_A_BLOCK, page)
        self.execute(f"DELETE FROM postings WHERE pages = ARRAY[?::integer] AND {of_page}", values)
        self.execute(
            f"UPDATE postings SET pages = array_remove(pages, ?::integer) WHERE {of_page}", values
        )
        self.execute("DELETE FROM page_keys WHERE page = ?", (page,))

    def count(self, terms: Collection[str]) -> dict[Key, int]:
        in_full = {_short(term): term for term in terms}
        rows = self.execute(
            "SELECT term, site, level, sum(cardinality(pages)) FROM postings "
            "WHERE term = ANY (?::text[]) GROUP BY term, site, level ORDER BY term, site, level",
            (list(in_full),),
        )
        return {Key(in_full[term], site, level): pages for term, site, level, pages in rows}

    def postings(self, keys: Collection[Key], limit: int) -> dict[Key, list[int]]:
        asked = list(keys)
        rows = self.execute(
            """SELECT ARRAY(
                SELECT unnest(pages) FROM postings
                WHERE (term, site, level) = (key.term, key.site, key.level) ORDER BY block LIMIT ?
            )
            FROM unnest(?::text[], ?::integer[], ?::integer[])
                WITH ORDINALITY AS key (term, site, level, place)
            ORDER BY place""",
            (
                limit,
                [_short(key.term) for key in asked],
                [key.site for key in asked],
                [key.level for key in asked],
            ),
        )
        return {key: pages for key, (pages,) in zip(asked, rows, strict=True)}

    def add_vectors(self, page: int, rows: Vectors) -> None:
        _vectors.add(self, page, rows)

    def nearest(
        self, embedder: str, vector: Vectors, sites: Collection[int], limit: int
    ) -> list[int]:
        return _vectors.nearest(self, embedder, vector, sites, limit)


def _array(words: Iterable[str]) -> str:
    """For `string_to_array`, which is far quicker than a list is dumped. No term has a space."""
    return " ".join(words)


def _short(term: str) -> str:
    is_short = len(term) <= MAX_TERM_LENGTH
    return term if is_short else f"#{hashlib.sha256(term.encode()).hexdigest()[:32]}"
