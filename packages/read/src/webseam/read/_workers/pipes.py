"""A worker's side of its pipes: pickled jobs in, and a line out for each."""

import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn


def serve(prepare: Callable[[], None], reply: Callable[..., bytes]) -> NoReturn:
    """Write an empty line after `prepare`, and then the `reply` to each job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    requests, replies = _take_pipes()
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(requests, jobs), daemon=True).start()
    prepare()
    while True:
        replies.write(b"\n")
        replies.flush()
        replies.write(reply(*jobs.get()))


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the parent's pipes off the standard streams, where libraries would meet them.

    What a library prints must not pass for a reply. And on Windows, loading one such as numpy
    waits for as long as any thread is reading standard input.
    """
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.close(null)
    return requests, replies


def _receive(requests: BinaryIO, jobs: "queue.SimpleQueue[Any]") -> None:
    """Queue the jobs. The pipe closes however the parent dies, which ends even a busy worker."""
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)  # With any program that it has started.
        os._exit(0)
