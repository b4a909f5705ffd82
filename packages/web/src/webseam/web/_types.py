"""Requests, results and the two provider contracts. `None` means the provider did not say."""

from collections.abc import Mapping
from datetime import date
from typing import Literal, Protocol, TypeAlias

import attrs

from ._policy.domains import DomainRules, Rules, combined, enforce, may_be_source
from ._policy.in_force import rules_in_force


@attrs.frozen
class WebSearchRequest:
    """What to search for.

    The bounds are hints that save a provider work: the service enforces them on the way back.
    Domains are bare host names and cover their subdomains. Both dates are inclusive, `language`
    is a code such as `fr`, and `country` one such as `CA`. `sites` are the domains that the caller
    asked for by `site`, with their paths; their hosts are among `allowed_domains`. `indexes` is for
    the provider `site`, which alone can enforce it: the only sites to search by name, if any.
    """

    query: str
    max_results: int | None = attrs.field(default=None, kw_only=True)
    allowed_domains: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    blocked_domains: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    published_after: date | None = attrs.field(default=None, kw_only=True)
    published_before: date | None = attrs.field(default=None, kw_only=True)
    language: str | None = attrs.field(default=None, kw_only=True)
    country: str | None = attrs.field(default=None, kw_only=True)
    sites: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    indexes: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    _rules: Rules = attrs.field(default=(), kw_only=True, repr=False, eq=False)

    def permits(self, url: str) -> bool:
        """Tell whether the caller's domain lists, paths and all, will let a source through."""
        return may_be_source(url, self._rules)


@attrs.frozen(kw_only=True)
class WebSearchSource:
    """A page that an answer can cite. `published_at` is an ISO 8601 date or time."""

    url: str
    title: str | None = None
    snippet: str | None = None
    published_at: str | None = None


@attrs.frozen(kw_only=True)
class WebSearchResult:
    """Sources, and in `content` the answer of a provider that writes one.

    The service sets `truncated` when it cuts to `max_results`, and `provider` to the id that
    answered. `unapplied_filters` names those of the request's `published_after`,
    `published_before`, `language` and `country` that the vendor could not be given. Sources that
    are dated outside the range are dropped all the same. `notice` is what else its reader should
    know. The service also sets `within`, the sites that `site` kept the search to, and copies the
    provider's `cites_by_number`.
    """

    content: str | None = None
    sources: tuple[WebSearchSource, ...] = ()
    truncated: bool = False
    provider: str | None = None
    unapplied_filters: tuple[str, ...] = ()
    notice: str | None = None
    within: tuple[str, ...] = ()
    cites_by_number: bool = attrs.field(default=False, repr=False, eq=False)


@attrs.frozen
class Validators:
    """The headers by which the server of `url` knows a copy that it once sent."""

    url: str
    etag: str | None = None
    last_modified: str | None = None

    def conditions(self, url: str) -> dict[str, str]:
        """The headers that ask for a 304 if the copy still holds. Any other URL gets none."""
        headers = {"if-none-match": self.etag, "if-modified-since": self.last_modified}
        return {name: value for name, value in headers.items() if value and url == self.url}


@attrs.frozen
class WebFetchRequest:
    """What to retrieve. Limits belong to the provider and presentation to the tools.

    `max_age` is the oldest copy, in seconds, that a provider with a cache may give, so 0 asks for
    a fresh one. `prefers_html` asks for HTML where a site could also send Markdown.
    `may_leave_site` lets a redirect lead to another site, unless the provider's settings decide.
    With `validators`, a provider may answer 304 for the copy that they describe.
    A request keeps the domain lists that were in force where it was made.
    """

    url: str
    max_age: float | None = attrs.field(default=None, kw_only=True)
    prefers_html: bool = attrs.field(default=False, kw_only=True)
    may_leave_site: bool = attrs.field(default=False, kw_only=True)
    validators: Validators | None = attrs.field(default=None, kw_only=True)
    _rules: Rules = attrs.field(factory=rules_in_force, kw_only=True, repr=False, eq=False)

    def check(self, url: str, *more: DomainRules) -> None:
        """Raise `WEB_BLOCKED_URL` unless the caller's lists, and `more`, permit `url`.

        Any task or thread may ask.
        """
        enforce(url, combined(*self._rules, *rules_in_force(), *more))


