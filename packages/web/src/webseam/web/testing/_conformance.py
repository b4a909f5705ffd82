"""The rules that every provider must keep, tried against a vendor on loopback."""

import asyncio
import inspect
import io
import logging
import socket
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from unittest import mock

import attrs

from .._errors import WebError, describe
from .._service import WebService
from .._types import (
    WebFetchProvider,
    WebFetchRequest,
    WebFetchResult,
    WebSearchProvider,
    WebSearchRequest,
    WebSearchResult,
)
from ..http import HttpFetch
from ._vendor import Answer, Vendor, vendor

_KEY = "sk-conformance-7f3a9c51e2"
_PUBLIC_HOST = "conformance.example"
_PATIENCE_SECONDS = 15
_CANCEL_SECONDS = 1
_AT_ONCE = {"retry-after": "0"}
_FAILURES = {
    "a 401 that quotes the key": Answer(401, {"error": {"message": f"Bad key {_KEY}"}}),
    "a 400 that quotes the key": Answer(400, {"error": {"message": f"Bad field, key {_KEY}"}}),
    "a 429": Answer(429, {"error": {"message": "Slow down"}}, _AT_ONCE),
    "a 502 in HTML": Answer(502, "<h1>Bad gateway</h1>", _AT_ONCE),
    "a 200 in HTML": Answer(200, "<h1>Sign in to the Wi-Fi</h1>"),
    "JSON of another shape": Answer(200, 42),
    "a dropped connection": Answer(0),
}


def check_search_provider(
    make: Callable[..., WebSearchProvider], *, sparse: object, empty: object
) -> None:
    """Raise an `AssertionError` that lists every rule which the provider breaks.

    `make` is its class, or a function, and is given `base_url` and, if it takes one, `api_key`.
    `sparse` is a vendor's reply whose results have a URL and nothing else, and `empty` is its
    reply when nothing is found.
    """
    request = WebSearchRequest("how do tides work", max_results=5)
    trial = _Trial(make, lambda provider, _: provider.search(request), WebSearchResult)

    async def own_rules() -> None:
        found = await trial.outcome(Answer(200, sparse))
        if not isinstance(found, WebSearchResult) or not found.sources:
            trial.broke("absent fields stay absent", f"the sparse reply gave {found!r}")
        elif any((s.title, s.snippet, s.published_at) != (None,) * 3 for s in found.sources):
            trial.broke("absent fields stay absent", f"expected only URLs in {found.sources}")
        elif found.content is not None:
            trial.broke("absent fields stay absent", f"content is {found.content!r}, not None")
        found = await trial.outcome(Answer(200, empty))
        if not isinstance(found, WebSearchResult) or found.sources or found.content is not None:
            trial.broke("empty replies work", f"the empty reply gave {found!r}")

    trial.run(own_rules)


def check_fetch_provider(
    make: Callable[..., WebFetchProvider], *, page: object, empty: object
) -> None:
    """Check a fetch provider likewise, with the replies for a page with text and an empty one.

    A reply that is a string is served as HTML. The URL to fetch lies under `base_url`, but an
    `HttpFetch` is given one that seems public.
    """

    def ask(provider: WebFetchProvider, base_url: str) -> Awaitable[WebFetchResult]:
        return provider.fetch(WebFetchRequest(_page_for(provider, base_url)))

    trial = _Trial(make, ask, WebFetchResult)

    async def own_rules() -> None:
        got = await trial.outcome(Answer(200, page))
        if not isinstance(got, WebFetchResult) or not got.body.content:
            trial.broke("pages are returned", f"the page gave {got!r}")
        elif got.retry_after is not None or got.truncated:
            trial.broke("absent fields stay absent", f"the page gave {got!r}")
        got = await trial.outcome(Answer(200, empty))
        if not isinstance(got, WebFetchResult) or got.body.content:
            trial.broke("empty replies work", f"the empty page gave {got!r}")
        await _check_hops(trial)

    with _unresolvable(_PUBLIC_HOST):
        trial.run(own_rules)


def _page_for(provider: object, base_url: str) -> str:
    return f"https://{_PUBLIC_HOST}/page" if isinstance(provider, HttpFetch) else f"{base_url}/page"


async def _check_hops(trial: "_Trial") -> None:
    """Lead the provider to a blocked path by the second of two redirects."""
    later = {"/onward": Answer(302, "", {"location": "/blocked"}), "/blocked": Answer()}
    first = Answer(302, "", {"location": "/onward"}, at_path=later)
    async with trial.provider(first) as (provider, server):
        web = WebService(blocked_domains=["127.0.0.1/blocked"])
        web.register_fetch(provider)
        with suppress(WebError):
            url = _page_for(provider, server.url)
            await web.fetch(url, provider=provider.id, timeout=_PATIENCE_SECONDS)
    if any(heard.startswith("/blocked") for heard in server.heard):
        trial.broke("domain lists bind each hop", "call request.check(url) before every redirect")


