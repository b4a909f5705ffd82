"""One worker process, as its parent sees it.

The pipes block and are served by threads, which works under every event loop and platform. Each
thread does one thing and ends. An executor would outlive the reader, and refuses work once the main
thread has ended, as in `atexit`.

The command imports this module before all else, to call `start_ahead`, so it imports nothing heavy.
"""

import io
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")

_PROGRAM = Path(__file__).with_name("_worker.py")
_MAX_REPLY_BYTES = 100_000_000
_SECRET = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE|AUTH|PROXY|^WEBSEAM_", re.IGNORECASE)
# Each further thread or arena would reserve address space, which is what the memory limit counts.
_SET_TO_ONE = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS", "MALLOC_ARENA_MAX")


class Worker:
    """A process that runs `_worker.py` or another program, and takes one job at a time."""

    def __init__(self, program: Path = _PROGRAM) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_environment(),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            start_new_session=True,
        )
        self._jobs = cast(io.BufferedWriter, self._process.stdin)
        self._replies = cast(io.BufferedReader, self._process.stdout)
        self.started = in_thread(self._await_start)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, *job: object) -> Future[dict[str, Any]]:
        """Send a job to a worker that has `started`, for the reply that its program describes."""
        return in_thread(lambda: self._exchange(job))

    def kill(self) -> Future[None]:
        """Kill the process, and any tesseract under it. The future is done when it is gone."""
        if sys.platform != "win32" and self.is_alive:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        return in_thread(self._reap)

    def disown(self) -> None:
        """In a forked child: let go of the parent's pipes, without flushing anything into them."""
        self._jobs.raw.close()
        self._replies.raw.close()
        self._process.returncode = 0

    def _await_start(self) -> None:
        with suppress(OSError, ValueError):  # The first job will find that it has died.
            self._replies.readline()

    def _exchange(self, job: object) -> dict[str, Any]:
        try:
            pickle.dump(job, self._jobs)
            self._jobs.flush()
            return dict(json.loads(self._replies.readline(_MAX_REPLY_BYTES)))
        except (OSError, ValueError):
            return {"failure": "died"}

    def _reap(self) -> None:
        self._process.wait()
        for pipe in (self._jobs, self._replies):
            with suppress(OSError):
                pipe.close()


_started_ahead: list[Worker] = []


def start_ahead() -> None:
    """Start the worker that `new_worker` gives next, so that it loads while its caller does."""
    with suppress(OSError):  # It will recur, and be reported, when a page needs a worker.
        _started_ahead.append(Worker())


def new_worker() -> Worker:
    return _started_ahead.pop() if _started_ahead else Worker()


def in_thread(work: Callable[[], T]) -> Future[T]:
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=run, name="webseam-worker", daemon=True).start()
    return outcome


def _environment() -> dict[str, str]:
    environ = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
    environ["PYTHONPATH"] = os.pathsep.join(str(folder) for folder in sys.path if folder)
    return environ | dict.fromkeys(_SET_TO_ONE, "1")
