"""What this process has learned about each route's models. It is bounded, and it expires.

Besides repairs, it learns which models may be asked for a whole reply. That costs far less to read
than a stream, but is silent until its end, so a long one cannot be told from a dead upstream, and
proxies cut it. A model is therefore streamed until it has answered quickly, and again from its
first slow reply on.
"""

import time
from collections.abc import Hashable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager

import attrs
from cachetools import TTLCache

from .repairs.table import Lesson

MAX_REMEMBERED_MODELS = 1_024
MAX_REMEMBERED_REPAIRS = 32  # For each model.
MEMORY_SECONDS = 3_600
QUICK_REPLY_SECONDS = 10


@attrs.define
class LearnedRepairs:
    """The repairs that one model on one route needs, and whether it answers quickly."""

    lessons: Sequence[Lesson] = ()
    may_ignore_tools: bool = True
    """So it may until the model has called one, or the log has warned that it seems to."""
    _has_answered: bool = False
    _was_slow: bool = False

    @property
    def is_quick(self) -> bool:
        return self._has_answered and not self._was_slow

    def learn(self, lessons: Sequence[Lesson]) -> None:
        lasting = [lesson for lesson in lessons if lesson.repair.lasting]
        self.lessons = lasting[-MAX_REMEMBERED_REPAIRS:]

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Time one reply. It may also be slow to fail, or too slow for its client to wait."""
        started = time.monotonic()
        try:
            yield
            self._has_answered = True
        finally:
            self._was_slow |= time.monotonic() - started > QUICK_REPLY_SECONDS


def new_memory() -> MutableMapping[Hashable, LearnedRepairs]:
    """Return a place for what is learned about each route's recent models."""
    return TTLCache(MAX_REMEMBERED_MODELS, MEMORY_SECONDS)