@contextmanager
def _unresolvable(host: str) -> Iterator[None]:
    """Keep even a lookup of `host` from leaving this machine."""
    look_up = socket.getaddrinfo

    def look_up_others(name: Any, *args: Any, **kwargs: Any) -> Any:
        if name in (host, host.encode()):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up(name, *args, **kwargs)

    with mock.patch.object(socket, "getaddrinfo", look_up_others):
        yield


@attrs.define
class _Trial:
    make: Callable[..., Any]
    ask: Callable[[Any, str], Awaitable[object]]
    result_type: type
    broken: list[str] = attrs.Factory(list)

    def broke(self, rule: str, detail: str) -> None:
        self.broken.append(f"- {rule}: {detail}")

    def run(self, own_rules: Callable[[], Awaitable[None]]) -> None:
        async def all_rules() -> None:
            await self._availability()
            await own_rules()
            await self._failures()
            await self._redirect()
            await self._cancellation()

        # A loop of its own, so that the calling test may be async or not.
        with _logs() as logs, ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, all_rules()).result()
        self._no_key(logs.getvalue(), "a log record")
        if self.broken:
            raise AssertionError("\n".join(["The provider breaks these rules:", *self.broken]))

    async def outcome(self, answer: Answer) -> object:
        """What the provider returns or raises when its vendor answers so."""
        async with self.provider(answer) as (provider, server):
            try:
                return await asyncio.wait_for(self.ask(provider, server.url), _PATIENCE_SECONDS)
            except Exception as error:
                return error

    @asynccontextmanager
    async def provider(self, answer: Answer) -> AsyncIterator[tuple[Any, Vendor]]:
        with vendor(answer) as server:
            key = {"api_key": _KEY} if self._takes_key else {}
            provider = self.make(base_url=server.url, **key)
            try:
                yield provider, server
            finally:
                if hasattr(provider, "aclose"):
                    await provider.aclose()

    async def _availability(self) -> None:
        async with self.provider(Answer()) as (provider, _):
            self._no_key(f"{provider!r} {provider}", "the provider's repr")
            refuse = mock.Mock(side_effect=OSError("available() must not use the network"))
            with (
                mock.patch.object(socket.socket, "__init__", refuse),
                mock.patch.multiple(socket, getaddrinfo=refuse, gethostbyname=refuse),
            ):
                try:
                    usable = provider.available()
                except Exception as error:
                    usable = error
        if refuse.called:
            self.broke("available() opens no socket", "it tried to use the network")
        elif usable is not True:
            self.broke("available() is true once set up", f"it gave {usable!r}")

    async def _failures(self) -> None:
        for case, answer in _FAILURES.items():
            outcome = await self.outcome(answer)
            if isinstance(outcome, Exception):
                self._no_key("".join(traceback.format_exception(outcome)), f"the error for {case}")
            # To a fetch, whatever a server says may be the page.
            is_page = self.result_type is WebFetchResult and answer.status
            if not isinstance(outcome, (WebError, WebFetchResult) if is_page else WebError):
                got = describe(outcome) if isinstance(outcome, Exception) else repr(outcome)
                self.broke("failures are WebErrors", f"{case} gave {got}")

    async def _redirect(self) -> None:
        with vendor(Answer(404)) as stranger:
            await self.outcome(Answer(307, "", {"location": f"{stranger.url}/elsewhere"}))
        self._no_key("".join(stranger.heard), "a request that followed a redirect")

    async def _cancellation(self) -> None:
        async with self.provider(Answer(stall=3 * _CANCEL_SECONDS)) as (provider, server):
            task = asyncio.ensure_future(self.ask(provider, server.url))
            gives_up = time.monotonic() + _PATIENCE_SECONDS
            while not (server.heard or task.done() or time.monotonic() > gives_up):
                await asyncio.sleep(0.01)
            task.cancel()
            await asyncio.wait([task], timeout=_CANCEL_SECONDS)
            if not task.cancelled():
                self.broke(
                    "cancellation is prompt",
                    f"it blocked the event loop, or did not let the cancellation out within "
                    f"{_CANCEL_SECONDS} s",
                )
            task.add_done_callback(lambda task: task.cancelled() or task.exception())

    @property
    def _takes_key(self) -> bool:
        return "api_key" in inspect.signature(self.make).parameters

    def _no_key(self, text: str, where: str) -> None:
        if self._takes_key and _KEY in text:
            self.broke("keys never leak", f"the key is in {where}")


@contextmanager
def _logs() -> Iterator[io.StringIO]:
    handler = logging.StreamHandler(stream := io.StringIO())
    root = logging.getLogger()
    level, handlers, root.handlers = root.level, root.handlers, [handler]
    root.setLevel(logging.DEBUG)
    try:
        yield stream
    finally:
        root.setLevel(level)
        root.handlers = handlers
