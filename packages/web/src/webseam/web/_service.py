"""`WebService`: chooses a provider for each call and holds it to the caller's bounds."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

import attrs

from ._deadline import FETCH_SECONDS, SEARCH_SECONDS, abortable
from ._domains import DomainRules, check_domain, domain_list, enforcing, hosts_to_search
from ._errors import WebError
from ._failover import first_answer
from ._plugins import Kind, Offer, configure, discover
from ._registry import ProviderStatus, Registry, provider_ids
from ._settings import TOP_LEVEL, Settings, table_names
from ._types import (
    WebFetchBody,
    WebFetchProvider,
    WebFetchRequest,
    WebFetchResult,
    WebSearchProvider,
    WebSearchRequest,
    WebSearchResult,
)

_MAX_QUERY = 2000
_OUR_TABLES = {"tools", "mcp", "gateway"}


@attrs.frozen(kw_only=True)
class TopLevel:
    search_provider: tuple[str, ...] = ()
    fetch_provider: tuple[str, ...] = ()
    allowed_domains: tuple[str, ...] = attrs.field(default=(), converter=domain_list)
    blocked_domains: tuple[str, ...] = attrs.field(default=(), converter=domain_list)


class WebService:
    """Search and fetch through whichever providers are registered.

    `load()` registers the installed plugins; the constructor starts with none. A provider is
    named by its id, or by several ids to try in turn, as a list or with commas.
    """

    def __init__(
        self,
        *,
        search_provider: str | Sequence[str] | None = None,
        fetch_provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
    ) -> None:
        self._rules = _rules(allowed_domains, blocked_domains)
        self._broken: dict[str, str] = {}
        self._unused_tables: list[str] = []
        self._search = Registry[WebSearchProvider](
            "search", provider_ids(search_provider), self._broken
        )
        self._fetch = Registry[WebFetchProvider](
            "fetch", provider_ids(fetch_provider), self._broken
        )
        self._registries: dict[Kind, Registry[Any]] = {"search": self._search, "fetch": self._fetch}

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """Use the installed plugins and the user's settings; see `Settings.load`."""
        return cls.from_settings(Settings.load(config, **overrides))

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use the installed plugins and settings that are already loaded."""
        web = cls(**attrs.asdict(settings.table(TOP_LEVEL, TopLevel)))
        offers, broken = discover()
        web._broken.update(broken)
        web._install(offers, settings)
        claimed = _OUR_TABLES | {offer.cls.id.lower() for offer in offers}
        web._unused_tables = sorted(table_names(settings) - claimed)
        return web

    def _install(self, offers: Sequence[Offer], settings: Settings) -> None:
        made: dict[type, Any] = {}
        for _, kind, cls in offers:
            try:
                _require_one_owner(kind, cls.id, offers)
                made[cls] = made.get(cls) or configure(cls, offers, settings)
                self._registries[kind].add(made[cls])
            except WebError as error:
                self._registries[kind].failures[cls.id.lower()] = error

    def register_search(self, provider: WebSearchProvider) -> None:
        """Add a search provider, or raise `WEB_DUPLICATE_PROVIDER`."""
        self._search.add(provider)

    def register_fetch(self, provider: WebFetchProvider) -> None:
        """Add a fetch provider, or raise `WEB_DUPLICATE_PROVIDER`."""
        self._fetch.add(provider)

    def remove_search(self, id: str) -> WebSearchProvider:
        """Take a search provider out and return it; closing it is then up to the caller."""
        return self._search.remove(id)

    def remove_fetch(self, id: str) -> WebFetchProvider:
        """Take a fetch provider out and return it; closing it is then up to the caller."""
        return self._fetch.remove(id)

    def choose(
        self, kind: Literal["search", "fetch"], provider: str | Sequence[str] | None = None
    ) -> tuple[str, ...]:
        """The ids that a call would try now, or the error that it would raise."""
        registry = self._registries[kind]
        return tuple(name for name in registry.choose(provider) if not registry.obstacle(name))

    def providers(self) -> list[ProviderStatus]:
        """Every provider and broken plugin, with its state. This uses no network."""
        broken = [
            ProviderStatus(id=name, kind="plugin", failed=True, detail=reason)
            for name, reason in self._broken.items()
        ]
        return [*self._search.statuses(), *self._fetch.statuses(), *broken]

    @property
    def warnings(self) -> list[str]:
        """What went wrong in loading without stopping it."""
        failures = (e.message for r in self._registries.values() for e in r.failures.values())
        unused = (
            f"The settings table [{name}] belongs to no installed plugin and is ignored."
            for name in self._unused_tables
        )
        return list(dict.fromkeys([*self._broken.values(), *failures, *unused]))

    async def search(
        self,
        query: str,
        *,
        max_results: int | None = None,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
        timeout: float = SEARCH_SECONDS,
        abort: asyncio.Event | None = None,
    ) -> WebSearchResult:
        """Search, or raise `WebError`. The domain lists can only narrow those of the settings."""
        query = _checked(query, max_results)
        rules = (self._rules, _rules(allowed_domains, blocked_domains))
        async with abortable(abort):
            names = self._search.choose(provider)
            if (hosts := hosts_to_search(rules)) is None:
                return WebSearchResult()
            request = WebSearchRequest(
                query, max_results=max_results, allowed_domains=hosts[0], blocked_domains=hosts[1]
            )

            async def ask(chosen: WebSearchProvider) -> WebSearchResult:
                found = attrs.evolve(await chosen.search(request), provider=chosen.id)
                return _within(found, rules, max_results)

            return await first_answer(self._search, names, ask, timeout)

    async def fetch(
        self,
        url: str,
        *,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
        timeout: float = FETCH_SECONDS,
        abort: asyncio.Event | None = None,
    ) -> WebFetchResult:
        """Fetch, or raise `WebError`. The domain lists bind every hop."""

        async def ask(chosen: WebFetchProvider) -> WebFetchResult:
            page = await chosen.fetch(WebFetchRequest(url))
            if not isinstance(page.body, WebFetchBody):
                raise TypeError("a body must be an HtmlBody, a TextBody or a PdfBody")
            check_domain(page.url)  # For providers that cannot check their own redirects.
            return attrs.evolve(page, provider=chosen.id)

        with enforcing((self._rules, _rules(allowed_domains, blocked_domains))):
            async with abortable(abort):
                names = self._fetch.choose(provider)
                check_domain(url)
                return await first_answer(self._fetch, names, ask, timeout)

    async def aclose(self) -> None:
        """Close the providers' connections."""
        providers = {id(p): p for r in self._registries.values() for p in r.providers.values()}
        for provider in providers.values():
            # One plugin's failure to close must not cost the caller a result, or others theirs.
            with suppress(Exception):
                if hasattr(provider, "aclose"):
                    await provider.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _require_one_owner(kind: Kind, name: str, offers: Sequence[Offer]) -> None:
    owners = [offer.plugin for offer in offers if (offer.kind, offer.cls.id) == (kind, name)]
    if len(owners) > 1:
        raise WebError(
            f"The plugins {' and '.join(owners)} each offer a {kind} provider with the id {name} "
            "(WEB_DUPLICATE_PROVIDER), so neither is used. Uninstall one.",
            "WEB_DUPLICATE_PROVIDER",
        )


