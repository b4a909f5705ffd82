"""`LocalFetch`: follows a URL hop by hop, and applies every rule again at each hop.

- No URL is requested before `admit` has passed it, and the one client has the address guard.
- An origin's headers are sent only until the first redirect that leaves the origin asked for.
- Cookies last for the hops of one fetch, and each goes only to the hosts that it was set for.
"""

import asyncio
import functools
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from http.cookiejar import CookieJar
from importlib.metadata import version
from ipaddress import ip_network
from typing import Any, get_args
from urllib.parse import unquote

import attrs
from ada_url import URL
from attrs.validators import ge, gt, in_, matches_re, optional

from webseam.web import DomainRules, Download, WebError, WebFetchRequest, WebFetchResult
from webseam.web._keys import redacted_error
from webseam.web._policy.urls import is_same_site
from webseam.web.http import AddressGuard, HttpCall, HttpClient, HttpResponse, proxy_in_use
from webseam.web.robots import RobotsTxt

from ._body import Limits, decoded, read_body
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
    max_bytes: int = attrs.field(default=20_000_000, validator=gt(0))
    max_pdf_bytes: int = attrs.field(default=50_000_000, validator=gt(0))
    max_document_bytes: int = attrs.field(default=50_000_000, validator=gt(0))
    max_chars: int = attrs.field(default=20_000_000, validator=gt(0))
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
        return await self.decode(await self.download(request))

    async def download(self, request: WebFetchRequest) -> Download:
        url = self.admit(request, request.url)
        return await self._bounded(url, self._follow(request, url))

    async def download_robots(self, request: WebFetchRequest) -> Download:
        """The robots.txt of the site of `request.url`, whose rules bind from now on if asked to."""
        url = self.admit(request, request.url)
        reply = await self._bounded(url, self._follow_robots(request, URL(url).origin))
        if self.respect_robots:
            await self._robots.learn(URL(url).origin, reply)
        return reply

    async def download_api(self, request: WebFetchRequest, call: HttpCall) -> Download:
        """The reply, with all its headers, to a call that a route makes for `request.url`.

        The rules bind both the page and the call, which follows redirects only within its origin.
        """
        url = self.admit(request, call.url)
        return await self._bounded(url, self._follow_api(request, call, url))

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
        self._require_no_leak(origin, target)
        rule = self.redirects or ("any" if request.may_leave_site else "same-site")
        if not may_follow(rule, origin, target):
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
    ) -> AsyncIterator[HttpResponse]:
        """Send one call on behalf of `request`, under every rule, and follow nothing.

        `origin_headers` adds those that `headers` has for the call's origin. Ask for them only if
        no other origin has led to the call.
        """
        call = attrs.evolve(call, url=await self._permitted(request, call.url))
        async with self._send(request, call, cookies, origin_headers) as response:
            yield response

    async def read(
        self, response: HttpResponse, url: str, redirects: Sequence[HttpResponse] = ()
    ) -> Download:
        """The body of a reply from `url`, within the limits of its type.

        It may be cached no longer than the `redirects` that led to it.
        """
        limits = Limits(self.max_bytes, self.max_pdf_bytes, self.max_document_bytes, self.max_chars)
        redact = functools.partial(self._origin_headers.redact, URL(url).origin)
        download = await read_body(response, url, limits, redact)
        controls = (each.headers.get("cache-control") for each in (response, *redirects))
        if control := ", ".join(filter(None, controls)):
            return attrs.evolve(download, headers={**download.headers, "cache-control": control})
        return download

    def redact(self, text: str) -> str:
        """`text` without the secrets that `headers` has for any origin."""
        for origin in self.headers:
            text = self._origin_headers.redact(origin, text)
        return text

    async def decode(self, download: Download) -> WebFetchResult:
        """A download as `fetch` gives it, or `WEB_UNSUPPORTED_CONTENT_TYPE`."""
        return await asyncio.to_thread(decoded, download)

    async def _permitted(self, request: WebFetchRequest, written: str) -> str:
        """The URL, once `admit` has passed it and so has the site's robots.txt, if that binds."""
        url = URL(self.admit(request, written))
        if self.respect_robots:
            await self._robots.check(url, lambda: self._follow_robots(request, url.origin))
        return url.href

    async def _bounded(self, url: str, hops: Awaitable[Download]) -> Download:
        """Await `hops` within the timeout, and keep secrets out of the addresses that they give."""
        try:
            async with asyncio.timeout(self.timeout):
                download = await hops
        except TimeoutError:
            raise WebError(
                f"{URL(url).host} did not deliver the page within {self.timeout:g} s. Try again, "
                "use another source, or raise [local] timeout.",
                "WEB_FETCH_TIMEOUT",
            ) from None
        except WebError as error:
            raise redacted_error(error, self.redact) from None
        return attrs.evolve(download, url=self.redact(download.url))

    async def _follow(self, request: WebFetchRequest, url: str) -> Download:
        first_origin, cookies, has_stayed = URL(url).origin, CookieJar(), True
        redirects: list[HttpResponse] = []
        while True:
            conditions = request.validators.conditions(url) if request.validators else {}
            call = HttpCall("GET", url, headers=conditions)
            async with self.open(
                request, call, cookies=cookies, origin_headers=has_stayed
            ) as reply:
                if not (location := reply.location or header_refresh(reply, url)):
                    download = await self.read(reply, url, redirects)
            if not (location := location or await meta_refresh(download)):
                return download
            url = self.redirect(request, url, location, len(redirects))
            redirects.append(reply)
            has_stayed = has_stayed and URL(url).origin == first_origin

    async def _follow_api(self, request: WebFetchRequest, call: HttpCall, url: str) -> Download:
        await self._permitted(request, request.url)
        origin = URL(url).origin
        redirects: list[HttpResponse] = []
        while True:
            call = attrs.evolve(call, url=await self._permitted(request, url))
            async with self._send(request, call, None, logs_in=True, is_strict=True) as reply:
                if not reply.location:
                    download = await self.read(reply, url, redirects)
                    return attrs.evolve(download, headers={**reply.headers, **download.headers})
            if URL(redirect_target(url, reply.location)).origin != origin:
                raise WebError(f"{origin} redirects to another site.", "WEB_REDIRECT_BLOCKED")
            url = self.redirect(request, url, reply.location, len(redirects))
            redirects.append(reply)

    async def _follow_robots(self, request: WebFetchRequest, origin: str) -> Download:
        """Follow redirects to any admitted host, as RFC 9309 asks. Too many mean no rules.

        This alone goes round `open`: a rule for a path must not keep a site's robots.txt unread.
        """
        url, cookies, has_stayed = f"{origin}/robots.txt", CookieJar(), True
        for _ in range(self.max_redirects + 1):
            async with self._send(request, HttpCall("GET", url), cookies, has_stayed) as reply:
                if not reply.location:
                    content, _ = await reply.read(RobotsTxt.MAX_BYTES)
                    return Download(
                        url=url,
                        status_code=reply.status,
                        content=self._origin_headers.redact(origin, content),
                        retry_after=reply.retry_after,
                    )
            target = checked_url(redirect_target(url, reply.location), self.max_url_length)
            if target.origin != URL(url).origin:
                self._require_no_leak(url, self.admit(request, target.href))
                has_stayed = False
            url = target.href
        return Download(url=url, status_code=404, content=b"")

    def _send(
        self,
        request: WebFetchRequest,
        call: HttpCall,
        cookies: CookieJar | None,
        logs_in: bool,
        is_strict: bool = False,
    ) -> AbstractAsyncContextManager[HttpResponse]:
        private = self._origin_headers.of(URL(call.url).origin) if logs_in else {}
        own = {name.lower(): value for name, value in call.headers.items()}
        accept = _HTML_FIRST if request.prefers_html else _MARKDOWN_FIRST
        headers = {"user-agent": self.user_agent, "accept": accept, **own, **private}
        if "cookie" in own and "cookie" in private:
            headers["cookie"] = f"{private['cookie']}; {own['cookie']}"
        if request.max_age == 0:  # For the proxies on the way. Express answers no-cache in full.
            headers["cache-control"] = "max-age=0" if request.validators else "no-cache"
        call = attrs.evolve(call, headers=headers)
        return self._client.open(call, cookies=cookies, lenient=not (private or is_strict))

    def _require_no_leak(self, origin: str, target: str) -> None:
        """Refuse a redirect to another site whose address echoes a secret."""
        spellings = f"{target} {unquote(target)}"
        if self.redact(spellings) != spellings and not is_same_site(origin, target):
            raise WebError(
                f"{URL(origin).origin} redirects to {URL(target).origin} with a secret of [local] "
                "headers in the address, so that is not followed. Use another source.",
                "WEB_REDIRECT_BLOCKED",
            )
