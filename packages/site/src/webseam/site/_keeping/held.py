"""The new and changed pages of a run, which no search sees until the run has been reviewed."""

from collections.abc import Iterator

import attrs

from webseam.read import WebPage

from .._addresses import identity
from .._tables import Tables

SCHEMA = """CREATE TABLE IF NOT EXISTS held (
    site INTEGER NOT NULL,
    identity TEXT NOT NULL,
    page BLOB NOT NULL, -- as JSON
    UNIQUE (site, identity)
)"""


class HeldPages:
    """They lie beside the frontier, so a run that goes on from a killed one still has them."""

    def __init__(self, database: Tables, site: int) -> None:
        self._database = database
        self._site = site

    def __iter__(self) -> Iterator[WebPage]:
        return filter(None, map(self.get, self.identities()))

    def add(self, page: WebPage) -> None:
        data = attrs.evolve(page, links=()).to_json().encode(errors="surrogatepass")
        with self._database:
            self._database.execute(
                "INSERT INTO held VALUES (?, ?, ?) ON CONFLICT (site, identity) "
                "DO UPDATE SET page = excluded.page",
                (self._site, identity(page.url), data),
            )

    def identities(self) -> list[str]:
        query = "SELECT identity FROM held WHERE site = ? ORDER BY rowid"
        return [each for (each,) in self._database.execute(query, (self._site,))]

    def get(self, url: str) -> WebPage | None:
        query = "SELECT page FROM held WHERE site = ? AND identity = ?"
        row = self._database.execute(query, (self._site, identity(url))).fetchone()
        return WebPage.from_json(row[0]) if row else None

    def clear(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM held WHERE site = ?", (self._site,))
