"""Runs on any machines as one `Crew`.

Invariants:
- Each holds the site's lock, shared, which keeps out a writer that must be alone.
- The turn is a lock too. The `_Roll` is read as a turn begins, and written as it ends.
- A run lives for as long as it holds the lock of its own name. The next to have the turn after one
  has died puts its addresses back.
- Times are the server's, so the machines' clocks need not agree.
"""

import asyncio
import json
import math
import uuid
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import attrs

from webseam.site._crawling.crew import Crew, EndedElsewhere
from webseam.site._crawling.frontier import Frontier, State
from webseam.site._tables import Tables

from ._locks import MAX_WAIT_SECONDS, Locks

if TYPE_CHECKING:
    from webseam.site._crawling.memory import Memory

MAX_TIMER_SECONDS = 1e9

# The subjects of the site's notes.
_UNDER_WAY = "crawl under way"
_ENDED = "last crawl"


@attrs.define(kw_only=True)
class _Roll:
    """A crawl, and who takes part in it."""

    id: str
    terms: str
    runs: dict[str, list[str]] = attrs.Factory(dict)
    """The addresses that each is reading."""
    progress: dict[str, Any] = attrs.Factory(dict)


class SharedCrew(Crew):
    look_again_after = 0.25

    _memory: "Memory"
    _frontier: Frontier
    _roll: _Roll

    def __init__(self, database: Tables, locks: Locks, site: str, max_seconds: float) -> None:
        super().__init__()
        self._database = database
        self._locks = locks
        self._site = site
        self._max_seconds = max_seconds
        self._name = uuid.uuid4().hex

    async def arrive(self) -> None:
        if not self._locks.take(self._site, shared=True):
            raise self._locks.busy(self._site)
        self._locks.take(self._name)
        await self._wait_for_turn()

    def join(self, memory: "Memory", frontier: Frontier, terms: str) -> bool:
        self._memory, self._frontier = memory, frontier
        roll = self._stored_roll()
        if roll and any(map(self._locks.is_held_elsewhere, roll.runs)):
            if roll.terms != terms:
                raise self._locks.busy(self._site, ", with another start, patterns or limits")
            self._take_up(roll)
            return True
        self._roll = _Roll(id=self._name, terms=terms)
        self._database.execute("DELETE FROM timers WHERE ends_at < now()")
        self._set_timer(self._roll.id, self._max_seconds)
        return False

    def seconds_left(self, max_seconds: float) -> float:
        return self._timer(self._roll.id)

    def taken_elsewhere(self) -> Collection[str]:
        return [url for urls in self._roll.runs.values() for url in urls]

    def share_of(self, requests: int) -> int:
        fair = math.ceil(requests / (len(self._roll.runs) + 1))
        return min(fair, requests - len(self.taken_elsewhere()))

    def give_way(self, under_way: Collection[str]) -> None:
        roll = attrs.evolve(
            self._roll,
            runs=self._roll.runs | {self._name: list(under_way)},
            progress=attrs.asdict(self.progress),
        )
        self._memory.set_note(_UNDER_WAY, json.dumps(attrs.asdict(roll)))
        self._locks.release(f"turn {self._site}")

    async def take_turn(self) -> None:
        await self._wait_for_turn()
        roll = self._stored_roll()
        if not roll or roll.id != self._roll.id:
            crawl, *outcome = json.loads(self._memory.note(_ENDED) or "[null]")
            raise EndedElsewhere(*outcome if crawl == self._roll.id else (None, None))
        is_fenced = self.progress.is_fenced  # A reply may have changed this, out of turn.
        self._take_up(roll)
        self.progress.is_fenced &= is_fenced

    def end(self, *, stopped: str | None = None, refusal: str | None = None) -> None:
        self._memory.set_note(_ENDED, json.dumps([self._roll.id, stopped, refusal]))
        self._memory.set_note(_UNDER_WAY, None)

    def is_last(self) -> bool:
        self._locks.release(self._site, shared=True)
        return self._locks.take(self._site)

    @asynccontextmanager
    async def one_at_a_time(self) -> AsyncIterator[None]:
        async with super().one_at_a_time():
            await self._locks.wait_for(f"request {self._site}")
            try:
                yield
            finally:
                self._locks.release(f"request {self._site}")

    def pause(self, seconds: float) -> None:
        self._set_timer(self._site, seconds)

    def pause_left(self) -> float:
        return self._timer(self._site)

    async def _wait_for_turn(self) -> None:
        try:
            async with asyncio.timeout(max(self._max_seconds, MAX_WAIT_SECONDS)):
                await self._locks.wait_for(f"turn {self._site}")
        except TimeoutError:
            raise self._locks.busy(self._site, ", and seems to be stuck") from None

    def _stored_roll(self) -> _Roll | None:
        note = self._memory.note(_UNDER_WAY)
        return _Roll(**json.loads(note)) if note else None

    def _take_up(self, roll: _Roll) -> None:
        """From here on, `runs` has only the others, and only those that live."""
        self._roll = roll
        for name, value in roll.progress.items():
            setattr(self.progress, name, value)
        roll.runs.pop(self._name, None)
        for name in [name for name in roll.runs if not self._locks.is_held_elsewhere(name)]:
            for url in roll.runs.pop(name):
                self._frontier.hand_back(url)
            # What it had learnt in its last turn is lost, so nothing is taken to be unlinked.
            self.progress.links_were_hidden = True
            self.progress.read = self._frontier.count(State.READ)

    def _set_timer(self, name: str, seconds: float) -> None:
        """One that runs is never shortened."""
        self._database.execute(
            "INSERT INTO timers VALUES (?, now() + make_interval(secs => ?)) ON CONFLICT (name) "
            "DO UPDATE SET ends_at = greatest(timers.ends_at, excluded.ends_at)",
            (name, min(seconds, MAX_TIMER_SECONDS)),
        )

    def _timer(self, name: str) -> float:
        query = "SELECT extract(epoch FROM ends_at - now()) FROM timers WHERE name = ?"
        row = self._database.execute(query, (name,)).fetchone()
        return float(row[0]) if row else 0
