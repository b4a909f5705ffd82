"""What one run over a site leaves for the next, besides its pages.

Nothing here has to agree with the stored pages. A remembered reply names the page that it gave by
its digest, and stands for it only while that very page is stored.
"""

import json
import zlib
from collections.abc import Callable

import attrs

from webseam.read._visiting import Edition
from webseam.web._types import Validators

from .._addresses import identity
from .._tables import Tables
from .reply import Reply

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS replies (
        site INTEGER NOT NULL,
        identity TEXT NOT NULL, -- of the address that was asked for
        reader TEXT NOT NULL,   -- what made it of the download
        reply BLOB NOT NULL,    -- as JSON, deflated
        UNIQUE (site, identity)
    )""",
    """CREATE TABLE IF NOT EXISTS notes (
        site INTEGER NOT NULL,
        subject TEXT NOT NULL,
        note TEXT NOT NULL,
        UNIQUE (site, subject)
    )""",
)


class Memory:
    """The rows of one site."""

    def __init__(self, database: Tables, site: int) -> None:
        self._database = database
        self._site = site

    def reply(self, url: str, reader: str) -> Reply | None:
        """What the address last gave, unless another `reader` might make more of it."""
        query = "SELECT reply FROM replies WHERE site = ? AND identity = ? AND reader = ?"
        row = self._database.execute(query, (self._site, identity(url), reader)).fetchone()
        return _unpacked(row[0]) if row else None

    def set_reply(self, url: str, reader: str, reply: Reply) -> None:
        row = (identity(url), reader, _packed(reply))
        self._write(
            "INSERT INTO replies VALUES (?, ?, ?, ?) ON CONFLICT (site, identity) "
            "DO UPDATE SET reader = excluded.reader, reply = excluded.reply",
            *row,
        )

    def forget_reply(self, url: str) -> None:
        self._write("DELETE FROM replies WHERE site = ? AND identity = ?", identity(url))

    def keep_replies(self, is_needed: Callable[[str], object]) -> None:
        query = "SELECT identity FROM replies WHERE site = ?"
        for (url,) in self._database.execute(query, (self._site,)).fetchall():
            if not is_needed(url):
                self.forget_reply(url)

    def note(self, subject: str) -> str | None:
        query = "SELECT note FROM notes WHERE site = ? AND subject = ?"
        row = self._database.execute(query, (self._site, subject)).fetchone()
        return row[0] if row else None

    def set_note(self, subject: str, note: str | None) -> None:
        if note is None:
            self._write("DELETE FROM notes WHERE site = ? AND subject = ?", subject)
        else:
            self._write(
                "INSERT INTO notes VALUES (?, ?, ?) ON CONFLICT (site, subject) "
                "DO UPDATE SET note = excluded.note",
                subject,
                note,
            )

    def clear(self) -> None:
        self._write("DELETE FROM replies WHERE site = ?")
        self._write("DELETE FROM notes WHERE site = ?")

    def _write(self, statement: str, *more: object) -> None:
        with self._database:
            self._database.execute(statement, (self._site, *more))


def _packed(reply: Reply) -> bytes:
    fields = attrs.asdict(reply, recurse=False)
    fields |= {"page": None, "edition": reply.edition and attrs.asdict(reply.edition)}
    return zlib.compress(json.dumps(fields).encode(), 1)


def _unpacked(data: bytes) -> Reply:
    fields = json.loads(zlib.decompress(data))
    fields |= {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    edition = fields.pop("edition")
    validators = Validators(**edition["validators"])
    return Reply(**fields, edition=Edition(validators, edition["digest"]))