def _rules(allowed: Iterable[str], blocked: Iterable[str]) -> DomainRules:
    try:
        return DomainRules(allowed or (), blocked or ())
    except ValueError as error:
        raise WebError(f"Bad domain list: {error}.", "WEB_INVALID_ARGUMENTS") from None


def _checked(query: str, max_results: int | None) -> str:
    query = query.encode(errors="replace").decode().strip()  # Half a surrogate cannot be sent.
    if not query:
        raise WebError("The query is empty. Give words to search for.", "WEB_INVALID_ARGUMENTS")
    if len(query) > _MAX_QUERY:
        raise WebError(
            f"The query has {len(query):,} characters, and the limit is {_MAX_QUERY:,}. "
            "Shorten it to a few key words.",
            "WEB_QUERY_TOO_LONG",
        )
    if max_results is not None and max_results < 1:
        raise WebError("max_results must be 1 or more.", "WEB_INVALID_ARGUMENTS")
    return query


def _within(
    found: WebSearchResult, rules: Sequence[DomainRules], limit: int | None
) -> WebSearchResult:
    fields = (found.content, *(value for s in found.sources for value in attrs.astuple(s)))
    if not all(isinstance(value, str | None) for value in fields):
        raise TypeError("the content and the fields of a source must be strings or None")
    kept = tuple(s for s in found.sources if all(rule.permits(s.url) for rule in rules))
    return attrs.evolve(
        found,
        # An answer that was written from an excluded source would carry its words past the rules.
        content=found.content if len(kept) == len(found.sources) else None,
        sources=kept[:limit],
        truncated=found.truncated or (limit is not None and len(kept) > limit),
    )
