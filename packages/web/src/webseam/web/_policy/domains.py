"""Domain lists: which URLs a caller may see.

They fail closed. Where a list is set, a URL passes only if it is HTTP(S) and every reading of
its path passes. A host has one spelling: the one that a browser would connect to.
"""

import functools
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Self
from urllib.parse import quote, unquote

import attrs
from ada_url import URL

from .._errors import WebError, invalid_arguments
from .addresses import unwrapped
from .path_readings import Segments, loosely, readings
from .urls import web_url

_MAX_DOMAINS = 2000
_MAX_LABELS = 127  # Of a name in the DNS.
_PREFIX = re.compile(r"^(?:https?://)?(?:\*?\.)?", re.IGNORECASE)
_HOST = re.compile(r"[\w.:\[\]-]+")
_LINE_BREAK_OR_TAB = re.compile("[\t-\r\x85\u2028\u2029]")
# Decoded, these would change where an entry's path leads, or end the entry.
_STAYS_ESCAPED = re.compile("[%/\\\\?#,\x00-\x1f\x85\u2028\u2029]")
# Browsers mend these as they read a URL, and other clients send them as they are.
_MENDED_BY_BROWSERS = re.compile(r"[\\\x00-\x20]|/(\.|%2e){1,2}([/?#]|$)", re.IGNORECASE)


@attrs.frozen
class _Destination:
    """Where a URL leads: its host in one spelling, and its path as it is sent."""

    host: str
    path: str

    @classmethod
    def of(cls, url: str) -> Self:
        if (parsed := web_url(url)) is None:
            raise ValueError("not an HTTP(S) URL")
        return cls(_one_spelling(parsed.hostname), parsed.pathname)

    def folders_among(self, entries: tuple[str, ...]) -> set[Segments]:
        """The paths of the entries that cover this host. An empty one stands for all of it."""
        folders_of = _folders_by_domain(entries)
        labels = self.host.split(".")[-_MAX_LABELS:]
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        return {folder for domain in domains for folder in folders_of.get(domain, ())}

    def is_surely_within(self, entries: tuple[str, ...]) -> bool:
        folders = self.folders_among(entries)
        return () in folders or all(_is_under(path, folders) for path in readings(self.path))

    def may_be_within(self, entries: tuple[str, ...]) -> bool:
        if not (folders := set(map(loosely, self.folders_among(entries)))):
            return False
        return any(_is_under(loosely(path), folders) for path in readings(self.path))


@functools.lru_cache(maxsize=32)
def _folders_by_domain(entries: tuple[str, ...]) -> Mapping[str, set[Segments]]:
    folders: dict[str, set[Segments]] = {}
    for entry in entries:
        domain, _, folder = entry.partition("/")
        folders.setdefault(domain, set()).update(readings(f"/{folder}"))
    return folders


def _one_spelling(hostname: str) -> str:
    if hostname.startswith("[") and (address := unwrapped(hostname[1:-1])).version == 4:
        return str(address)
    return hostname.rstrip(".")


def _is_under(path: Segments, folders: Iterable[Segments]) -> bool:
    return any(path[: len(folder)] == folder for folder in folders)


def domain_list(written: Iterable[str]) -> tuple[str, ...]:
    """Spell each entry as `host` or `host/path`. A string is a list, by commas or by lines."""
    items = written.split(",") if isinstance(written, str) else written
    entries = [line.strip() for item in items for line in _LINE_BREAK_OR_TAB.split(item)]
    entries = [entry for entry in entries if entry]
    if len(entries) > _MAX_DOMAINS:
        raise ValueError(f"a domain list holds at most {_MAX_DOMAINS:,} entries")
    return tuple(dict.fromkeys(map(_entry, entries)))


def _entry(written: str) -> str:
    with suppress(ValueError):
        place = _Destination.of("http://" + _PREFIX.sub("", written.removesuffix("/*")))
        if _HOST.fullmatch(place.host) and "*" not in place.path:
            names = (_legible(segment) for segment in place.path.split("/") if segment)
            return "/".join([place.host, *names])
    raise ValueError(f"{written[:100]!r} is not a domain; write one such as example.org, with no *")