@attrs.frozen
class HtmlBody:
    """A decoded HTML page."""

    content: str
    kind: Literal["html"] = attrs.field(default="html", init=False, repr=False)


@attrs.frozen
class TextBody:
    """Decoded text that is not HTML: plain text, Markdown, JSON, XML and the like."""

    content: str
    media_type: str = "text/plain"
    kind: Literal["text"] = attrs.field(default="text", init=False, repr=False)


@attrs.frozen
class PdfBody:
    """A whole PDF file."""

    content: bytes = attrs.field(repr=False)
    kind: Literal["pdf"] = attrs.field(default="pdf", init=False, repr=False)


WebFetchBody: TypeAlias = HtmlBody | TextBody | PdfBody
"""A closed union: match it with `assert_never`."""


@attrs.frozen(kw_only=True)
class WebFetchResult:
    """What a URL gave, whatever its status: a 404 is a result and not an error.

    `url` is the address after redirects, `truncated` tells that the provider cut the body, and
    `retry_after` is the wait that the server asked for, in seconds. A provider that reads the page
    itself may give its `published_at`, a `notice` for whoever reads it, and the `problem`, such as
    `bot-challenge`, that left little or nothing to read.
    """

    url: str
    status_code: int
    body: WebFetchBody
    truncated: bool = False
    retry_after: float | None = None
    provider: str | None = None
    notice: str | None = None
    problem: str | None = None
    published_at: str | None = None


@attrs.frozen(kw_only=True)
class Download:
    """What a URL gave, before anything has been made of it. It may be a document of any format.

    `content` is bytes as the server sent them, less any compression, or text where a provider has
    decoded it. `content_type` is the whole header, and `max_chars` is where to cut the content once
    it is text. `headers` has those of the reply that tell how it may be cached and indexed, by
    their names in lower case. The rest is as in `WebFetchResult`.
    """

    url: str
    status_code: int
    content: bytes | str = attrs.field(repr=False)
    content_type: str | None = None
    truncated: bool = False
    retry_after: float | None = None
    provider: str | None = None
    max_chars: int | None = None
    headers: Mapping[str, str] = attrs.field(factory=dict, repr=False, hash=False)
    notice: str | None = None
    problem: str | None = None
    published_at: str | None = None


class Provider(Protocol):
    """What both kinds of provider have.

    The service also looks for these, all optional: `fallback` (chosen only when nothing else is
    usable), `named_only` (never chosen unasked), `setup` (how to make it usable), `note` (what its
    users should know), `scope` (what decides its answers, besides its settings) and `aclose()`.
    """

    @property
    def id(self) -> str: ...

    def available(self) -> bool:
        """Tell whether it is set up. This is cheap and never touches the network."""


class WebSearchProvider(Provider, Protocol):
    """Anything that can answer a search.

    It may name in `search_filters` the request's filters that it passes on, and set
    `cites_by_number` if `[2]` in its answer means its second source.
    """

    async def search(self, request: WebSearchRequest) -> WebSearchResult:
        """Search or raise `WebError`. Let cancellation through."""


class WebFetchProvider(Provider, Protocol):
    """Anything that can retrieve a URL.

    It may set `checks_hops` if it asks `request.check` before every redirect that is followed,
    and offer `download(request)`, which gives a `Download`.
    """

    async def fetch(self, request: WebFetchRequest) -> WebFetchResult:
        """Fetch or raise `WebError`. Call `request.check` before following a redirect."""
