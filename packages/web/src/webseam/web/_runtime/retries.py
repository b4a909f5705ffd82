"""The one loop that tries again after a pause."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_JITTER = 0.25


async def with_retries(
    attempt: Callable[[], Awaitable[T]],
    usual_pauses: Iterable[float],
    pause_after: Callable[[Exception, float], float | None],
) -> T:
    """The result of `attempt`, which is made at most once more than there are `usual_pauses`.

    `pause_after(error, usual)` gives the seconds to wait before the next attempt, or `None` to
    raise the error. `usual` is jittered, so that callers who failed together come back apart.
    """
    for usual in usual_pauses:
        try:
            return await attempt()
        except Exception as error:
            pause = pause_after(error, usual * random.uniform(1 - _JITTER, 1 + _JITTER))
            if pause is None:
                raise
        await asyncio.sleep(pause)
    return await attempt()
