"""Who may use the index file: its mode, and the locks beside it.

Pages may come from behind a login, so the file is its owner's alone. SQLite gives its log the same
mode.
"""

import hashlib
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from webseam.web import WebError

from .database import busy

LOCK_SECONDS = 0.1  # Enough for one of two writers that start together to win.
PRIVATE = 0o600


@contextmanager
def sole_writer(file: Path, site: str) -> Iterator[None]:
    """Hold a site of the index against every other writer, in this process or another.

    The lock is a transaction on an empty database beside the index, so the system lifts it when
    its process dies. That file stays, as deleting it would let two writers lock different ones.
    """
    real = file.resolve()
    lock = real.with_name(f"{real.name}-{hashlib.sha256(site.encode()).hexdigest()[:16]}.lock")
    make(lock)
    with closing(sqlite3.connect(lock, timeout=LOCK_SECONDS)) as holder:
        try:
            holder.execute("PRAGMA journal_mode = OFF")
            holder.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise busy(file, site) from None
        yield


def make(file: Path) -> None:
    """Create an empty private file. One that exists is not opened, which would drop its locks."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            file.touch(PRIVATE, exist_ok=False)
    except OSError as error:
        raise unusable(file, f"cannot be made: {error.strerror}") from error


def close_to_others(file: Path) -> None:
    """Make an index private if everyone can read it. One that is opened to a group stays so."""
    real = file.resolve()
    for each in (real, Path(f"{real}-wal"), Path(f"{real}-shm")):
        with suppress(OSError):  # It is not there, or is another user's.
            if each.stat().st_mode & stat.S_IROTH:
                each.chmod(PRIVATE)


def unusable(file: Path, problem: str) -> WebError:
    return WebError(
        f"The index {file} {problem}. Check the file and its disk, or set [site] path to another.",
        "WEB_INDEX_UNUSABLE",
    )
