"""What a converter may spend on a long file, and how it says what it left out."""

import math
import time
from collections.abc import Iterable, Sequence
from itertools import groupby

# The rest of the caller's time is for writing the Markdown and handing it over.
READING_SHARE = 0.7
# Scans leave little to write, so a page that is under way may take longer.
LAST_SHARE = 0.85
MAX_RANGES_NAMED = 12


class Budget:
    """The time that is left for reading, out of the `seconds` that the caller will wait."""

    def __init__(self, seconds: float | None) -> None:
        self._start = time.monotonic()
        self._seconds = math.inf if seconds is None else seconds

    @property
    def spent(self) -> float:
        return time.monotonic() - self._start

    @property
    def left(self) -> float:
        """The seconds after which even work that is under way must stop."""
        return LAST_SHARE * self._seconds - self.spent

    def allows(self, seconds: float = 0) -> bool:
        return self.spent + seconds < READING_SHARE * self._seconds


def ranges(numbers: Iterable[int]) -> str:
    """Ascending numbers as in `3, 5-7`."""
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    ]
    named = [f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
    unnamed = sum(map(len, runs[MAX_RANGES_NAMED:]))
    return ", ".join(named[:MAX_RANGES_NAMED]) + (f" and {unnamed} more" if unnamed else "")


def pdf_pages(numbers: Sequence[int]) -> str:
    return f"PDF page{'s' if numbers[1:] else ''} {ranges(numbers)}"
