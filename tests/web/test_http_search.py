import time
from email.utils import formatdate

import attrs
import pytest

from tests.support.servers import in_turn, raw, redirect, reply
from tests.support.services import service
from webseam.web import WebSearchResult, WebSearchSource
from webseam.web.http import HttpCall, HttpSearch, structure
from webseam.web.http._vendors import base

KEY = "sk-very-secret"
OK = reply({"hits": [{"url": "https://a.org/"}]})


@attrs.frozen(kw_only=True)
class Acme(HttpSearch):
    id = "acme"
    key_variable = "ACME_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str

    def build(self, request):
        return HttpCall("POST", self.base_url, json={}, headers={"x-key": self.api_key})

    def parse(self, body):
        return WebSearchResult(sources=tuple(WebSearchSource(**hit) for hit in body["hits"]))


@pytest.fixture
async def search(site, monkeypatch):
    monkeypatch.setattr(base, "_PAUSES", (0.001, 0.002))
    async with service(Acme(api_key=KEY, base_url=site.url)) as web:

        async def run(*routes, **options):
            site.add("/", in_turn(*routes))
            return await web.search("q", **options)

        yield run


PASSING = {
    "429": reply(status=429),
    "500": reply("<h1>Oops</h1>", 500),
    "503 with a past date": reply(status=503, retry_after=formatdate(0, usegmt=True)),
    "unreadable Retry-After": reply(status=429, retry_after="nan"),
    "dropped": raw(b""),
    "cut body": reply("{", content_length=10),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=list(PASSING))
async def test_what_is_passing_is_retried_twice(fault, search):
    assert len((await search(fault, fault, OK)).sources) == 1


REFUSALS = {
    400: ("WEB_PROVIDER_ERROR", "bad [key]", 1),
    200: ("WEB_PROVIDER_ERROR", "bad [key]", 1),
    401: ("WEB_PROVIDER_AUTH", "ACME_API_KEY", 1),
    402: ("WEB_PROVIDER_NO_CREDIT", "no credit", 1),
    429: ("WEB_PROVIDER_RATE_LIMITED", "rate", 3),
    503: ("WEB_PROVIDER_ERROR", "HTTP 503", 3),
}


@pytest.mark.parametrize("status", REFUSALS)
async def test_each_refusal_has_its_code_and_shows_no_key(status, search, site, fails):
    code, phrase, requests = REFUSALS[status]
    with fails(code, phrase) as caught:
        await search(reply({"error": {"message": f"bad {KEY}"}}, status))
    assert KEY not in caught.value.message
    assert len(site.heard) == requests


async def test_retry_after_is_waited_for(search):
    opens_at = time.monotonic() + 1

    def limited(handler):
        (OK if time.monotonic() >= opens_at else reply(status=429, retry_after=1))(handler)

    assert (await search(limited)).sources


async def test_a_wait_beyond_the_deadline_is_reported_at_once(search, site, fails):
    with fails("WEB_PROVIDER_RATE_LIMITED", "in 20 s"):
        await search(reply(status=429, retry_after=20), timeout=10)
    assert len(site.heard) == 1


async def test_a_key_follows_no_redirect(search, site, fails):
    with fails("WEB_PROVIDER_ERROR", "redirect"):
        await search(redirect("/elsewhere", 307))
    assert len(site.heard) == 1


@pytest.mark.parametrize(
    "body", ["<html>", "null", "[]", '{"hits": 3}', "[" * 100_000, " " * 10_000_001], ids=len
)
async def test_a_reply_that_is_no_result_is_a_coded_error(body, search, fails):
    with fails("WEB_PROVIDER_ERROR", "base_url"):
        await search(reply(body))


TIDIED = [
    ("snippet", "The <strong>Moon</strong> &amp; Sun&#x27;s", "The Moon & Sun's"),
    ("snippet", "<p>one</p><p class='x'>two<br/>three</p>", "one two three"),
    ("snippet", "a<script>evil()</script> b<!-- c -->", "a b"),
    ("snippet", "List<String>, <stdio.h>, a<b and c>d", "List<String>, <stdio.h>, a<b and c>d"),
    ("snippet", "the &lt;b&gt; tag", "the <b> tag"),
    ("snippet", "## Causes\n\nThe\x1b Moon\ud800\U000e0041", "Causes The Moon"),
    ("snippet", "word " * 500, "word " * 99 + "word…"),
    ("snippet", "潮" * 600, "潮" * 499 + "…"),
    ("snippet", "cut off in a <strong>highl", "cut off in a highl"),
    (
        "snippet",
        "?a=1&region=us&copy=3 opens with <!-- and",
        "?a=1&region=us&copy=3 opens with <!-- and",
    ),
    ("title", "<table>: The Table element", "<table>: The Table element"),
    ("title", " <b></b> ", None),
    ("published_at", "2026-03-14", "2026-03-14"),
    ("published_at", "2026/03/14", "2026-03-14"),
    ("published_at", "2026-03-14T00:00:00.000Z", "2026-03-14T00:00:00.000Z"),
    ("published_at", "2026-03-14 08:30", "2026-03-14T08:30:00"),
    ("published_at", "Sat, 14 Mar 2026 08:30:00 GMT", "2026-03-14T08:30:00+00:00"),
    ("published_at", "Mar 14, 2026", "2026-03-14"),
    ("published_at", "14 March 2026", "2026-03-14"),
    ("published_at", "14 mars 2026", None),
    ("published_at", "2 days ago", None),
    ("published_at", "2026-13-45", None),
    ("published_at", 1773477000, None),
    ("url", "https://a.org/a b\n", "https://a.org/a%20b"),
]


@pytest.mark.parametrize(("field", "sent", "expected"), TIDIED, ids=range(len(TIDIED)))
async def test_sources_are_tidied(field, sent, expected, search):
    found = await search(reply({"hits": [{"url": "https://a.org/", field: sent}]}))
    assert getattr(found.sources[0], field) == expected


async def test_sources_that_cannot_be_cited_or_repeat_are_dropped(search):
    urls = ["", None, "javascript:alert(1)", "/relative", "https://a.org/", "https://a.org/"]
    found = await search(reply({"hits": [{"url": url} for url in urls]}))
    assert found.sources == (WebSearchSource(url="https://a.org/"),)


def test_structure_is_strict_and_reads_null_as_absent():
    @attrs.frozen
    class Hit:
        url: str
        title: str = "untitled"

    assert structure([{"url": "u", "title": None, "x": 1}], list[Hit]) == [Hit("u")]
    for wrong in ([{"url": None}], [{"url": 1}], ["url"], {"url": "u"}):
        with pytest.raises((TypeError, KeyError)):
            structure(wrong, list[Hit])
