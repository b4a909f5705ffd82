"""`LocalFetch`: follows a URL hop by hop, and applies every rule again at each hop."""

import asyncio
from collections.abc import Iterable
from http.cookiejar import CookieJar
from importlib.metadata import version
from ipaddress import ip_network
from typing import get_args

import attrs
from ada_url import URL
from attrs.validators import ge, gt, in_, matches_re

from webseam.web import DomainRules, WebError, WebFetchRequest, WebFetchResult, check_domain
from webseam.web.http import AddressGuard, HttpCall, HttpClient, HttpResponse, proxy_in_use

from ._body import Limits, read_content
from ._robots import MAX_ROBOTS_BYTES, Robots
from ._urls import RedirectRule, checked_url, may_follow, redirect_target

_ACCEPT = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
_USER_AGENT = f"webseam/{version('webseam-fetch-local')} (reads pages for a language model)"


def _networks(written: Iterable[str]) -> tuple[str, ...]:
    networks = written.split(",") if isinstance(written, str) else written
    return tuple(str(ip_network(network.strip(), strict=False)) for network in networks)


def _domains(written: Iterable[str]) -> tuple[str, ...]:
    return DomainRules(written).allowed


@attrs.frozen(kw_only=True)
class LocalFetch:
    """Fetches over HTTP(S) from this machine. The fields are the settings of `[local]`."""

    id = "local"
    checks_hops = True

    timeout: float = attrs.field(default=30, validator=gt(0))
    max_url_length: int = attrs.field(default=8192, validator=gt(0))
    max_redirects: int = attrs.field(default=5, validator=ge(0))
    max_bytes: int = attrs.field(default=10_000_000, validator=gt(0))
    max_pdf_bytes: int = attrs.field(default=25_000_000, validator=gt(0))
    max_chars: int = attrs.field(default=5_000_000, validator=gt(0))
    redirects: RedirectRule = attrs.field(
        default="same-site", validator=in_(get_args(RedirectRule))
    )
    allow_private: bool = False
    allow_networks: tuple[str, ...] = attrs.field(default=(), converter=_networks)
    allowed_domains: tuple[str, ...] = attrs.field(default=(), converter=_domains)
    blocked_domains: tuple[str, ...] = attrs.field(default=(), converter=_domains)
    respect_robots: bool = False
    user_agent: str = attrs.field(default=_USER_AGENT, validator=matches_re("[ -~]+"))

    _guard: AddressGuard | None = attrs.field(init=False, repr=False, eq=False)
    _client: HttpClient = attrs.field(init=False, repr=False, eq=False)
    _rules: DomainRules = attrs.field(init=False, repr=False, eq=False)
    _robots: Robots = attrs.field(init=False, repr=False, eq=False, factory=Robots)

    @_guard.default
    def _make_guard(self) -> AddressGuard | None:
        return None if self.allow_private else AddressGuard(self.allow_networks)

    @_client.default
    def _make_client(self) -> HttpClient:
        return HttpClient(guard=self._guard)

    @_rules.default
    def _make_rules(self) -> DomainRules:
        return DomainRules(self.allowed_domains, self.blocked_domains)

    @property
    def note(self) -> str:
        if self.allow_private:
            return "allow_private is on, so pages on this machine and its network can be read."
        if proxy_in_use():
            return (
                "Requests go through a proxy. Addresses, and names that resolve here, are checked; "
                "the address that the proxy itself resolves and connects to cannot be."
            )
        also = "".join(f", and {network}" for network in self.allow_networks)
        return f"Reads public addresses{also or ' only'}."

    def available(self) -> bool:
        return True

    async def fetch(self, request: WebFetchRequest) -> WebFetchResult:
        url = checked_url(request.url, self.max_url_length)
        try:
            async with asyncio.timeout(self.timeout):
                return await self._follow(url)
        except TimeoutError:
            raise WebError(
                f"{url.host} did not deliver the page within {self.timeout:g} s. Try again, use "
                "another source, or raise [local] timeout.",
                "WEB_FETCH_TIMEOUT",
            ) from None

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _follow(self, url: URL) -> WebFetchResult:
        cookies = CookieJar()
        self._admit(url)
        for _ in range(self.max_redirects + 1):
            outcome = await self._visit(url, cookies)
            if isinstance(outcome, WebFetchResult):
                return outcome
            origin, url = url, redirect_target(url, outcome, self.max_url_length)
            self._admit(url)
            if not may_follow(self.redirects, origin, url):
                raise WebError(
                    f"{origin.origin} redirects elsewhere, which is not followed automatically. "
                    f"If you want that page, fetch it: {url.href}",
                    "WEB_REDIRECT_BLOCKED",
                )
        raise WebError(
            f"Gave up after {self.max_redirects} redirects ([local] max_redirects), which may be "
            f"a loop. The next target was {url.href}",
            "WEB_REDIRECT_BLOCKED",
        )

    def _admit(self, url: URL) -> None:
        check_domain(url.href, self._rules)
        # These names mean loopback even where only a proxy would resolve them.
        if self._guard and f".{url.hostname}".rstrip(".").endswith(".localhost"):
            self._guard(url.hostname, "127.0.0.1")

    async def _visit(self, url: URL, cookies: CookieJar) -> WebFetchResult | str:
        """The page at this very URL, or the location that it sends its readers to."""
        if self.respect_robots:
            await self._robots.check(url, self.user_agent, self._download_robots)
        async with self._client.open(self._call(url), cookies=cookies) as response:
            if location := _location(response):
                return location
            limits = Limits(self.max_bytes, self.max_pdf_bytes, self.max_chars)
            content = await read_content(response, url.href, limits)
        if content.refresh and response.status == 200 and _leads_away(content.refresh, url):
            return content.refresh
        return WebFetchResult(
            url=url.href,
            status_code=response.status,
            body=content.body,
            truncated=content.truncated,
            retry_after=response.retry_after,
        )

    async def _download_robots(self, url: URL) -> tuple[int, bytes]:
        """Follow redirects to any admitted host, as RFC 9309 asks. Too many mean no rules."""
        for _ in range(self.max_redirects + 1):
            async with self._client.open(self._call(url)) as response:
                if not (location := _location(response)):
                    return response.status, (await response.read(MAX_ROBOTS_BYTES))[0]
            origin, url = url, redirect_target(url, location, self.max_url_length)
            if url.origin != origin.origin:
                self._admit(url)
        return 404, b""

    def _call(self, url: URL) -> HttpCall:
        return HttpCall("GET", url.href, headers={"user-agent": self.user_agent, "accept": _ACCEPT})


def _location(response: HttpResponse) -> str | None:
    if response.status not in (301, 302, 303, 307, 308):
        return None
    # A header that was sent twice arrives joined.
    location = response.headers.get("location", "")
    first, _, again = location.partition(", ")
    return first if first == again else location


def _leads_away(target: str, url: URL) -> bool:
    """Pages also refresh to themselves, or to an app's own scheme, and those are for reading."""
    is_web = target.lower().startswith(("http://", "https://"))
    return is_web and target.partition("#")[0] != url.href.partition("#")[0]
