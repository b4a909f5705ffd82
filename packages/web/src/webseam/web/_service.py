"""`WebService`: chooses a provider for each call and holds it to the caller's bounds."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs

from ._loadable import Loadable
from ._policy.domains import (
    DomainRules,
    Rules,
    as_judged,
    checked_rules,
    combined,
    domain_list,
    enforce,
    hosts_to_search,
    may_be_source,
)
from ._policy.in_force import enforcing, rules_in_force
from ._providers.aiming import (
    INDEX,
    Aim,
    Reach,
    aim_of,
    index_names,
    is_meant_as_site,
    narrowed,
    reach_of,
)
from ._providers.catalogue import Kind
from ._providers.failover import first_answer, logged_refusal
from ._providers.fetching import download_from, fetch_from, offers, robots_from
from ._providers.plugins import Plugins
from ._providers.registry import ProviderStatus, Registry, provider_ids
from ._providers.route_table import RouteTable
from ._providers.search_request import checked_request
from ._providers.searching import search_with
from ._providers.site_operators import split_query
from ._providers.slips import unknown_variables, unused_tables
from ._runtime.deadline import FETCH_SECONDS, SEARCH_SECONDS, abortable
from ._runtime.wrapping import WrapTransport, wrapping_transports
from ._settings.digest import digest_of
from ._settings.layers import TOP_LEVEL, Settings
from ._store import Store, open_store
from ._types import (
    Download,
    Validators,
    WebFetchProvider,
    WebFetchRequest,
    WebFetchResult,
    WebSearchProvider,
    WebSearchResult,
)

if TYPE_CHECKING:
    from .routes._reading import Routed

R = TypeVar("R")

_UNCHECKED_HOPS = (
    "The fetch provider {} does not check each redirect against the domain lists, so they bind "
    "only the first URL and the last one that it reports."
)


@attrs.frozen(kw_only=True)
class TopLevel:
    """The settings that are in no table."""

    search_provider: tuple[str, ...] = ()
    fetch_provider: tuple[str, ...] = ()
    allowed_domains: tuple[str, ...] = attrs.field(default=(), converter=domain_list)
    blocked_domains: tuple[str, ...] = attrs.field(default=(), converter=domain_list)
    store_url: str | None = attrs.field(default=None, repr=False)  # It may hold a password.


class WebService(Loadable):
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
        store_url: str | None = None,
        wrap_transport: WrapTransport | None = None,
    ) -> None:
        self._wrap_transport = wrap_transport
        self._rules = combined(checked_rules(allowed_domains, blocked_domains))
        self._store = open_store(store_url)
        self._broken: dict[str, str] = {}
        self._slips: list[str] = []
        self._routes = RouteTable()
        self._route_replies = open_store(None)
        self._search = Registry[WebSearchProvider]("search", provider_ids(search_provider))
        self._fetch = Registry[WebFetchProvider]("fetch", provider_ids(fetch_provider))
        self._registries: dict[Kind, Registry[Any]] = {"search": self._search, "fetch": self._fetch}

    @classmethod
    def from_settings(
        cls, settings: Settings, *, wrap_transport: WrapTransport | None = None
    ) -> Self:
        """Use the installed plugins and settings that are already loaded."""
        web = cls(
            **attrs.asdict(settings.table(TOP_LEVEL, TopLevel)), wrap_transport=wrap_transport
        )
        plugins = Plugins(settings)
        web._broken = plugins.broken
        web._search.install(plugins)
        web._fetch.install(plugins)
        web._routes = RouteTable(plugins)
        web._slips = [*unused_tables(plugins), *unknown_variables(plugins)]
        return web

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

    def choose(self, kind: Kind, provider: str | Sequence[str] | None = None) -> tuple[str, ...]:
        """The ids that a call would try now, or the error that it would raise."""
        registry = self._registries[kind]
        return tuple(name for name in registry.choose(provider) if not registry.obstacle(name))

    def reach(self, provider: str | Sequence[str] | None, indexes: Sequence[str]) -> Reach:
        """The indexes that a search with these keywords may use. This may read the index."""
        return reach_of(self._search, provider, indexes)

    def _indexed_file(
        self,
        url: str,
        provider: str | Sequence[str] | None,
        indexes: Sequence[str],
        allowed_domains: Iterable[str],
        blocked_domains: Iterable[str],
    ) -> bytes | None:
        """The content of a file that a search with these keywords could give. This blocks."""
        names = list(self.reach(provider, indexes).urls)
        if not names or not may_be_source(url, self._narrowed(allowed_domains, blocked_domains)):
            return None
        index: Any = self._search.providers[INDEX]
        content: bytes | None = index.open(url, names)
        return content

    def scope(self, kind: Kind, provider: str | Sequence[str] | None = None) -> str:
        """A digest, for a cache's keys, of all but the request that decides what a call returns.

        That is the domain lists in force and the settings of the providers that `choose` gives.
        It is equal in processes with equal settings, and shows no secret.
        """
        digests = [*map(self._registries[kind].digest, self.choose(kind, provider))]
        return digest_of([kind, digests, frozenset(self._narrowed())])

    @property
    def store(self) -> Store:
        """Where caches and counters live: at `store_url`, or else in this process's memory."""
        return self._store

    def providers(self) -> list[ProviderStatus]:
        """Every provider and broken plugin, with its state. This uses no network."""
        fetchers = [self._with_caveat(row) for row in self._fetch.statuses()]
        broken = [
            ProviderStatus(id=name, kind="plugin", failed=True, detail=reason)
            for name, reason in self._broken.items()
        ]
        return [*self._search.statuses(), *fetchers, *broken]

    @property
    def warnings(self) -> list[str]:
        """What went wrong in loading without stopping it, and where the domain lists bind less."""
        failures = [*self._search.failures.values(), *self._fetch.failures.values()]
        fetchers = self._fetch.in_play() if self._rules else ()
        unchecked = map(_UNCHECKED_HOPS.format, filter(self._leaves_hops, fetchers))
        messages = (failure.message for failure in failures)
        return list(dict.fromkeys([*self._broken.values(), *messages, *self._slips, *unchecked]))

    def _leaves_hops(self, name: str) -> bool:
        """Tell whether there are lists, and this fetch provider could be led round them."""
        return bool(self._rules) and not getattr(self._fetch.get(name), "checks_hops", False)

    def _with_caveat(self, row: ProviderStatus) -> ProviderStatus:
        if not (row.usable and self._leaves_hops(row.id)):
            return row
        sentences = filter(None, (row.detail, _UNCHECKED_HOPS.format(row.id)))
        return attrs.evolve(row, detail=" ".join(sentences))

    async def search(
        self,
        query: str,
        *,
        site: str | None = None,
        indexes: Sequence[str] = (),
        max_results: int | None = None,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
        published_after: date | str | None = None,
        published_before: date | str | None = None,
        recency: str | None = None,
        language: str | None = None,
        country: str | None = None,
        timeout: float = SEARCH_SECONDS,
        abort: asyncio.Event | None = None,
    ) -> WebSearchResult:
        """Search, or raise `WebError`. The domain lists can only narrow those in force.

        `site`, like `site:` in the query, is a domain, the start of an address, or the name of an
        index. It reaches those in `indexes` whatever the provider is, and then no vendor is asked.

        The dates are inclusive, and `recency` (`day`, `week`, `month` or `year`) is a way to give
        the first. `language` is a code such as `fr`, and `country` one such as `CA`. A filter that
        the vendor cannot take is named in the result, and fails no search.
        """
        with logged_refusal("search"):
            request = checked_request(
                query,
                max_results=max_results,
                published_after=published_after,
                published_before=published_before,
                recency=recency,
                language=language,
                country=country,
            )
            words, aim = await self._aim(request.query, (site or "").strip(), provider, indexes)
            rules = narrowed(self._narrowed(allowed_domains, blocked_domains), aim)
            names = self._search.choose(INDEX if aim.is_for_index else provider)
        async with abortable(abort):
            if (hosts := hosts_to_search(rules)) is None:
                return WebSearchResult()
            request = attrs.evolve(
                request,
                query=words,
                allowed_domains=hosts[0],
                blocked_domains=hosts[1],
                sites=aim.addresses,
                indexes=aim.indexes,
                rules=rules,
            )
            with wrapping_transports(self._wrap_transport):
                found = await first_answer(self._search, names, search_with, request, timeout)
        return attrs.evolve(found, within=aim.within)

    async def _aim(
        self, query: str, site: str, provider: str | Sequence[str] | None, listed: Sequence[str]
    ) -> tuple[str, Aim]:
        """The query less its operators, and where they and `site` send it."""
        if not site and not split_query(query).has_sites:
            return query, Aim()
        reach = await asyncio.to_thread(self.reach, provider, listed)
        names = [*listed, *(await asyncio.to_thread(index_names, self._search))]
        split = split_query(query, lambda word: is_meant_as_site(word, query, names, reach))
        return split.words, aim_of(site, split, reach)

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
        """Fetch, or raise `WebError`. The domain lists can only narrow those in force."""
        rules = self._narrowed(allowed_domains, blocked_domains)
        async with abortable(abort):
            return await self._retrieve(fetch_from, WebFetchRequest(url), provider, rules, timeout)

    async def download(
        self,
        url: str,
        *,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Iterable[str] = (),
        blocked_domains: Iterable[str] = (),
        max_age: float | None = None,
        prefers_html: bool = False,
        may_leave_site: bool = False,
        validators: Validators | None = None,
        timeout: float = FETCH_SECONDS,
        abort: asyncio.Event | None = None,
    ) -> Download:
        """Fetch a document of any format, and leave it as it came. Raises `WebError`.

        `max_age`, `prefers_html`, `may_leave_site` and `validators` are as in `WebFetchRequest`.
        """
        request = WebFetchRequest(
            url,
            max_age=max_age,
            prefers_html=prefers_html,
            may_leave_site=may_leave_site,
            validators=validators,
        )
        rules = self._narrowed(allowed_domains, blocked_domains)
        async with abortable(abort):
            return await self._retrieve(download_from, request, provider, rules, timeout)

    async def download_robots(self, url: str) -> Download:
        """The robots.txt of a page's site, wherever it redirects, for `RobotsTxt`.

        The local fetcher reads it even if the domain lists allow only the page's part of the site.
        """
        request = WebFetchRequest(url)
        return await self._retrieve(robots_from, request, None, self._narrowed(), FETCH_SECONDS)

    def _route_scope(self, url: str, fetcher: str) -> str:
        """A digest of the routes for a URL, or nothing if it has none that `fetcher` can serve.

        A route sends through the fetcher, which may be the only way out that its user allows.
        """
        return self._routes.digest(url) if offers(self._fetch.get(fetcher), "download_api") else ""

    async def _read_by_route(
        self, url: str, fetcher: str, lists: DomainRules, max_age: float
    ) -> "Routed | None":
        """What a route makes of a page, or `None` if none takes its address."""
        from .routes._reading import read_by

        with enforcing(self._narrowed(lists.allowed, lists.blocked)):
            routes, scope = self._routes.matching(url), self.scope("fetch", fetcher)
            provider, request = self._fetch.get(fetcher), WebFetchRequest(url, max_age=max_age)
            with wrapping_transports(self._wrap_transport):
                return await read_by(
                    routes, provider, request, self._store, self._route_replies, scope
                )

    async def _retrieve(
        self,
        retrieve: Callable[[WebFetchProvider, WebFetchRequest], Awaitable[R]],
        request: WebFetchRequest,
        provider: str | Sequence[str] | None,
        rules: Rules,
        timeout: float,
    ) -> R:
        names = self._fetch.choose(provider)
        if rules:
            enforce(request.url, rules)
            request = attrs.evolve(request, url=as_judged(request.url), rules=rules)

        with enforcing(rules), wrapping_transports(self._wrap_transport):
            return await first_answer(self._fetch, names, retrieve, request, timeout)

    def _narrowed(self, allowed: Iterable[str] = (), blocked: Iterable[str] = ()) -> Rules:
        """The lists of any fetch that led to this call, of the service, and of the call."""
        return combined(*rules_in_force(), *self._rules, checked_rules(allowed, blocked))

    async def aclose(self) -> None:
        """Close the providers' connections, and the store's."""
        providers = {id(p): p for r in self._registries.values() for p in r.providers.values()}
        for provider in providers.values():
            # One plugin's failure to close must not cost the caller a result, or others theirs.
            with suppress(Exception):
                if hasattr(provider, "aclose"):
                    await provider.aclose()
        await self._store.aclose()
