"""The program that a worker process runs: pickled jobs in, one line of JSON out for each.

It is started by its path, so it needs no `__main__` guard in the application and imports no
HTTP stack. Replies are JSON because the parent should not unpickle what a hostile PDF has touched.
"""

import json
import os
import pickle
import queue
import signal
import sys
import threading
from contextlib import suppress
from typing import Any


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    _limit_memory(int(sys.argv[1]))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    jobs: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    with suppress(Exception):  # Load while the page downloads; `_reply` reports any failure.
        import webseam.extract  # noqa: F401
    while True:
        replies.write(json.dumps(_reply(jobs.get())).encode() + b"\n")
        replies.flush()


def _limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS may refuse, as may a lower limit already set.
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _receive(jobs: "queue.SimpleQueue[dict[str, Any]]") -> None:
    """The pipe closes however the parent dies, and this thread sees that even in mid-page."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _reply(job: dict[str, Any]) -> dict[str, Any]:
    try:
        return _convert(**job)
    except MemoryError:
        return {"failure": "memory"}
    except Exception as error:
        return {"failure": f"{type(error).__name__}: {error}"[:300]}


def _convert(
    kind: str, content: Any, maybe_feed: bool, url: str | None, full: bool, with_text: bool
) -> dict[str, Any]:
    from webseam.extract import ExtractError, extract, extract_feed, extract_pdf

    try:
        document = extract_feed(content, url=url) if maybe_feed else None
        if document is None and kind == "pdf":
            document = extract_pdf(content)
        elif document is None and kind == "html":
            document = extract(content, url=url, full=full)
    except ExtractError as error:
        return {"refusal": str(error)}
    if document is None:
        return {}
    return {
        "markdown": document.markdown,
        "title": document.title,
        "text": document.text if with_text else None,
        "page_count": document.page_count,
        "problem": document.problem,
    }


if __name__ == "__main__":
    main()
