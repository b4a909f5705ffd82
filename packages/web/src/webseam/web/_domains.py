"""Domain lists: which URLs a caller may see, and the rules in force during a fetch."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import unquote

import attrs
from ada_url import URL

from ._errors import WebError

_MAX_DOMAINS = 2000
_PREFIX = re.compile(r"^(?:https?://)?(?:\*?\.)?", re.IGNORECASE)


def _place(url: str) -> tuple[str, str]:
    """The host and path of a URL in one spelling, as a browser would read them."""
    parsed = URL(url)
    if not parsed.hostname:
        raise ValueError("no host")
    path = posixpath.normpath(re.sub("/+", "/", unquote(parsed.pathname)) or "/")
    return parsed.hostname.rstrip("."), path.rstrip("/")


def _entry(written: str) -> str:
    try:
        host, path = _place("http://" + _PREFIX.sub("", written.strip().removesuffix("/*")))
    except ValueError:
        host = path = ""
    if not re.fullmatch(r"[\w.:\[\]-]+", host) or "*" in path:
        raise ValueError(
            f"{written[:100]!r} is not a domain; write one such as example.org, with no *"
        )
    return host + path


def domain_list(written: Iterable[str]) -> tuple[str, ...]:
    """Spell each entry as `host` or `host/path`. A string is a comma-separated list."""
    entries = written.split(",") if isinstance(written, str) else list(written)
    if len(entries) > _MAX_DOMAINS:
        raise ValueError(f"a domain list holds at most {_MAX_DOMAINS:,} entries")
    return tuple(dict.fromkeys(_entry(entry) for entry in entries if entry.strip()))


def _covers(entry: str, host: str, path: str) -> bool:
    domain, slash, folder = entry.partition("/")
    return f".{host}".endswith(f".{domain}") and f"{path}/".startswith(f"{slash}{folder}/")


@attrs.frozen
class DomainRules:
    """Allowed and blocked domains. An entry covers its subdomains and may have a path.

    An empty `allowed` admits all, and `blocked` wins. An entry that is no domain is a `ValueError`.
    """

    allowed: tuple[str, ...] = attrs.field(default=(), converter=domain_list)
    blocked: tuple[str, ...] = attrs.field(default=(), converter=domain_list)

    def permits(self, url: str) -> bool:
        """Tell whether the URL passes. One that cannot be read passes only empty rules."""
        if not self.allowed and not self.blocked:
            return True
        try:
            place = _place(url)
        except ValueError:
            return False
        if any(_covers(entry, *place) for entry in self.blocked):
            return False
        return not self.allowed or any(_covers(entry, *place) for entry in self.allowed)


def hosts_to_search(rules: Sequence[DomainRules]) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The allowed and blocked hosts to pass to a vendor, or `None` if nothing can match."""
    named = [entry for rule in rules for entry in rule.allowed]
    allowed = [entry for entry in named if all(rule.permits(f"http://{entry}") for rule in rules)]
    if named and not allowed:
        return None
    blocked = [entry for rule in rules for entry in rule.blocked if "/" not in entry]
    hosts = (entry.partition("/")[0] for entry in allowed)
    return tuple(dict.fromkeys(hosts)), tuple(dict.fromkeys(blocked))


# A fetch request is a URL and nothing else, so the caller's rules reach each hop this way.
_in_force: ContextVar[Sequence[DomainRules]] = ContextVar("webseam_domain_rules", default=())


@contextmanager
def enforcing(rules: Sequence[DomainRules]) -> Iterator[None]:
    token = _in_force.set(rules)
    try:
        yield
    finally:
        _in_force.reset(token)


def check_domain(url: str, *more: DomainRules) -> None:
    """Raise `WEB_BLOCKED_URL` unless the running fetch's rules, and `more`, permit the URL."""
    for rules in (*_in_force.get(), *more):
        if rules.permits(url):
            continue
        try:
            shown = "".join(_place(url))[:500]  # Never the whole URL, which may hold a password.
        except ValueError:
            message = "That is not an HTTP(S) URL. Give one that starts with https://."
            raise WebError(message, "WEB_INVALID_URL") from None
        if DomainRules(rules.allowed).permits(url):
            reason = "is in blocked_domains. Use another source"
        else:
            reason = f"is outside allowed_domains. Use a page of {', '.join(rules.allowed[:10])}"
        raise WebError(f"{shown} {reason}.", "WEB_BLOCKED_URL")
