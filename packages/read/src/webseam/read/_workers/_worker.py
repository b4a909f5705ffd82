"""The program that a worker process runs: pickled jobs in, one line of JSON out for each.

It is started by its path, so it needs no `__main__` guard in the application, and writes an empty
line once it is ready. Replies are JSON because the parent should not unpickle what a hostile PDF
has touched. Each has one key:

- `value`: what the job gave;
- `unsupported` or `refusal`: the extractor's reason for not reading the content;
- `failure`: anything else that went wrong.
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

import attrs

from webseam import extract

_Job = tuple[str, dict[str, Any]]

# Of headings, anchors and definitions, each. The parent makes an object of every one.
_MAX_PLACES = 50_000


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    _limit_memory(int(sys.argv[1]))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    # Load the parser while the first page downloads. A failure will recur, and be reported, there.
    _reply("convert", {"content": "<p>Ready.", "with_text": False})
    while True:
        replies.write(b"\n")
        replies.flush()
        replies.write(_reply(*jobs.get()))


def _limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS may refuse, as may a lower limit already set.
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _receive(jobs: "queue.SimpleQueue[_Job]") -> None:
    """The pipe closes however the parent dies, and this thread sees that even in mid-page."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _reply(job: str, arguments: dict[str, Any]) -> bytes:
    try:
        return _encoded({"value": _run(job, arguments)})
    except extract.UnsupportedFormat as error:
        return _encoded({"unsupported": str(error)})
    except extract.ExtractError as error:
        return _encoded({"refusal": str(error)})
    except MemoryError:
        return _encoded({"failure": "memory"})
    except Exception as error:
        return _encoded({"failure": f"{type(error).__name__}: {error}"[:300]})


def _run(job: str, arguments: dict[str, Any]) -> object:
    if job == "convert":
        return _convert(**arguments)
    from webseam.read import _views  # Most pages are short, and never need it.

    return getattr(_views, job)(**arguments)


def _convert(with_text: bool, **arguments: Any) -> extract.Document:
    document = extract.extract_any(**arguments)
    return attrs.evolve(
        document,
        text=document.text if with_text else "",
        outline=document.outline[:_MAX_PLACES],
        anchors=document.anchors[:_MAX_PLACES],
        definitions=document.definitions[:_MAX_PLACES],
    )


def _encoded(reply: dict[str, object]) -> bytes:
    return json.dumps(reply, default=lambda value: attrs.asdict(value, recurse=False)).encode()


if __name__ == "__main__":
    main()