def _legible(segment: str) -> str:
    return _STAYS_ESCAPED.sub(lambda found: quote(found[0], safe=""), unquote(segment))


@attrs.frozen(cache_hash=True)
class DomainRules:
    """Allowed and blocked domains. An entry covers its subdomains and may have a path.

    An empty `allowed` admits all, and `blocked` wins. An entry that is no domain is a `ValueError`.
    """

    allowed: tuple[str, ...] = attrs.field(default=(), converter=domain_list)
    blocked: tuple[str, ...] = attrs.field(default=(), converter=domain_list)

    def permits(self, url: str) -> bool:
        """Tell whether the URL passes. One that cannot be read passes only empty rules."""
        return _refusal(url, self) is None


def checked_rules(allowed: Iterable[str] | None, blocked: Iterable[str] | None) -> DomainRules:
    """A caller's lists as rules, or `WEB_INVALID_ARGUMENTS`."""
    try:
        return DomainRules(allowed or (), blocked or ())
    except ValueError as error:
        raise invalid_arguments(f"Bad domain list: {error}.") from None


Rules = tuple[DomainRules, ...]
"""Lists that all bind at once. None of them is empty, so no lists at all are an empty tuple."""


def combined(*rules: DomainRules) -> Rules:
    return tuple(dict.fromkeys(each for each in rules if each.allowed or each.blocked))


def may_be_source(url: str, rules: Rules) -> bool:
    """Tell whether a search may give this. An indexed file is of no domain, allowed or blocked."""
    is_file = url.startswith("file:///")
    return all(not each.allowed if is_file else each.permits(url) for each in rules)


def enforce(url: str, rules: Iterable[DomainRules]) -> None:
    """Raise the reason why one of `rules` keeps the URL out, if one does."""
    for each in rules:
        if refusal := _refusal(url, each):
            raise refusal


def _refusal(url: str, rules: DomainRules) -> WebError | None:
    if not rules.allowed and not rules.blocked:
        return None
    try:
        place = _Destination.of(url)
    except ValueError:
        message = "That is not an HTTP(S) URL. Give one that starts with https://."
        return WebError(message, "WEB_INVALID_URL")
    try:
        if rules.allowed and not place.is_surely_within(rules.allowed):
            reason = f"is outside allowed_domains. Use a page of {', '.join(rules.allowed[:10])}"
        elif place.may_be_within(rules.blocked):
            reason = "is in blocked_domains. Use another source"
        else:
            return None
    except ValueError:
        reason = "is escaped in too many ways for the domain lists to judge. Use its plain URL"
    shown = (place.host + place.path.rstrip("/"))[:500]  # The whole URL may hold a password.
    return WebError(f"{shown} {reason}.", "WEB_BLOCKED_URL")


def as_judged(url: str) -> str:
    """A URL that passed the lists, spelled so that any client goes where they saw it lead."""
    return URL(url).href if _MENDED_BY_BROWSERS.search(url) else url


def hosts_to_search(rules: Rules) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The allowed and blocked hosts to pass to a vendor, or `None` if nothing can match."""
    named = [entry for rule in rules for entry in rule.allowed]
    allowed = [entry for entry in named if all(_leaves_some_of(entry, rule) for rule in rules)]
    if named and not allowed:
        return None
    blocked = [entry for rule in rules for entry in rule.blocked if "/" not in entry]
    hosts = (entry.partition("/")[0] for entry in allowed)
    return tuple(dict.fromkeys(hosts)), tuple(dict.fromkeys(blocked))


def _leaves_some_of(entry: str, rules: DomainRules) -> bool:
    """Whether rules permit any of an entry, as `a.org/docs` does the `/docs` of `blog.a.org`."""
    folders = _Destination.of(f"http://{entry}").folders_among(rules.allowed)
    is_whole_host = "/" not in entry
    paths = ["/".join(map(quote, folder)) for folder in folders] if is_whole_host else []
    return any(rules.permits(f"http://{entry}/{path}") for path in ["", *paths])
