"""A mock transport that plays the sites and their APIs. It opens no socket."""

import asyncio

import httpx
import pytest

from webseam.read import WebReader
from webseam.read._settings import ReadLimits
from webseam.read._workers.pool import Workers

PLAIN = "<title>Plain</title><h1>Plain</h1><p>This is the plain page."


class Internet:
    """An API's other addresses give 404, and any other address the plain page."""

    def __init__(self):
        self.replies, self.heard = {}, []

    def add(self, url, body=None, status=200, headers=None):
        kind = "content" if isinstance(body, bytes) else "text" if isinstance(body, str) else "json"
        self.replies[url] = lambda: httpx.Response(status, headers=headers, **{kind: body})

    async def answer(self, request):
        self.heard.append(request)
        if make := self.replies.get(str(request.url)):
            reply = make()
            return reply if isinstance(reply, httpx.Response) else await reply
        if request.url.host.startswith(("api.", "raw.")):
            return httpx.Response(404, json={})
        return httpx.Response(200, html=PLAIN)

    def wrap(self, _):
        return httpx.MockTransport(self.answer)

    @property
    def urls(self):
        return [str(request.url) for request in self.heard]

    @property
    def hosts(self):
        return [request.url.host for request in self.heard]


@pytest.fixture
def internet():
    return Internet()


@pytest.fixture(scope="session")
def workers():
    """One pool for all these tests, since starting a process takes longer than any of them."""
    pool = Workers(ReadLimits())
    yield pool
    asyncio.run(pool.aclose())


@pytest.fixture
def reader(internet, workers):
    def load(**settings):
        loaded = WebReader.load(wrap_transport=internet.wrap, **settings)
        loaded._workers = workers
        return loaded

    return load
