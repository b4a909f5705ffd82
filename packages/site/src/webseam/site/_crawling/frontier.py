"""Every address that a crawl has met, and what became of it.

It is a table, so that memory does not grow with the site. In an index it lies beside
the pages, and a run that was killed goes on from it: an address stays `waiting` until all that
came of it is written.
"""

import enum
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from .._addresses import identity, stem
from .._tables import Tables

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS visits (
        site INTEGER NOT NULL,
        identity TEXT NOT NULL,
        url TEXT NOT NULL,
        depth INTEGER NOT NULL,
        state TEXT NOT NULL DEFAULT 'waiting',
        original TEXT,     -- of a copy, or one that has moved: the identity of the other page
        fingerprint TEXT,  -- of a page that was read: its content and its address's stem
        UNIQUE (site, identity)
    )""",
    "CREATE INDEX IF NOT EXISTS visits_in_turn ON visits (site, state, depth)",
    """CREATE INDEX IF NOT EXISTS visits_by_content ON visits (site, fingerprint)
        WHERE fingerprint IS NOT NULL""",
    """CREATE TABLE IF NOT EXISTS passed (
        site INTEGER NOT NULL,
        identity TEXT NOT NULL, -- of a link that was not followed, at least where it was met
        reason TEXT NOT NULL,
        UNIQUE (site, identity)
    )""",
)


class State(enum.StrEnum):
    WAITING = "waiting"
    READ = "read"
    COPY = "copy"
    """It names another page as its original, and waits to see whether that one is read."""
    MOVED = "moved"
    """Its page was read at another address."""
    UNLINKED = "unlinked"
    """It has a page, but nothing links to it any more."""
    GONE = "gone"
    """The site itself has shown that this is no page to keep."""
    WITHDRAWN = "withdrawn"
    """Its page is marked noindex."""
    EXCLUDED = "excluded"
    """The user has named it as not wanted."""
    UNWANTED = "unwanted"
    """It is not among those that the user has named as wanted."""
    UNREAD = "unread"
    """It was not read this time, which says nothing of whether it is there."""


class Visit(NamedTuple):
    url: str
    depth: int
    stands_alone: bool = False
    """It is a copy whose original could not be read."""


class Frontier:
    """The rows of one site."""

    def __init__(self, database: Tables, site: int) -> None:
        self._database = database
        self._site = site

    def count(self, state: State) -> int:
        return int(self._value("SELECT count(*) FROM visits WHERE site = ? AND state = ?", state))

    def state(self, url: str) -> State | None:
        query = "SELECT state FROM visits WHERE site = ? AND identity = ?"
        return State(found) if (found := self._value(query, identity(url))) else None

    def successor(self, url: str) -> str | None:
        """The address at which the page of one that has moved was read."""
        query = (
            "SELECT other.url FROM visits AS this JOIN visits AS other "
            "ON other.site = this.site AND other.identity = this.original "
            "WHERE this.site = ? AND this.identity = ? AND this.state = ? AND other.state = ?"
        )
        return self._value(query, identity(url), State.MOVED, State.READ) or None

    def add(self, urls: Iterable[str], depth: int) -> None:
        """An address that is already there keeps its state, and the smaller depth."""
        rows = [(self._site, identity(url), url, depth) for url in dict.fromkeys(urls)]
        if not rows:
            return
        with self._database:
            self._database.executemany(
                "INSERT INTO visits (site, identity, url, depth) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (site, identity) DO UPDATE SET depth = excluded.depth "
                "WHERE excluded.depth < visits.depth",
                rows,
            )

    def next(self, max_depth: int, taken: Collection[str]) -> Visit | None:
        """The waiting address that is fewest links from the start, and is not taken."""
        rows = self._database.execute(
            "SELECT url, depth, original IS NOT NULL FROM visits "
            "WHERE site = ? AND state = ? AND depth <= ? ORDER BY depth, rowid LIMIT ?",
            (self._site, State.WAITING, max_depth, len(taken) + 1),
        ).fetchall()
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

    def twin(self, url: str, digest: str) -> str | None:
        """The address with the same stem at which this content was read, if any."""
        query = "SELECT url FROM visits WHERE site = ? AND fingerprint = ?"
        return self._value(query, f"{digest} {stem(url)}") or None

    def put_off(self, url: str, *, original: str) -> None:
        """Make a copy of an address that waits, unless it has been one before."""
        with self._database:
            self._database.execute(
                "UPDATE visits SET state = ?, original = ? "
                "WHERE site = ? AND identity = ? AND state = ? AND original IS NULL",
                (State.COPY, identity(original), self._site, identity(url), State.WAITING),
            )

    def copies(self) -> list[tuple[str, str]]:
        """Each copy that waits for its original, with that."""
        query = "SELECT url, original FROM visits WHERE site = ? AND state = ?"
        return self._database.execute(query, (self._site, State.COPY)).fetchall()

    def pass_over(self, urls: Iterable[str], reason: str) -> None:
        if rows := [(self._site, identity(url), reason) for url in urls]:
            with self._database:
                query = "INSERT INTO passed VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
                self._database.executemany(query, rows)

    def passed_over(self) -> Iterable[tuple[str, str]]:
        """Each link that was followed from nowhere, with the reason."""
        return self._database.execute(
            "SELECT identity, reason FROM passed WHERE site = ? AND NOT EXISTS (SELECT 1 FROM "
            "visits WHERE site = passed.site AND identity = passed.identity) ORDER BY rowid",
            (self._site,),
        )

    def mark_unread(self, url: str) -> None:
        """Take back a page that was read, so that a run which goes on from this reads it again."""
        with self._database:
            self._database.execute(
                "UPDATE visits SET state = ?, fingerprint = NULL WHERE site = ? AND identity = ?",
                (State.UNREAD, self._site, identity(url)),
            )

    def reopen(self) -> None:
        """Go on from an earlier run: what failed is tried again, and no old word is believed."""
        with self._database:
            self._database.execute(
                "UPDATE visits SET state = ?, original = NULL WHERE site = ? AND state != ?",
                (State.WAITING, self._site, State.READ),
            )

    def hand_back(self, url: str) -> None:
        """Let an address wait again whose run has died, maybe halfway through judging it."""
        with self._database:
            self._database.execute(
                "UPDATE visits SET state = ?, original = NULL "
                "WHERE site = ? AND identity = ? AND state NOT IN (?, ?)",
                (State.WAITING, self._site, identity(url), State.READ, State.WAITING),
            )

    def clear(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM visits WHERE site = ?", (self._site,))
            self._database.execute("DELETE FROM passed WHERE site = ?", (self._site,))

    def _value(self, query: str, *more: object) -> Any:
        row = self._database.execute(query, (self._site, *more)).fetchone()
        return row[0] if row else None
