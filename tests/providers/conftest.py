import json
from pathlib import Path

import pytest

from tests.support.servers import reply
from webseam.web import WebService
from webseam.web.http import _provider


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(_provider, "_FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture
def search(site):
    """Search through an installed provider whose vendor answers with a file or a body."""

    async def run(name, answer, status=200, query="tides", settings=None, headers=None, **options):
        if isinstance(answer, str):
            answer = json.loads((Path(__file__).parent / "replies" / f"{answer}.json").read_text())
        site.add("*", reply(answer, status, **(headers or {})))
        key = {} if name in ("searxng", "tavily-keyless") else {"api_key": "sk-test-key"}
        table = {"base_url": f"{site.url}/", **key, **(settings or {})}
        async with WebService.load(**{name: table}) as web:
            return await web.search(query, provider=name, **options)

    return run
