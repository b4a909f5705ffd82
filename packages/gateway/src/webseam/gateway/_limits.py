"""Count each key's requests and searches in the store, so that all replicas share its limits.

A window opens with its first use and lasts a minute or a day.
"""

import math
import time

import attrs

from webseam.web._store import Store

from ._errors import GatewayError
from ._settings import ClientKey

MINUTE_SECONDS = 60
DAY_SECONDS = 86_400


@attrs.frozen
class Allowance:
    """The requests and searches that a key has left. A caller with no named key has no limit."""

    store: Store
    key: ClientKey | None

    async def take_request(self) -> None:
        if self.key is None or self.key.requests_per_minute is None:
            return
        name, limit = self.key.name, self.key.requests_per_minute
        used = await self.store.count(f"rate:requests:{name}", MINUTE_SECONDS)
        window_end = f"rate:window-end:{name}"
        if used == 1:
            await self.store.put(window_end, time.time() + MINUTE_SECONDS, MINUTE_SECONDS)
        if used > limit:
            wait = _seconds_until(await self.store.get(window_end))
            message = f"This key may make {limit} requests a minute. Try again in {wait} seconds."
            raise GatewayError(
                429, message, code="rate_limit_exceeded", headers={"retry-after": str(wait)}
            )

    async def take_search(self) -> bool:
        if self.key is None or self.key.searches_per_day is None:
            return True
        used = await self.store.count(f"rate:searches:{self.key.name}", DAY_SECONDS)
        return used <= self.key.searches_per_day


def _seconds_until(end: object) -> int:
    """Return a wait within a minute, even if the store lost the time or clocks differ."""
    if not isinstance(end, float) or not math.isfinite(end):
        return MINUTE_SECONDS
    return min(max(math.ceil(end - time.time()), 1), MINUTE_SECONDS)
