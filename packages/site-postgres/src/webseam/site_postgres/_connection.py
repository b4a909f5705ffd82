"""A connection that gives up on a server which has frozen.

Keepalives do not show such a server up, as its machine still answers them, and its own
`statement_timeout` is frozen with it.
"""

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

T = TypeVar("T")


class Silence(psycopg.OperationalError):
    """The server has not answered, and the connection is closed."""


class Connection(psycopg.Connection[Any]):
    patience: float
    """For how many seconds the server may say nothing."""

    def wait(self, gen: PQGen[T], *more: Any, **options: Any) -> T:
        """All of psycopg's waiting goes through this method."""
        try:
            return super().wait(self._watched(gen), *more, **options)
        except Silence:
            self.close()
            raise

    def _watched(self, steps: PQGen[T]) -> PQGen[T]:
        heard_at = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > self.patience:
                    raise Silence(f"it did not answer for {self.patience:g} s")
                wanted = steps.send(ready)
        except StopIteration as end:
            outcome: T = end.value
            return outcome
