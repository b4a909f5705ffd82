"""The conformance check passes a sound provider, and fails one for each rule that it breaks."""

import asyncio
import contextlib
import logging
import socket
import urllib.request

import attrs
import pytest

from webseam.fetch.local import LocalFetch
from webseam.search.exa import ExaSearch
from webseam.web import WebError, WebSearchResult
from webseam.web.http import HttpCall
from webseam.web.http._vendors import base
from webseam.web.testing import check_fetch_provider, check_search_provider

REPLIES = {"sparse": {"results": [{"url": "https://a.org/"}]}, "empty": {"results": []}}


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(base, "_PAUSES", (0.001, 0.002))


class Pings(ExaSearch):
    def available(self):
        with contextlib.suppress(OSError):
            socket.create_connection(("127.0.0.1", 9)).close()
        return True


class InventsTitles(ExaSearch):
    def parse(self, body):
        sources = (attrs.evolve(s, title="Untitled") for s in super().parse(body).sources)
        return WebSearchResult(sources=tuple(sources))


class NeedsAResult(ExaSearch):
    def parse(self, body):
        return super().parse({"results": [body["results"][0]]})


class RaisesItsOwn(ExaSearch):
    async def search(self, request):
        try:
            return await super().search(request)
        except WebError:
            raise RuntimeError("failed") from None


class HidesFailures(ExaSearch):
    async def search(self, request):
        with contextlib.suppress(WebError):
            return await super().search(request)
        return WebSearchResult()


class IgnoresCancellation(ExaSearch):
    async def search(self, request):
        try:
            return await super().search(request)
        except asyncio.CancelledError:
            return WebSearchResult()


class Blocks(ExaSearch):
    async def search(self, request):
        with contextlib.suppress(Exception):
            urllib.request.urlopen(self.base_url).close()
        raise WebError("failed")


class ShowsItsKey(ExaSearch):
    def __repr__(self):
        return f"ShowsItsKey({self.api_key})"


class LogsItsKey(ExaSearch):
    def build(self, request):
        logging.getLogger("acme").debug("using %s", self.api_key)
        return super().build(request)


class QuotesTheVendor(ExaSearch):
    def classify(self, reply):
        return WebError(str(reply.body)) if reply.status >= 400 else None


class FollowsRedirects(ExaSearch):
    async def _exchange(self, call):
        reply = await super()._exchange(call)
        if location := reply.headers.get("location"):
            return await super()._exchange(HttpCall("GET", location, headers=call.headers))
        return reply


BREACHES = {
    Pings: "opens no socket",
    InventsTitles: "absent fields stay absent",
    NeedsAResult: "empty replies work",
    RaisesItsOwn: "failures are WebErrors",
    HidesFailures: "failures are WebErrors",
    IgnoresCancellation: "cancellation is prompt",
    Blocks: "cancellation is prompt",
    ShowsItsKey: "keys never leak: .* repr",
    LogsItsKey: "keys never leak: .* log",
    QuotesTheVendor: "keys never leak: .* error",
    FollowsRedirects: "keys never leak: .* redirect",
}


@pytest.mark.parametrize(("provider", "rule"), BREACHES.items())
def test_each_breach_is_caught(provider, rule):
    with pytest.raises(AssertionError, match=rule):
        check_search_provider(provider, **REPLIES)


async def test_the_check_may_be_called_from_an_async_test():
    check_search_provider(ExaSearch, **REPLIES)


def test_the_local_fetcher_conforms():
    check_fetch_provider(lambda base_url: LocalFetch(allow_private=True), page="<p>Hi", empty="")


@pytest.mark.parametrize("hops_checked", [0, 1])
def test_a_fetcher_that_does_not_check_each_hop_is_caught(hops_checked):
    class Lax(LocalFetch):
        def admit(self, request, url):
            is_checked = hops_checked and url.endswith("/onward")
            return super().admit(request, url) if is_checked else url

    with pytest.raises(AssertionError, match="bind each hop"):
        check_fetch_provider(lambda base_url: Lax(allow_private=True), page="<p>Hi", empty="")


def test_a_fetcher_that_raises_its_own_errors_is_caught():
    class Raw(LocalFetch):
        async def fetch(self, request):
            raise OSError("failed")

    with pytest.raises(AssertionError, match="failures are WebErrors"):
        check_fetch_provider(lambda base_url: Raw(), page="<p>Hi", empty="")
