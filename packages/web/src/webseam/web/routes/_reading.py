"""Asking a route for one page, and checking what it gives."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs

from .._errors import WebError, describe
from .._runtime import metrics
from .._settings.digest import digest_of
from .._store import Store
from .._types import Download, WebFetchRequest
from ._api import RouteApi
from ._types import Thread, WebRoute


class Routed(NamedTuple):
    """What a route gave, under the page's own URL. The download is empty if there is a thread."""

    download: Download
    thread: Thread | None


async def read_by(
    routes: Sequence[WebRoute],
    fetcher: Any,
    request: WebFetchRequest,
    store: Store,
    replies: Store,
    scope: str,
) -> Routed | None:
    """The page from the first route that takes its address. Any failure is a `WebError`."""
    url = fetcher.admit(request, request.url)
    for route in routes:
        api = RouteApi(
            partial(fetcher.download_api, request), store, replies, digest_of(route), scope
        )
        try:
            if (page := await route.read(url, api)) is None:
                continue
            if isinstance(page, Thread) and page.canonical_url:
                fetcher.admit(request, page.canonical_url)
            routed = _under_its_url(page, url, route.id, api.cache_control)
        except Exception as failure:
            error = _as_web_error(failure)
            metrics.FETCHES.add(route.id, error.code)
            raise WebError(api.redacted(error.message), error.code) from None
        metrics.FETCHES.add(route.id, "ok")
        return routed
    return None


def _under_its_url(page: Thread | Download, url: str, name: str, cache_control: str) -> Routed:
    terms = {"cache-control": cache_control}
    if isinstance(page, Thread):
        empty = Download(url=url, status_code=200, content="", provider=name, headers=terms)
        return Routed(empty, page)
    if page.status_code != 200:
        raise WebError(f"The request for the file got HTTP {page.status_code}.")
    headers = {**page.headers, **terms}
    return Routed(attrs.evolve(page, url=url, provider=name, headers=headers), None)


def _as_web_error(failure: Exception) -> WebError:
    if isinstance(failure, WebError):
        return failure
    return WebError(f"Its reply was not understood ({describe(failure)}).")
