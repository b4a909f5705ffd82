"""Every address that a crawl has met, and what became of it.

It is a table, so that memory does not grow with the site. In an index it lies in the same file as
the pages, and a run that was killed goes on from it: an address stays `waiting` until all that
came of it is written.
"""

import enum
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from .._scope import identity, stem

SCHEMA = (
    """CREATE TABLE visits (
        site INTEGER NOT NULL,
        identity TEXT NOT NULL,
        url TEXT NOT NULL,
        depth INTEGER NOT NULL,
        state TEXT NOT NULL DEFAULT 'waiting',
        original TEXT,     -- of a copy: the identity of the page that it calls canonical
        fingerprint TEXT,  -- of a page that was read: its content and its address's stem
        UNIQUE (site, identity)
    )""",
    "CREATE INDEX visits_in_turn ON visits (site, state, depth)",
    "CREATE INDEX visits_by_content ON visits (site, fingerprint) WHERE fingerprint IS NOT NULL",
)


class State(enum.StrEnum):
    WAITING = "waiting"
    READ = "read"
    COPY = "copy"
    """It names another page as its original, and waits to see whether that one is read."""
    GONE = "gone"
    """The site itself has shown that this is no page to keep."""
    UNREAD = "unread"
    """It was not read this time, which says nothing of whether it is there."""


class Visit(NamedTuple):
    url: str
    depth: int
    stands_alone: bool = False
    """It is a copy whose original could not be read."""


class Frontier:
    def __init__(self, database: sqlite3.Connection, site: int) -> None:
        self._database = database
        self._site = site

    @property
    def size(self) -> int:
        return int(self._value("SELECT count(*) FROM visits WHERE site = ?"))

    def count(self, state: State) -> int:
        return int(self._value("SELECT count(*) FROM visits WHERE site = ? AND state = ?", state))

    def state(self, url: str) -> State | None:
        query = "SELECT state FROM visits WHERE site = ? AND identity = ?"
        return State(found) if (found := self._value(query, identity(url))) else None

    def add(self, urls: Iterable[str], depth: int) -> None:
        """An address that is already there keeps its state, and the smaller depth."""
        rows = [(self._site, identity(url), url, depth) for url in dict.fromkeys(urls)]
        with self._database:
            self._database.executemany(
                "INSERT INTO visits (site, identity, url, depth) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (site, identity) DO UPDATE SET depth = excluded.depth "
                "WHERE excluded.depth < depth",
                rows,
            )

    def next(self, max_depth: int, under_way: Collection[Visit]) -> Visit | None:
        """The waiting address that is fewest links from the start."""
        rows = self._database.execute(
            "SELECT url, depth, original IS NOT NULL FROM visits "
            "WHERE site = ? AND state = ? AND depth <= ? ORDER BY depth, rowid LIMIT ?",
            (self._site, State.WAITING, max_depth, len(under_way) + 1),
        ).fetchall()
        taken = {visit.url for visit in under_way}
        return next((Visit(*row) for row in rows if row[0] not in taken), None)

    def waiting_below(self, depth: int) -> Iterator[str]:
        query = "SELECT url FROM visits WHERE site = ? AND state = ? AND depth > ?"
        return (url for (url,) in self._database.execute(query, (self._site, State.WAITING, depth)))

    def settle(self, url: str, state: State, *, original: str | None = None) -> None:
        """A page that was read stays so, whatever else has led to it."""
        with self._database:
            self._database.execute(
                "UPDATE visits SET state = ?, original = coalesce(?, original) "
                "WHERE site = ? AND identity = ? AND state != ?",
                (state, original and identity(original), self._site, identity(url), State.READ),
            )

    def mark_read(self, url: str, depth: int, digest: str) -> None:
        self.add([url], depth)
        with self._database:
            self._database.execute(
                "UPDATE visits SET state = ?, fingerprint = ? WHERE site = ? AND identity = ?",
                (State.READ, f"{digest} {stem(url)}", self._site, identity(url)),
            )

    def has_read(self, url: str, digest: str) -> bool:
        """Whether this content was read at an address with the same stem."""
        query = "SELECT 1 FROM visits WHERE site = ? AND fingerprint = ?"
        return bool(self._value(query, f"{digest} {stem(url)}"))

    def has_several_texts(self) -> bool:
        """Whether the pages that were read differ at all."""
        digest = "substr(fingerprint, 1, instr(fingerprint, ' '))"
        return bool(self._value(f"SELECT count(DISTINCT {digest}) > 1 FROM visits WHERE site = ?"))

    def settle_copies(self) -> list[str]:
        """The copies whose originals were read. The others wait again, and stand alone."""
        copies = self._database.execute(
            "SELECT copy.url, other.state IS ? FROM visits AS copy LEFT JOIN visits AS other "
            "ON other.site = copy.site AND other.identity = copy.original "
            "WHERE copy.site = ? AND copy.state = ?",
            (State.READ, self._site, State.COPY),
        ).fetchall()
        for url, is_duplicate in copies:
            self.settle(url, State.GONE if is_duplicate else State.WAITING)
        return [url for url, is_duplicate in copies if is_duplicate]

    def _value(self, query: str, *more: object) -> Any:
        row = self._database.execute(query, (self._site, *more)).fetchone()
        return row[0] if row else None


@contextmanager
def temporary_frontier() -> Iterator[Frontier]:
    with closing(sqlite3.connect("")) as database:  # It spills into a nameless file.
        for statement in SCHEMA:
            database.execute(statement)
        yield Frontier(database, 0)
