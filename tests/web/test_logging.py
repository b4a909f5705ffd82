"""Each query, fetch and failure is logged as one line, with no key."""

import contextlib
import logging
import re

import pytest

from tests.support.services import service
from webseam.web import WebError
from webseam.web.testing import FakeFetch, FakeSearch


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "webseam.web")
    return lambda: [
        (r.levelname, re.sub(r" [\d.]+ s$", " T", r.getMessage())) for r in caplog.records
    ]


async def test_each_provider_that_is_tried_is_logged(logged):
    refusing = FakeSearch("a", error=WebError("No.\nAsk.", "WEB_PROVIDER_AUTH"))
    await service(refusing, FakeSearch("b")).search("tides\n\x1b[2J", provider="a,b")
    assert logged() == [
        ("INFO", "search 'tides\\n\\x1b[2J' provider=a WEB_PROVIDER_AUTH T"),
        ("WARNING", "search failed: provider=a WEB_PROVIDER_AUTH: No. Ask."),
        ("INFO", "search 'tides\\n\\x1b[2J' provider=b ok T"),
    ]


async def test_a_search_that_reaches_no_provider_is_a_warning_too(logged):
    with contextlib.suppress(WebError):
        await service(FakeSearch("a"), FakeSearch("b")).search("tides")
    [(level, line)] = logged()
    assert level == "WARNING"
    assert line.startswith("search failed: provider=none WEB_PROVIDER_AMBIGUOUS")


async def test_a_fetch_is_logged_without_its_password_or_query(logged):
    await service(FakeFetch()).fetch("https://me:hunter2@a.org/@you?signature=abc")
    assert logged() == [("INFO", "fetch 'https://a.org/@you?...' provider=fake ok T")]


async def test_nor_does_a_token_in_a_fragment_or_in_a_redirects_target_show(logged):
    error = WebError("Fetch it: https://b.org/a?signature=abc", "WEB_REDIRECT_BLOCKED")
    with contextlib.suppress(WebError):
        await service(FakeFetch(error=error)).fetch("https://a.org/#access_token=abc")
    assert [line for _, line in logged()] == [
        "fetch 'https://a.org/#...' provider=fake WEB_REDIRECT_BLOCKED T",
        "fetch failed: provider=fake WEB_REDIRECT_BLOCKED: Fetch it: https://b.org/a?...",
    ]
