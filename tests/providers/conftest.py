import json
from pathlib import Path

import pytest

from tests.support.servers import reply
from webseam.web import WebService
from webseam.web.http._vendors import base


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(base, "_PAUSES", (0.001, 0.002))


@pytest.fixture
def example():
    """The body of an example reply by its name, such as `exa.ok`. Any other body stays itself."""

    def load(answer):
        if not isinstance(answer, str):
            return answer
        return json.loads((Path(__file__).parent / "replies" / f"{answer}.json").read_text("utf-8"))

    return load


@pytest.fixture
def vendor(site, example):
    """A service whose provider `name` has its vendor on loopback, which gives `answer`."""

    def serve(name, answer, status=200, settings=None, headers=None, **others):
        site.add("*", reply(example(answer), status, **(headers or {})))
        key = {} if name in ("searxng", "tavily-keyless") else {"api_key": "sk-test-key"}
        table = {"base_url": f"{site.url}/", **key, **(settings or {})}
        return WebService.load(**{name: table}, **others)

    return serve


@pytest.fixture
def search(vendor):
    async def run(name, answer, status=200, query="tides", settings=None, headers=None, **options):
        async with vendor(name, answer, status, settings, headers) as web:
            return await web.search(query, provider=name, **options)

    return run
