"""The runs that crawl one site together. Unless the index is in PostgreSQL, each is alone.

Runs take turns. One reads and writes the frontier, the pages and `Progress` only in its turn, and
gives that up only while it waits for replies. So requests and conversions go on side by side, and
all else happens as it does in one process. Whichever run finds the crawl at its end finishes it.
"""

import asyncio
import math
import time
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from .frontier import Frontier
    from .memory import Memory


@attrs.define(kw_only=True)
class Progress:
    """What a crawl knows besides its frontier."""

    earlier_setup: str = ""
    """As JSON. The site gets it back if the crawl fails."""
    place: tuple[str, str, str] | None = None
    """The origin, folder and start of the site, once the start has been read."""
    is_fenced: bool = True
    had_pages: bool = False
    read: int = 0
    requests_left: int = 0
    outages: int = 0
    """How many of the latest replies in a row were those of a site that is down."""
    links_were_hidden: bool = False
    has_met_stored: bool = False
    has_seen_all_links: bool = False


class EndedElsewhere(Exception):
    """Another run has finished the crawl. The arguments are what it gave to `Crew.end`."""

    def __init__(self, stopped: str | None, refusal: str | None) -> None:
        self.stopped, self.refusal = stopped, refusal


class Crew:
    """A run that is alone: it is always its turn."""

    look_again_after = math.inf
    """How many seconds a run may wait for replies before it sees what the others have done."""

    def __init__(self) -> None:
        self.progress = Progress()
        self._quiet_until = 0.0
        self._one_at_a_time = asyncio.Lock()

    def join(self, memory: "Memory", frontier: "Frontier", terms: str) -> bool:
        """Whether a crawl is under way. One whose `terms` differ raises `WEB_INDEX_BUSY`."""
        return False

    def seconds_left(self, max_seconds: float) -> float:
        """Of the time that the whole crawl may take."""
        return max_seconds

    def taken_elsewhere(self) -> Collection[str]:
        """The addresses that other runs are reading."""
        return ()

    def share_of(self, requests: int) -> int:
        """How many this run may have under way, if all together may have so many."""
        return requests

    def give_way(self, under_way: Collection[str]) -> None:
        """End this run's turn. Nobody else reads these addresses, for as long as it lives."""

    async def take_turn(self) -> None:
        """Wait for the turn, and bring `progress` up to date. It may raise `EndedElsewhere`."""

    def end(self, *, stopped: str | None = None, refusal: str | None = None) -> None:
        """Tell the others that the crawl is over, and why if it stopped early or was refused."""

    def is_last(self) -> bool:
        """Leave, and say whether that leaves the site to this run alone."""
        return True

    def one_at_a_time(self) -> AbstractAsyncContextManager[None]:
        """The right to send a request to a site that wants them singly."""
        return self._one_at_a_time

    def pause(self, seconds: float) -> None:
        """Hold back every request, not only the one that was refused."""
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def pause_left(self) -> float:
        return self._quiet_until - time.monotonic()
