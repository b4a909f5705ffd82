"""Opening the index in a PostgreSQL database.

Invariants:
- All tables are in the schema `webseam`. One that holds another program's, or a later version of
  ours, is never written to.
- No message has any part of the password.
- No wait is endless, for a server or for a run that has frozen.
"""

import atexit
import re
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from typing import Any

import attrs
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ConnectionTimeout

from webseam.site._index.database import VERSION, Database, later_version
from webseam.site._index.file import empty_index
from webseam.web import WebError

from . import _schema
from ._connection import Connection, Silence
from ._database import Postgres

MAX_IDLE_CONNECTIONS = 4
SEARCH_PATIENCE_SECONDS = 10
PATIENCE_SECONDS = 60
SILENT_SECONDS = 30  # For so long, nobody waits again for a server that did not answer.

_SCHEMES = ("postgresql://", "postgres://")
_SHOWN = ("host", "dbname", "user")
# Either side gives up on one that has vanished after half a minute. That frees a dead run's locks.
_UNLESS_IN_URL: dict[str, Any] = {
    "application_name": "webseam",
    "connect_timeout": 5,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SESSION = """
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 30000; SET idle_in_transaction_session_timeout = '5min';
    SET synchronous_commit = off; -- A crash may cost the last commits, but leaves no half of one.
    SET jit = off; SET random_page_cost = 1.1;
    SELECT set_config('search_path', 'webseam, ' || current_setting('search_path'), false)
"""

_idle: defaultdict[str, deque[Postgres]] = defaultdict(deque)
_silences: dict[str, tuple[float, str]] = {}  # Until when, and the problem.


def _check(_index: object, _field: object, url: str) -> None:
    """Refuse a URL whose password would be shown.

    libpq quotes what it cannot parse, and after a slip takes a password for a host, port or name.
    """
    login = url.partition("://")[2].rpartition("@")[0]
    with suppress(psycopg.Error):
        if url.startswith(_SCHEMES) and not {"@", "/", "?"} & set(login):
            parts = conninfo_to_dict(url)
            has_ports = re.fullmatch(r"[\d,]*", str(parts.get("port", "")))
            if parts and has_ports and not any("=" in str(parts.get(name)) for name in _SHOWN):
                return
    raise WebError(
        "[site] url is not a PostgreSQL URL. Write it as postgresql://USER:PASSWORD@HOST/DATABASE, "
        "with any @, /, ? or % in a name or password as %40, %2F, %3F or %25.",
        "WEB_INDEX_UNUSABLE",
    )


@attrs.frozen
class PostgresIndex:
    _url: str = attrs.field(repr=False, validator=_check)

    def __str__(self) -> str:
        return "postgresql://" + self._url.partition("://")[2].rpartition("@")[2].partition("?")[0]

    @contextmanager
    def opened(self, *, create: bool = False) -> Iterator[Database]:
        with self._coded_errors(), closing(self._connect(PATIENCE_SECONDS)) as database:
            if create and not self._has_tables(database):
                with database.exclusively():
                    if not self._has_tables(database):  # Another run may have been quicker.
                        _schema.create(database)
            with self._or_empty(database) as found:
                yield found

    @contextmanager
    def snapshot(self) -> Iterator[Database]:
        """Its connection is kept for the next search, as a new one takes longer than that does."""
        with self._coded_errors():
            database = self._in_snapshot()
            try:
                with self._or_empty(database) as found:
                    yield found
                database.execute("COMMIT")
            except BaseException:
                database.close()
                raise
        if len(idle := _idle[self._url]) < MAX_IDLE_CONNECTIONS:
            idle.append(database)
        else:
            database.close()

    def _or_empty(self, database: Postgres) -> AbstractContextManager[Database]:
        return nullcontext(database) if self._has_tables(database) else empty_index()

    def _in_snapshot(self) -> Postgres:
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        with suppress(IndexError):
            while database := _idle[self._url].pop():
                try:
                    database.execute(begin)
                    return database
                except Silence:
                    raise
                except psycopg.OperationalError:  # The server may have been restarted.
                    database.close()
        database = self._connect(SEARCH_PATIENCE_SECONDS)
        database.execute(begin)
        return database

    def _connect(self, patience: float) -> Postgres:
        options: dict[str, Any] = _UNLESS_IN_URL | conninfo_to_dict(self._url)
        options["client_encoding"] = "utf8"
        connection = Connection.connect(autocommit=True, **options)
        connection.patience = patience
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise self._unusable(f"has the encoding {encoding}, and needs UTF8")
        connection.execute(_SESSION)
        return Postgres(connection, str(self))

    def _has_tables(self, database: Postgres) -> bool:
        version = _schema.version(database)
        if version == _schema.FOREIGN:
            raise self._unusable("has another program's tables in its schema `webseam`")
        if version is not None and version != VERSION:
            raise later_version(self, version)
        return version is not None

    @contextmanager
    def _coded_errors(self) -> Iterator[None]:
        until, problem = _silences.get(self._url, (0, ""))
        if time.monotonic() < until:
            raise self._unusable(problem)
        try:
            yield
        except psycopg.Error as error:
            cause = _first_cause(error)
            reason = str(cause).partition("\n")[0].rpartition(" failed: ")[2]
            problem = f"cannot be used: {' '.join(reason.split())}"
            if isinstance(cause, Silence | ConnectionTimeout):
                _silences[self._url] = (time.monotonic() + SILENT_SECONDS, problem)
            raise self._unusable(problem) from None

    def _unusable(self, problem: str) -> WebError:
        return WebError(
            f"The index {self} {problem.rstrip('.')}. Check the server, and [site] url.",
            "WEB_INDEX_UNUSABLE",
        )


def _first_cause(error: BaseException) -> BaseException:
    """Tidying up after a failure finds the connection closed, which says nothing of why."""
    earlier = error.__context__
    return _first_cause(earlier) if isinstance(earlier, psycopg.Error) else error


@atexit.register
def close_idle() -> None:
    for idle in _idle.values():
        while idle:
            idle.pop().close()
