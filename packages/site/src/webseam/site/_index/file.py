"""The index file: its format, and opening it.

Invariants:
- The file has a write-ahead log. So a search always sees whole pages, never waits for a writer, and
  a kill loses no commit.
- A file of another program, or of a later version of this format, is never written to.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import attrs

from . import schema, sqlite
from .database import VERSION, later_version
from .file_access import close_to_others, make, sole_writer, unusable
from .migration import migrate
from .sqlite import Sqlite

APPLICATION_ID = 0x7765_6273  # "webs"
BUSY_SECONDS = 30

_SCHEMA = (
    *schema.TABLES,
    *sqlite.SCHEMA,
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)

_copies: dict[tuple[Path, int], TemporaryDirectory[str]] = {}
_copying = threading.Lock()


@attrs.frozen
class FileIndex:
    file: Path

    def __str__(self) -> str:
        return str(self.file)

    @contextmanager
    def opened(self, *, create: bool = False) -> Iterator[Sqlite]:
        with _opened(self.file, create) as database:
            if create:
                database.lock = partial(sole_writer, self.file)
                for statement in schema.crawl_tables():
                    database.execute(statement)
            yield database

    @contextmanager
    def snapshot(self) -> Iterator[Sqlite]:
        with self.opened() as database:
            database.execute("BEGIN")
            yield database


@contextmanager
def empty_index() -> Iterator[Sqlite]:
    """It stands for one that has not been made yet."""
    with closing(sqlite3.connect(":memory:", factory=Sqlite)) as database:
        yield _with_tables(database, Path())


@contextmanager
def _opened(file: Path, create: bool) -> Iterator[Sqlite]:
    try:
        with closing(_connect(file, create)) as database:
            has_tables = _has_tables(database, file)
            if has_tables or create:
                close_to_others(file)
            if has_tables and _is_version_1(database) and not _may_write(file):
                with closing(
                    sqlite3.connect(_migrated_copy(database, file), factory=Sqlite)
                ) as copy:
                    yield copy
            elif has_tables:
                database.execute("PRAGMA synchronous = NORMAL")
                yield _migrated(database)
            elif create:
                database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")
                yield _with_tables(database, file)
            else:
                with empty_index() as empty:
                    yield empty
    except sqlite3.Error as error:
        raise unusable(file, f"cannot be used: {error}") from error


def _connect(file: Path, create: bool) -> Sqlite:
    if create:
        make(file)
    elif not file.exists():
        return sqlite3.connect(":memory:", factory=Sqlite)
    # The log cannot be made on a read-only disk, and no writer can be at work there.
    is_fixed = (
        not create and not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    )
    address = file.absolute().as_uri() + ("?immutable=1" if is_fixed else "")
    return sqlite3.connect(
        address, uri=True, timeout=BUSY_SECONDS, isolation_level="IMMEDIATE", factory=Sqlite
    )


def _has_tables(database: Sqlite, file: Path) -> bool:
    owner, version, tables = database.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise unusable(file, "belongs to another program")
    if tables and version not in (1, VERSION):
        raise later_version(file, version)
    return bool(tables)


def _may_write(file: Path) -> bool:
    return os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)


def _is_version_1(database: Sqlite) -> bool:
    return bool(database.execute("PRAGMA user_version").fetchone()[0] == 1)


def _migrated(database: Sqlite) -> Sqlite:
    if not _is_version_1(database):
        return database
    with database.exclusively():
        if _is_version_1(database):  # Another process may have been quicker.
            migrate(database)
            database.execute(f"PRAGMA user_version = {VERSION}")
    return database


def _migrated_copy(database: Sqlite, file: Path) -> Path:
    """A private copy of a file that cannot be written. It lasts as long as this process."""
    state = (file.absolute(), file.stat().st_mtime_ns)
    with _copying:
        is_new = state not in _copies
        folder = _copies.get(state) or TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(folder.name, file.name)
        if is_new:
            with closing(sqlite3.connect(path, factory=Sqlite)) as copy:
                database.backup(copy)
                _migrated(copy)
            _copies[state] = folder
    return path


def _with_tables(database: Sqlite, file: Path) -> Sqlite:
    with database.exclusively():
        if not _has_tables(database, file):  # Another process may have been quicker.
            for statement in _SCHEMA:
                database.execute(statement)
    return database
