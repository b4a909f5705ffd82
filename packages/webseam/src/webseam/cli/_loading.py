"""Loading quickly. Agents run the command once for each page, and most of that time is imports."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Import without collecting garbage, of which imports leave none, or httpx's own command."""
    # That command brings rich, click and pygments. httpx does without it on an `ImportError`.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # No later collection, not even the one at exit, looks at what was loaded.
        gc.enable()


def start_converter() -> None:
    """Start the process that converts pages, so that it loads while the command does."""
    from webseam.read._workers.process import start_ahead

    start_ahead()
