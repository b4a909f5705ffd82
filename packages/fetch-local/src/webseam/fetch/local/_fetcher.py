"""`LocalFetch`: follows a URL hop by hop, and applies every rule again at each hop.

- No URL is requested before `admit` has passed it, and the one client has the address guard.
- An origin's headers are sent only until the first redirect that leaves the origin asked for.
"""

import asyncio
import functools
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar
from importlib.metadata import version
from ipaddress import ip_network
from typing import Any, get_args

import attrs
from ada_url import URL
from attrs.validators import ge, gt, in_, matches_re, optional

from webseam.web import DomainRules, Download, WebError, WebFetchRequest, WebFetchResult
from webseam.web.http import AddressGuard, HttpCall, HttpClient, HttpResponse, proxy_in_use
from webseam.web.robots import RobotsTxt

from ._body import Limit, Limits, read_body
from ._decoding import decoded
from ._origin_headers import OriginHeaders, checked_table
from ._refresh import header_refresh, meta_refresh
from ._robots import Robots
from ._urls import RedirectRule, checked_url, may_follow, redirect_target

_MARKDOWN_FIRST = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
_HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.8"
_USER_AGENT = f"webseam/{version('webseam-fetch-local')} (reads pages for a language model)"
_MAX_CONNECTIONS = 200
_MAX_PER_ORIGIN = 25


def _networks(written: Iterable[str]) -> tuple[str, ...]:
    networks = written.split(",") if isinstance(written, str) else written
    return tuple(str(ip_network(network.strip(), strict=False)) for network in networks)


def _domains(written: Iterable[str]) -> tuple[str, ...]:
    return DomainRules(written).allowed


