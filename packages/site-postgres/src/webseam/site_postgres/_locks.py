"""Advisory locks by name. The server lifts them when their connection ends, however it does."""

import asyncio
import hashlib
import time

from webseam.site._index.database import busy
from webseam.site._tables import Tables
from webseam.web import WebError

POLL_SECONDS = 0.02
MAX_WAIT_SECONDS = 600  # Another run may be storing all that has changed, or dropping a site.


class Locks:
    def __init__(self, database: Tables, place: str) -> None:
        self._database = database
        self._place = place

    def take(self, name: str, *, shared: bool = False) -> bool:
        """Whether it was free."""
        return self._call("pg_try_advisory_lock" + "_shared" * shared, name)

    def release(self, name: str, *, shared: bool = False) -> None:
        self._call("pg_advisory_unlock" + "_shared" * shared, name)

    async def wait_for(self, name: str) -> None:
        """It asks again and again, as the connection has other work meanwhile."""
        while not self.take(name):
            await asyncio.sleep(POLL_SECONDS)

    def hold_for_transaction(self, name: str) -> None:
        """It asks again and again, as a server that waited for it would seem to have frozen."""
        gives_up_at = time.monotonic() + MAX_WAIT_SECONDS
        while not self._call("pg_try_advisory_xact_lock", name):
            if time.monotonic() > gives_up_at:
                raise self.busy(name, ", and seems to be stuck")
            time.sleep(POLL_SECONDS / 10)

    def is_held_elsewhere(self, name: str) -> bool:
        # Outside a transaction, this lock ends with its statement.
        return not self._call("pg_try_advisory_xact_lock", name)

    def busy(self, site: str, how: str = "") -> WebError:
        return busy(self._place, site, how)

    def _call(self, function: str, name: str) -> bool:
        key = int.from_bytes(hashlib.sha256(f"webseam {name}".encode()).digest()[:8], signed=True)
        return bool(self._database.execute(f"SELECT {function}(?::bigint)", (key,)).fetchone()[0])
