"""What a mirror keeps in the user's cache, so that its own folder has nothing but pages.

Without its memory of the site, a run downloads everything, and errs towards keeping files.
"""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from webseam.web._settings.folders import user_folder

from .._crawling.memory import SCHEMA, Memory
from .writing import replacing


@contextmanager
def memory_of(folder: Path, site: str) -> Iterator[Memory]:
    """A run works on a copy, so neither a second run nor a damaged file can fail it."""
    file = _file_for(folder, site)
    with closing(sqlite3.connect("")) as database:
        if file and file.is_file():
            with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as saved:
                saved.backup(database)
        for statement in SCHEMA:
            database.execute(statement)
        try:
            yield Memory(database, 0)
        finally:
            if file and database.total_changes:
                with suppress(sqlite3.Error, OSError):
                    _save(database, file)


def folder_of_copies() -> Path | None:
    """Where a mirror's old files can be put, if the user has a cache that can be written."""
    cache = user_folder("cache")
    if cache.is_absolute():
        with suppress(OSError):
            (folder := cache / "replaced").mkdir(mode=0o700, parents=True, exist_ok=True)
            return folder
    return None


def _file_for(folder: Path, site: str) -> Path | None:
    name = hashlib.sha256(ascii((str(folder.resolve()), site)).encode()).hexdigest()[:32]
    cache = user_folder("cache")
    return cache / "mirrors" / f"{name}.db" if cache.is_absolute() else None


def _save(database: sqlite3.Connection, file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(file) as draft, closing(sqlite3.connect(draft)) as copy:
        database.backup(copy)