@attrs.frozen(kw_only=True)
class LocalFetch:
    """Fetches over HTTP(S) from this machine. The fields are the settings of `[local]`.

    A subclass that decides for itself what to request, as a browser does, builds on `admit`,
    `redirect`, `open`, `read`, `redact` and `decode`.
    """

    id = "local"
    checks_hops = True

    timeout: float = attrs.field(default=30, validator=gt(0))
    max_url_length: int = attrs.field(default=8192, validator=gt(0))
    max_redirects: int = attrs.field(default=5, validator=ge(0))
    max_bytes: int = attrs.field(default=10_000_000, validator=gt(0))
    max_pdf_bytes: int = attrs.field(default=25_000_000, validator=gt(0))
    max_document_bytes: int = attrs.field(default=25_000_000, validator=gt(0))
    max_chars: int = attrs.field(default=5_000_000, validator=gt(0))
    redirects: RedirectRule | None = attrs.field(
        default=None, validator=optional(in_(get_args(RedirectRule)))
    )
    allow_private: bool = False
    allow_networks: tuple[str, ...] = attrs.field(default=(), converter=_networks)
    allowed_domains: tuple[str, ...] = attrs.field(default=(), converter=_domains)
    blocked_domains: tuple[str, ...] = attrs.field(default=(), converter=_domains)
    respect_robots: bool = False
    user_agent: str = attrs.field(default=_USER_AGENT, validator=matches_re("[ -~]+"))
    headers: Mapping[str, Any] = attrs.field(
        factory=dict, converter=checked_table, repr=False, hash=False
    )

    _guard: AddressGuard | None = attrs.field(init=False, repr=False, eq=False)
    _client: HttpClient = attrs.field(init=False, repr=False, eq=False)
    _rules: DomainRules = attrs.field(init=False, repr=False, eq=False)
    _robots: Robots = attrs.field(init=False, repr=False, eq=False)
    _origin_headers: OriginHeaders = attrs.field(init=False, repr=False, eq=False)

    @_guard.default
    def _make_guard(self) -> AddressGuard | None:
        return None if self.allow_private else AddressGuard(self.allow_networks)

    @_client.default
    def _make_client(self) -> HttpClient:
        return HttpClient(
            max_connections=_MAX_CONNECTIONS, max_per_origin=_MAX_PER_ORIGIN, guard=self._guard
        )

    @_rules.default
    def _make_rules(self) -> DomainRules:
        return DomainRules(self.allowed_domains, self.blocked_domains)

    @_robots.default
    def _make_robots(self) -> Robots:
        return Robots(self.user_agent)

    @_origin_headers.default
    def _make_origin_headers(self) -> OriginHeaders:
        return OriginHeaders(self.headers)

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

    @property
    def scope(self) -> str:
        """A digest of the variables in `headers`, since another login sees other pages."""
        return self._origin_headers.digest

    def available(self) -> bool:
        return True

    async def fetch(self, request: WebFetchRequest) -> WebFetchResult:
        return await self.decode(await self._retrieve(request, self._limits(documents=False)))

    async def download(self, request: WebFetchRequest) -> Download:
        return await self._retrieve(request, self._limits(documents=True))

    async def aclose(self) -> None:
        await self._client.aclose()

    def admit(self, request: WebFetchRequest, url: str) -> str:
        """The URL as it will be requested, or the `WebError` of a rule that keeps it out."""
        parsed = checked_url(url, self.max_url_length)
        request.check(parsed.href, self._rules)
        # These names mean loopback even where only a proxy would resolve them.
        if self._guard and f".{parsed.hostname}".rstrip(".").endswith(".localhost"):
            self._guard(parsed.hostname, "127.0.0.1")
        return parsed.href

    def redirect(self, request: WebFetchRequest, origin: str, location: str, followed: int) -> str:
        """The admitted URL to which a page redirects, after `followed` redirects before it."""
        target = self.admit(request, redirect_target(origin, location))
        rule = self.redirects or ("any" if request.may_leave_site else "same-site")
        if not may_follow(rule, URL(origin), URL(target)):
            raise WebError(
                f"{URL(origin).origin} redirects elsewhere, which is not followed automatically. "
                f"If you want that page, fetch it: {target}",
                "WEB_REDIRECT_BLOCKED",
            )
        if followed >= self.max_redirects:
            raise WebError(
                f"Gave up after {self.max_redirects} redirects ([local] max_redirects), which may "
                f"be a loop. The next target was {target}",
                "WEB_REDIRECT_BLOCKED",
            )
        return target

    @asynccontextmanager
    async def open(
        self,
        request: WebFetchRequest,
        call: HttpCall,
        *,
        cookies: CookieJar | None = None,
        origin_headers: bool = False,
        robots: bool = True,
    ) -> AsyncIterator[HttpResponse]:
        """Send one call on behalf of `request`, under every rule, and follow nothing.

        `origin_headers` adds those that `headers` has for the call's origin. Ask for them only if
        no other origin has led to the call.
        """
        url = URL(self.admit(request, call.url))
        if robots and self.respect_robots:
            await self._robots.check(url, functools.partial(self._download_robots, request))
        private = self._origin_headers.of(url.origin) if origin_headers else {}
        call = attrs.evolve(call, url=url.href, headers=self._headers_of(request, call, private))
        async with self._client.open(call, cookies=cookies, lenient=not private) as response:
            yield response

    async def read(self, response: HttpResponse, url: str) -> Download:
        """The body of a reply from `url`, within the limits of its type."""
        return await self._read(response, url, self._limits(documents=True))

    def redact(self, url: str, text: str) -> str:
        """`text` without the secrets that `headers` has for the origin of `url`."""
        return self._origin_headers.redact(URL(url).origin, text)

    async def decode(self, download: Download) -> WebFetchResult:
        """A download as `fetch` gives it, or `WEB_UNSUPPORTED_CONTENT_TYPE`."""
        return await asyncio.to_thread(decoded, download)

    async def _retrieve(self, request: WebFetchRequest, limits: Limits) -> Download:
        url = URL(self.admit(request, request.url))
        try:
            async with asyncio.timeout(self.timeout):
                download = await self._follow(request, url, limits)
        except TimeoutError:
            raise WebError(
                f"{url.host} did not deliver the page within {self.timeout:g} s. Try again, use "
                "another source, or raise [local] timeout.",
                "WEB_FETCH_TIMEOUT",
            ) from None
        except WebError as error:
            # An error may quote a redirect, and a redirect the origin's secret.
            message = self.redact(url.href, error.message)
            raise (error if message == error.message else WebError(message, error.code)) from None
        if self.respect_robots:
            await self._robots.notice(url, download)
        return attrs.evolve(download, url=self.redact(url.href, download.url))

    async def _follow(self, request: WebFetchRequest, first: URL, limits: Limits) -> Download:
        url, cookies, followed, has_stayed = first.href, CookieJar(), 0, True
        while True:
            outcome = await self._visit(request, url, limits, cookies, has_stayed)
            if isinstance(outcome, Download):
                return outcome
            url = self.redirect(request, url, outcome, followed)
            followed += 1
            has_stayed = has_stayed and URL(url).origin == first.origin

    async def _visit(
        self, request: WebFetchRequest, url: str, limits: Limits, jar: CookieJar, has_stayed: bool
    ) -> Download | str:
        """The page at this very URL, or the location that it sends its readers to."""
        call = HttpCall("GET", url)
        async with self.open(request, call, cookies=jar, origin_headers=has_stayed) as response:
            if location := response.location or header_refresh(response, url):
                return location
            download = await self._read(response, url, limits)
        return await meta_refresh(download) or download

    async def _read(self, response: HttpResponse, url: str, limits: Limits) -> Download:
        redact = functools.partial(self._origin_headers.redact, URL(url).origin)
        download = await read_body(response, url, limits, redact)
        return attrs.evolve(download, max_chars=self.max_chars)

    async def _download_robots(self, request: WebFetchRequest, url: str) -> tuple[int, bytes]:
        """Follow redirects to any admitted host, as RFC 9309 asks. Too many mean no rules.

        This alone goes round `open`: a rule for a path must not keep a site's robots.txt unread.
        """
        for _ in range(self.max_redirects + 1):
            call = HttpCall("GET", url, headers={"user-agent": self.user_agent})
            async with self._client.open(call, lenient=True) as response:
                if not response.location:
                    return response.status, (await response.read(RobotsTxt.MAX_BYTES))[0]
            origin = URL(url).origin
            url = checked_url(redirect_target(url, response.location), self.max_url_length).href
            if URL(url).origin != origin:
                self.admit(request, url)
        return 404, b""

    def _headers_of(
        self, request: WebFetchRequest, call: HttpCall, private: Mapping[str, str]
    ) -> dict[str, str]:
        accept = _HTML_FIRST if request.prefers_html else _MARKDOWN_FIRST
        own = {name.lower(): value for name, value in call.headers.items()}
        headers = {"user-agent": self.user_agent, "accept": accept, **own, **private}
        if "cookie" in own and "cookie" in private:
            headers["cookie"] = f"{private['cookie']}; {own['cookie']}"
        return headers

    def _limits(self, *, documents: bool) -> Limits:
        return Limits(
            Limit(self.max_bytes, "max_bytes"),
            Limit(self.max_pdf_bytes, "max_pdf_bytes"),
            Limit(self.max_document_bytes, "max_document_bytes") if documents else None,
        )
