"""What one read asks for: the URL, who may fetch it, and under which rules."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Self

import attrs

from webseam.web import Download, WebError, WebService
from webseam.web._policy.domains import DomainRules, checked_rules
from webseam.web._settings.digest import digest_of
from webseam.web._types import Validators

from ._settings import ReadSettings
from ._urls import split_fragment

LOCAL = "local"
BROWSER = "browser"


@attrs.frozen(kw_only=True)
class ReadRequest:
    """A read, with its providers and domain lists settled once.

    `digest` covers all that could refuse the page or change it, but for `full` and the browser's
    settings: the browser is not even looked for until a page needs it.
    """

    url: str
    providers: tuple[str, ...]
    rules: DomainRules
    full: bool
    prefers_html: bool
    renders_shells: bool
    digest: str
    has_route: bool = False
    file: Download | None = attrs.field(default=None, eq=False, repr=False)
    """What to read in place of a download."""

    @classmethod
    def of_file(cls, settings: ReadSettings, url: str, content: bytes, full: bool) -> Self:
        """A read of a file, whose copy answers only for this content and stays in this process."""
        address, _ = split_fragment(url)
        private = {"cache-control": "private"}
        return cls(
            url=address,
            providers=(),
            rules=DomainRules(),
            full=full,
            prefers_html=False,
            renders_shells=False,
            digest=digest_of(
                [address, hashlib.sha256(content).hexdigest(), settings.ocr_languages]
            ),
            file=Download(url=address, status_code=200, content=content, headers=private),
        )

    @classmethod
    def settle(
        cls,
        web: WebService,
        settings: ReadSettings,
        url: str,
        *,
        full: bool,
        prefers_html: bool,
        provider: str | Sequence[str] | None,
        allowed_domains: Iterable[str],
        blocked_domains: Iterable[str],
    ) -> Self:
        if not isinstance(url, str):
            message = f"A URL must be a string, and {repr(url)[:100]} is not. Give its text."
            raise WebError(message, "WEB_INVALID_URL")
        rules = checked_rules(allowed_domains, blocked_domains)
        providers = web.choose("fetch", provider)
        if settings.render == "always" and provider is None and LOCAL in providers:
            web.choose("fetch", BROWSER)  # Or say what it lacks.
            providers = tuple(dict.fromkeys(BROWSER if n == LOCAL else n for n in providers))
        address, _ = split_fragment(url)
        renders_shells = settings.render == "auto" and LOCAL in providers
        may_route = settings.routes and not prefers_html
        route_scope = web._route_scope(address, providers[0]) if may_route else ""
        scope = web.scope("fetch", providers) + route_scope
        return cls(
            url=address,
            providers=providers,
            rules=rules,
            full=full,
            prefers_html=prefers_html or full,  # A site's Markdown has no menus to keep.
            renders_shells=renders_shells,
            has_route=bool(route_scope),
            digest=digest_of(
                [address, scope, rules, prefers_html, renders_shells, settings.ocr_languages]
            ),
        )

    async def download(
        self,
        web: WebService,
        providers: Sequence[str],
        seconds: float,
        max_age: float,
        validators: Validators | None = None,
    ) -> Download:
        """Download the page through `providers`, or with none through the request's own."""
        return self.file or await web.download(
            self.url,
            provider=providers or self.providers,
            allowed_domains=self.rules.allowed,
            blocked_domains=self.rules.blocked,
            max_age=max_age,
            prefers_html=self.prefers_html,
            may_leave_site=True,
            validators=validators,
            timeout=seconds,
        )


def browser_digest(web: WebService) -> str:
    """A digest of the browser's settings, or nothing if there is no browser to use."""
    try:
        return web.scope("fetch", BROWSER)
    except WebError:
        return ""
