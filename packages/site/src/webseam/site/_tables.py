"""A connection to a database, as far as SQLite's and PostgreSQL's are used alike."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from types import TracebackType
from typing import Any, Literal, Protocol


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...


class Tables(Protocol):
    """It takes the SQL that both understand, with `?` for a value. A `with` is a transaction."""

    def execute(self, statement: str, values: Sequence[Any] = (), /) -> Rows: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> object: ...

    def __enter__(self) -> object: ...

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
        /,
    ) -> Literal[False]: ...


def among(values: Collection[object]) -> str:
    """The test for one of these values, with a `?` for each."""
    return f"IN ({', '.join('?' * len(values)) or 'NULL'})"
