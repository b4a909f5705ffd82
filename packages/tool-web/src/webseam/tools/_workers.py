"""Converting pages in processes that can be killed.

A small page can take gigabytes in the parser, and a PDF can abort its process. Neither can be
stopped in a thread. The pipes are blocking and served by threads, which works on every event loop.
"""

import asyncio
import json
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import attrs

from webseam.web import WebError

_MAX_REPLY_BYTES = 100_000_000
_RETIRE_AFTER_SIZE = 2_000_000  # A process keeps the memory that a large page made it take.
_SECRET = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|PROXY|^WEBSEAM_", re.IGNORECASE)


@attrs.frozen(kw_only=True)
class Converted:
    """`webseam.extract.Document`, on this side of the pipe, where no parser is imported."""

    markdown: str
    is_markdown: bool = True
    title: str | None = None
    text: str | None = None
    page_count: int | None = None
    problem: str | None = None


class _Worker:
    def __init__(self, memory: int) -> None:
        environ = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
        environ["PYTHONPATH"] = os.pathsep.join(str(folder) for folder in sys.path if folder)
        # Each further thread or arena would reserve address space, which is what the limit counts.
        environ |= dict.fromkeys(
            ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("_worker.py"), str(memory)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environ,
        )
        self._jobs = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)

    def exchange(self, job: dict[str, Any]) -> dict[str, Any]:
        try:
            pickle.dump(job, self._jobs)
            self._jobs.flush()
            return dict(json.loads(self._replies.readline(_MAX_REPLY_BYTES)))
        except (OSError, ValueError):
            return {"failure": "died"}

    def reap(self) -> None:
        self.process.wait()
        for pipe in (self._jobs, self._replies):
            with suppress(OSError):
                pipe.close()


class Workers:
    """Up to `count` processes, started on demand and kept while they do well."""

    def __init__(self, count: int, megabytes: int, seconds: float) -> None:
        self._megabytes = megabytes
        self._seconds = seconds
        self._slots = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(2 * count, thread_name_prefix="webseam-worker")
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._closed = False

    def warm(self) -> None:
        """Have a process starting up while its first page downloads."""
        if not self._all:
            self._idle.append(self._start())

    async def convert(self, **job: Any) -> Converted | None:
        """Run `_worker._convert`. `None` means that the content is best left as it is."""
        async with self._slots:
            worker, keep = self._take(), False
            try:
                async with asyncio.timeout(self._seconds):
                    reply = await asyncio.wrap_future(self._threads.submit(worker.exchange, job))
                keep = not {"failure", "refusal"} & reply.keys()
            except TimeoutError:
                reply = {"failure": "time"}
            finally:
                if keep and len(job["content"]) < _RETIRE_AFTER_SIZE and worker in self._all:
                    self._idle.append(worker)
                else:
                    self._kill(worker)
        if not keep:
            self._require_open()
            raise WebError(
                reply.get("refusal") or self._explain(reply["failure"]), "WEB_UNREADABLE"
            )
        return Converted(**reply) if reply else None

    async def aclose(self) -> None:
        self._closed = True
        self._idle.clear()
        await asyncio.gather(*[self._kill(worker) for worker in list(self._all)])

    def _take(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.poll() is None:
                return worker
            self._kill(worker)
        return self._start()

    def _require_open(self) -> None:
        if self._closed:
            raise WebError("The tools have been closed. Load new ones.", "WEB_ABORTED")

    def _start(self) -> _Worker:
        self._require_open()
        try:
            worker = _Worker(self._megabytes * 2**20)
        except OSError as error:
            raise WebError(
                f"No process could be started to convert the page: {error.strerror}. Try again.",
                "WEB_UNREADABLE",
            ) from None
        self._all.add(worker)
        return worker

    def _kill(self, worker: _Worker) -> asyncio.Future[None]:
        self._all.discard(worker)
        worker.process.kill()
        return asyncio.wrap_future(self._threads.submit(worker.reap))

    def _explain(self, failure: str) -> str:
        memory = f"{self._megabytes} MiB of memory ([tools] convert_memory)"
        reasons = {
            "time": f"it took over {self._seconds:g} s ([tools] convert_timeout)",
            "memory": f"it needs over {memory}",
            "died": f"the converter stopped, probably for needing over {memory}",
        }
        reason = reasons.get(failure, f"the converter failed with {failure}")
        return f"The page could not be converted: {reason}. Use another source."
