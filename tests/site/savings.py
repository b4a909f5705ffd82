"""Fixtures that spare a test the work which is not its subject."""

import json
import re
from concurrent.futures import Future
from functools import lru_cache

import pytest

from webseam.read._workers import _worker, pool
from webseam.site._crawling import listings
from webseam.site._keeping import notices

_LOOPBACK = re.compile(r"http://127\.0\.0\.1:\d+")
_ANY_PORT = "http://127.0.0.1:1"


def _done(value=None):
    future = Future()
    future.set_result(value)
    return future


@lru_cache(maxsize=500)
def _reply(job, **arguments):
    return _worker._reply(job, arguments, 0).decode()


def _is_small_page(content, content_type=None, **_):
    return "html" in (content_type or "") and len(content) < 10_000


class _Converter:
    """A `Worker` that runs the real jobs. Many tests serve one page, each on a port of its own."""

    is_alive = True
    started = _done()

    def ask(self, job, arguments, megabytes):
        origin = _LOOPBACK.match(arguments.get("url") or "")
        if not origin or not _is_small_page(**arguments):
            return _done(json.loads(_worker._reply(job, arguments, megabytes)))
        url = arguments["url"].replace(origin[0], _ANY_PORT, 1)
        arguments.pop("ocr", None)  # It holds a time, and HTML has no scans.
        reply = _reply(job, **arguments | {"url": url})
        return _done(json.loads(reply.replace(f"{_ANY_PORT}/", f"{origin[0]}/")))

    def kill(self):
        return _done()


@pytest.fixture(autouse=True)
def converts_in_process(monkeypatch):
    monkeypatch.setattr(pool, "new_worker", _Converter)
    monkeypatch.setattr(_worker, "_limit_memory", lambda megabytes: None)


_words = lru_cache(maxsize=2_000)(notices._words)


@pytest.fixture
def many_runs(monkeypatch):
    """No run tries a sitemap's rarer names, and a text is split into words only once."""
    monkeypatch.setattr(listings, "_OTHER_NAMES", ())
    monkeypatch.setattr(notices, "_words", _words)
