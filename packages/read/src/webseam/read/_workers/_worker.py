"""The program that a worker process runs: pickled jobs in, one line of JSON out for each.

It is started by its path, so it needs no `__main__` guard in the application, and writes an empty
line once it is ready. Replies are JSON because the parent should not unpickle what a hostile PDF
has touched. Each has one of these keys:

- `value`: what the job gave;
- `unsupported` or `refusal`: the extractor's reason for not reading the content;
- `failure`: anything else that went wrong.
"""

import base64
import gc
import json
import sys
from contextlib import suppress
from typing import Any

import attrs

from webseam import extract
from webseam.extract._document import MissingExtra
from webseam.read._workers.pipes import serve

# Of headings, anchors and definitions, each. The parent makes an object of every one.
_MAX_PLACES = 50_000


def _load_parser() -> None:
    """Load the parser while the first page downloads. Imports leave no garbage to collect."""
    gc.disable()
    with suppress(Exception):  # It will recur, and be reported, in the first job.
        _convert(content="<p>Ready.", with_text=False)
    gc.freeze()
    gc.enable()


def _limit_memory(megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        limit = megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS may refuse, as may a lower limit already set.
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _reply(job: str, arguments: dict[str, Any], megabytes: int) -> bytes:
    _limit_memory(megabytes)
    try:
        return _encoded({"value": _run(job, arguments)})
    except MissingExtra as error:  # Only the parent knows how to add one to this install.
        return _encoded({"unsupported": error.args[0], "lacks_extra": True})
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
    if job == "skim":
        from webseam.extract._formats.skim import skim

        return skim(**arguments)
    if job == "posts":
        from webseam.extract._formats.posts import convert_posts

        return _for_the_parent(convert_posts(**arguments), with_text=False)
    if job == "draw":
        from webseam.extract._formats.pdf.scans import page_picture

        return page_picture(**arguments)
    from webseam.read import _views  # Most pages are short, and never need it.

    return getattr(_views, job)(**arguments)


def _convert(with_text: bool, **arguments: Any) -> extract.Document:
    return _for_the_parent(extract.extract_any(**arguments), with_text)


def _for_the_parent(document: extract.Document, with_text: bool) -> extract.Document:
    return attrs.evolve(
        document,
        text=document.text if with_text else "",
        outline=document.outline[:_MAX_PLACES],
        anchors=document.anchors[:_MAX_PLACES],
        definitions=document.definitions[:_MAX_PLACES],
    )


def _encoded(reply: dict[str, object]) -> bytes:
    return json.dumps(reply, default=_as_json).encode()


def _as_json(value: Any) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return attrs.asdict(value, recurse=False)


if __name__ == "__main__":
    serve(_load_parser, _reply)
