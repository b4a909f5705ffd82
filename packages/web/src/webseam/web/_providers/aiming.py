"""Where `site`, and `site:` in a query, send a search.

- A site is the name of an index, or else an address: a domain, with or without a path.
- An address is one more domain list beside those in force, so it can only narrow them.
- A search that names an index, or an address on its host, is for the index and no vendor.
- So that a slip in a name cannot reach a vendor either, what is neither is refused, unless it
  stands in a query and is plainly not meant as a site.
- An index that the caller may not reach is treated, and reported, as one that does not exist.
"""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import attrs

from .._errors import WebError, invalid_arguments
from .._policy.domains import DomainRules, Rules, combined, domain_list, hosts_to_search
from .registry import Registry, provider_ids
from .site_operators import SplitQuery

INDEX = "site"
"""The id of the provider that searches the user's own indexes."""

_ADDRESS = re.compile(
    r"""https?://.+ | com | org | net | edu | gov | mil | int
      | (?: [^/:]*\.(?:[^\W\d_]+|xn--[\w-]+)\.?  # Not `docs.python.org-3`, which is a usual name.
          | \d+(?:\.\d+){3} | \[[^/]+\] | localhost
        )(?::\d+)?(?:[/?\#].*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These programs have commands such as `site:deploy`.
_PROGRAM = re.compile(r"\b(?:mvnw?|maven|drush|drupal|terminus|artisan|rake)\b", re.IGNORECASE)
_NEARNESS = 0.8
_MAX_NAMES_SHOWN = 30
_MAX_SITE_CHARS = 2000


@attrs.frozen(kw_only=True)
class Reach:
    """The indexes that a caller may search."""

    urls: Mapping[str, str]
    """Where each was read from, by its name."""
    listed: Sequence[str]
    """The names that the caller was promised, some of which may not be indexed."""
    has_no_vendor: bool
    """Whether the caller's searches go to the index in any case."""

    @property
    def missing(self) -> list[str]:
        return [name for name in self.listed if not _alike(name, self.urls)]


@attrs.frozen(kw_only=True)
class Aim:
    """What a search keeps to. With `is_for_index`, the provider `site` alone may be asked."""

    is_for_index: bool = False
    indexes: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    rules: Rules = ()

    @property
    def within(self) -> tuple[str, ...]:
        """The sites as a result names them."""
        return self.addresses or (self.indexes if self.is_for_index else ())


@attrs.frozen
class _Place:
    """One site: an index, or an address with the indexes that may have pages under it."""

    indexes: frozenset[str]
    address: str | None = None
    is_for_index: bool = True


def reach_of(
    registry: Registry[Any], provider: str | Sequence[str] | None, listed: Sequence[str]
) -> Reach:
    """Every index if `site` is among the providers to ask, and otherwise those that are listed."""
    asked = provider_ids(provider) or registry.configured
    is_needed = (INDEX in asked or listed) and not registry.obstacle(INDEX)
    urls = registry.providers[INDEX].sites() if is_needed else {}
    if INDEX not in asked:
        urls = {name: url for name, url in urls.items() if _alike(name, listed)}
    return Reach(urls=urls, listed=listed, has_no_vendor=asked == (INDEX,))


def narrowed(in_force: Rules, aim: Aim) -> Rules:
    """The lists in force with those of the aim, or `WEB_BLOCKED_URL` if they shut its sites out."""
    rules = combined(*in_force, *aim.rules)
    if aim.addresses and hosts_to_search(rules) is None:
        raise WebError(
            f"The domain lists allow nothing of {' or '.join(aim.addresses)[:500]}. "
            "Search without that site.",
            "WEB_BLOCKED_URL",
        )
    return rules


def index_names(registry: Registry[Any]) -> list[str]:
    """The names of all indexes, reachable or not. One that cannot be opened has none."""
    try:
        return list(reach_of(registry, INDEX, ()).urls)
    except WebError:
        return []


def is_meant_as_site(word: str, query: str, names: Sequence[str], reach: Reach) -> bool:
    """Whether the word after `site:` in a query is a site, or a try at one of the `names`.

    A caller who was told of indexes may guess at any name, but `mvn site:deploy` is a command.
    """
    name = word[:_MAX_SITE_CHARS].partition("/")[0].casefold()
    alike = difflib.get_close_matches(name, [*map(str.casefold, names)], 1, _NEARNESS)
    if alike or _ADDRESS.fullmatch(word):
        return True
    return bool(reach.urls or reach.listed) and not _PROGRAM.search(query)


def aim_of(site: str, query: SplitQuery, reach: Reach) -> Aim:
    """Resolve the argument `site` and the query's operators, all of which bind."""
    written = filter(None, ([site] if site else [], query.wanted))
    groups = [[_place(each, reach) for each in sites] for sites in written]
    unwanted = [_place(each, reach) for each in query.unwanted]
    shunned = {name for place in unwanted if not place.address for name in place.indexes}
    is_for_index = any(place.is_for_index for group in groups for place in group)

    allowed = [[place.address for place in group if place.address] for group in groups]
    blocked = [place.address for place in unwanted if place.address]
    # A site's usual name is its host, which a vendor must leave out too.
    blocked += [name for name in shunned if _host(reach.urls[name]) == name]
    rules = combined(*map(DomainRules, allowed), DomainRules(blocked=blocked))

    names = set(reach.urls) - shunned
    for group in groups:
        _refuse_mixture(group, reach)
        if is_for_index and all(place.indexes for place in group):
            names &= {name for place in group for name in place.indexes}
    uses_index = is_for_index or reach.has_no_vendor
    if (uses_index and reach.urls and not names) or hosts_to_search(rules) is None:
        raise invalid_arguments("The sites that are given leave nothing to search. Give just one.")
    return Aim(
        is_for_index=is_for_index,
        indexes=tuple(sorted(names)),
        addresses=tuple(dict.fromkeys(address for each in allowed for address in each)),
        rules=rules,
    )


def _refuse_mixture(places: Sequence[_Place], reach: Reach) -> None:
    """Refuse sites that mix a name with an address, or an index with a vendor."""
    kinds = {(bool(each.address), each.is_for_index or reach.has_no_vendor) for each in places}
    if len(kinds) > 1:
        raise invalid_arguments("These sites cannot be searched together. Make a query for each.")


def _place(site: str, reach: Reach) -> _Place:
    if len(site) > _MAX_SITE_CHARS:
        raise _unknown(site, reach)
    if named := _alike(site, reach.urls):
        return _Place(named)
    if _alike(site, reach.listed):
        raise not_indexed(site)
    try:
        [address] = domain_list([site])
        port = urlsplit(site if "//" in site else f"//{site}").port
    except ValueError:
        raise _unknown(site, reach) from None
    under = {name: url for name, url in reach.urls.items() if _overlap(address, port, url)}
    if any(_host(url) == _host(f"//{address}") for url in under.values()):
        return _Place(frozenset(under), address.removeprefix("www."))
    if not _ADDRESS.fullmatch(site):
        raise _unknown(site, reach)
    return _Place(frozenset(under), address, is_for_index=False)


def _alike(name: str, names: Iterable[str]) -> frozenset[str]:
    return frozenset(each for each in names if each.casefold() == name.casefold())


def _overlap(address: str, port: int | None, url: str) -> bool:
    """Whether a site that was indexed from `url` may have pages under the address."""
    start = urlsplit(url)
    usual_port = {"http": 80, "https": 443}.get(start.scheme)
    if not usual_port or port not in (None, start.port or usual_port):
        return False
    wanted, slash, path = address.removeprefix("www.").partition("/")
    if not f".{_host(url)}".endswith(f".{wanted}"):
        return False
    asked, held = f"{slash}{path}/", f"{start.path.rstrip('/')}/"
    return asked.startswith(held) or held.startswith(asked)


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def not_indexed(name: str) -> WebError:
    return WebError(
        f"[tools] sites lists {name}, but no site of that name is indexed. "
        f"Run: webseam index URL --name {name}",
        "WEB_PROVIDER_CONFIGURED_UNAVAILABLE",
    )


def _unknown(site: str, reach: Reach) -> WebError:
    names = ", ".join(list(reach.urls)[:_MAX_NAMES_SHOWN])
    return invalid_arguments(
        f"There is no site {site[:100]!r}. Give a domain such as example.org or .de, or the start "
        f"of an address{f', or one of these names: {names}' if names else ''}. To search for the "
        "words site:…, put them in double quotes."
    )
