"""`webseam providers --check`: proving a setup by using it. Each check is in `_CHECKS`."""

import logging
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from importlib.util import find_spec
from logging.handlers import BufferingHandler
from typing import Literal

import attrs

from webseam.read._meaning import ByWords, Ranker
from webseam.read._settings import ReadSettings
from webseam.web import ProviderStatus, Settings, WebError, WebService
from webseam.web._providers.catalogue import Kind, has_settings, where_set_up
from webseam.web._providers.registry import provider_ids
from webseam.web._service import TopLevel
from webseam.web._settings.layers import TOP_LEVEL

from ._models import ranking
from ._own_page import read_own_page
from ._running import why_none

_QUERY = "weather"
_PUBLIC_PAGE = "https://example.com/"
_ON_THIS_MACHINE = ("local", "browser")


@attrs.frozen
class Finding:
    """The outcome of one check. The `detail` of a failure has its remedy."""

    name: str
    state: Literal["ok", "failed", "not tried"]
    detail: str


class _NotTried(Exception):
    """A check does not apply to this setup. The argument says why."""


@attrs.frozen
class Setup:
    """What is checked. `config` is the file that the command was given, if any."""

    web: WebService
    settings: Settings
    config: str | None

    @property
    def top_level(self) -> TopLevel:
        return self.settings.table(TOP_LEVEL, TopLevel)

    def rows(self, kind: str) -> list[ProviderStatus]:
        return [row for row in self.web.providers() if row.kind == kind]

    def names(self, row: ProviderStatus) -> bool:
        """Tell whether `search_provider` or `fetch_provider` names a provider."""
        return row.id in provider_ids(getattr(self.top_level, f"{row.kind}_provider", None))


async def findings(setup: Setup) -> AsyncIterator[Finding]:
    for check in _CHECKS:
        async for finding in check(setup):
            yield finding


async def _providers_that_cannot_work(setup: Setup) -> AsyncIterator[Finding]:
    broken = [r for r in setup.web.providers() if r.failed or (setup.names(r) and not r.usable)]
    for row in broken:
        yield Finding(f"{row.kind} {row.id}", "failed", row.detail or "")
    kinds: tuple[Kind, ...] = ("search", "fetch")
    for kind in kinds:
        error = why_none(setup.web, kind)
        if error and not any(row.detail and row.detail in error for row in broken):
            yield Finding(kind, "failed", error)


async def _search_providers(setup: Setup) -> AsyncIterator[Finding]:
    async def search(provider: str) -> str:
        found = await setup.web.search(_QUERY, provider=provider, max_results=1)
        return "Found a result" if found.sources or found.content else "Answered with no result"

    for row in setup.rows("search"):
        name = f"search {row.id}"
        is_unasked = row.fallback and not (setup.names(row) or has_settings(setup.settings, row.id))
        if row.chosen and is_unasked:
            advice = f"To try it, run `webseam search {_QUERY}`."
            yield Finding(name, "not tried", f"{row.detail or 'The fallback.'} {advice}")
        elif row.chosen or (row.set_up and not row.fallback):
            yield await _tried(name, search(row.id))


async def _hosted_readers(setup: Setup) -> AsyncIterator[Finding]:
    async def read(provider: str) -> str:
        try:
            page = await setup.web.download(_PUBLIC_PAGE, provider=provider, max_age=0)
        except WebError as error:
            if error.code != "WEB_BLOCKED_URL":
                raise
            reason = f"Your domain lists rule out {_PUBLIC_PAGE}, which the check reads."
            raise _NotTried(reason) from None
        return f"Read {_PUBLIC_PAGE} (HTTP {page.status_code})"

    for row in setup.rows("fetch"):
        if (row.chosen or row.set_up) and row.id not in _ON_THIS_MACHINE:
            yield await _tried(f"fetch {row.id}", read(row.id))


async def _local_and_the_browser(setup: Setup) -> AsyncIterator[Finding]:
    for row in reversed(setup.rows("fetch")):
        name = f"fetch {row.id}"
        if row.id not in _ON_THIS_MACHINE:
            continue
        if row.usable:
            yield await _tried(name, read_own_page(setup.config, row.id))
        elif not (row.failed or setup.names(row)):  # Those have been reported.
            is_wanted = where_set_up(setup.settings, "fetch", row.id)
            yield Finding(name, "failed" if is_wanted else "not tried", row.detail or "")


async def _tesseract(setup: Setup) -> AsyncIterator[Finding]:
    from webseam.read._ocr_check import read_own_picture

    async def read() -> str:
        try:
            return await read_own_picture(setup.settings)
        except WebError as error:
            if (
                shutil.which("tesseract")
                or setup.settings.table("read", ReadSettings).ocr_languages
            ):
                raise
            raise _NotTried(error.message) from None

    yield await _tried("tesseract", read())


async def _models(setup: Setup) -> AsyncIterator[Finding]:
    state, detail = ranking(setup.settings)
    if state != "usable":
        yield Finding("models", "failed" if state == "failed" else "not tried", detail)
        return
    ranker = Ranker(setup.settings)
    try:
        finding = await _tried("models", ranker.check())
    except ByWords as why:
        finding = Finding("models", "failed", str(why))
    finally:
        await ranker.aclose()
    yield finding


async def _store(setup: Setup) -> AsyncIterator[Finding]:
    if not setup.top_level.store_url:
        return
    store, key = setup.web.store, f"check:{secrets.token_hex(8)}"
    # A store raises nothing, since memory stands in for it. It tells its trouble to the log.
    log, trouble = logging.getLogger("webseam.store"), BufferingHandler(capacity=100)
    trouble.setLevel(logging.WARNING)
    log.addHandler(trouble)
    try:
        await store.put(key, True, seconds=60)
        is_kept = await store.get(key)
        await store.delete(key)
    finally:
        log.removeHandler(trouble)
    if is_kept and not trouble.buffer:
        yield Finding("store", "ok", "Wrote and read a value.")
    else:
        reason = trouble.buffer[0].getMessage() if trouble.buffer else "It lost a value."
        yield Finding("store", "failed", f"{reason} Check the server and store_url.")


async def _index(setup: Setup) -> AsyncIterator[Finding]:
    if find_spec("webseam.site") is None:
        return
    from webseam.site import SiteIndex

    try:
        index = SiteIndex.load(setup.config)
        sites = index.sites()
    except WebError as error:
        yield _failure("index", error)
        return
    if sites:
        counts = f"sites: {len(sites):,}, pages: {sum(site.pages for site in sites):,}"
        yield Finding("index", "ok", f"Opened {index} ({counts}).")
    else:
        yield Finding("index", "not tried", "It has no site. Add one with `webseam index URL`.")


_CHECKS: tuple[Callable[[Setup], AsyncIterator[Finding]], ...] = (
    _providers_that_cannot_work,
    _search_providers,
    _hosted_readers,
    _local_and_the_browser,
    _tesseract,
    _models,
    _store,
    _index,
)


async def _tried(name: str, work: Awaitable[str]) -> Finding:
    """Run a check that says what it did, or raises `WebError` or `_NotTried`."""
    started = time.monotonic()
    try:
        done = await work
    except _NotTried as reason:
        return Finding(name, "not tried", str(reason))
    except WebError as error:
        return _failure(name, error)
    return Finding(name, "ok", f"{done} in {time.monotonic() - started:.1f} s.")


def _failure(name: str, error: WebError) -> Finding:
    return Finding(name, "failed", f"{error.code}: {error.message}")
