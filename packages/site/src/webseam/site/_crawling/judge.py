"""What each reply of a crawl amounts to: a page, a duplicate, something skipped, or a failure.

A page has left its address only on the site's own word: a 404 or 410, a redirect, a canonical link,
robots.txt, or no link to it on a site that was seen whole. Any other failure leaves it `UNREAD`,
and may have hidden links.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

import attrs

from webseam.read import WebPage
from webseam.web import Download, WebError

from .._scope import Scope, identity, may_be_document, stem
from .frontier import Frontier, State, Visit
from .polite import GONE_STATUSES, PoliteClient
from .report import MAX_EXAMPLES, CrawlReport


class _NoPage(NamedTuple):
    """Why an address gave no page."""

    reason: str
    is_failure: bool = False
    state: State = State.UNREAD
    successor: str | None = None


_DISALLOWED = _NoPage("disallowed by robots.txt", state=State.GONE)
_DUPLICATE = _NoPage("the same as another page", state=State.MOVED)
_UNLINKED = _NoPage("nothing links to it any more", state=State.UNLINKED)
_EMPTY = _NoPage("empty", is_failure=True)
_NO_LISTING = _NoPage("a sitemap that could not be read")
_ELSEWHERE = _NoPage("blocked, or redirected out of the site")
_NO_DOCUMENT = _NoPage("not a page or document")
_TOO_DEEP = _NoPage("deeper than [site] max_depth")
_BY_ERROR = {
    "WEB_BLOCKED_URL": _ELSEWHERE,
    "WEB_REDIRECT_BLOCKED": _ELSEWHERE,
    "WEB_UNSUPPORTED_CONTENT_TYPE": _NO_DOCUMENT,
    "WEB_FETCH_TIMEOUT": _NoPage("timed out", is_failure=True),
    "WEB_FETCH_TOO_LARGE": _NoPage("too large", is_failure=True),
    "WEB_PROVIDER_ERROR": _NoPage("the connection failed", is_failure=True),
    "WEB_UNREADABLE": _NoPage("could not be converted", is_failure=True),
}
_BY_PROBLEM = {
    "bot-challenge": _NoPage("a bot challenge", is_failure=True),
    "scanned-pdf": _NoPage("a scan with no text", is_failure=True),
    "script-shell": _NoPage("empty until a browser runs its scripts", is_failure=True),
}
_OUTAGE_CODES = ("WEB_PROVIDER_ERROR", "WEB_FETCH_TIMEOUT")
_OUTAGE_STATUSES = (429, 502, 503, 504)


class Judge:
    """Settles each address in the frontier, and counts it in the report."""

    def __init__(
        self, scope: Scope, client: PoliteClient, frontier: Frontier, report: CrawlReport
    ) -> None:
        self.scope = scope
        self.outages = 0
        """How many of the latest replies in a row were those of a site that is down."""
        self._client = client
        self._frontier = frontier
        self._report = report
        self._links_were_hidden = False
        self._has_seen_all_links = False
        self._failed_guesses: dict[str, str] = {}

    def land(self, start: str, page: WebPage) -> str:
        """Follow the start to where it led, and give its address there."""
        self.scope = self.scope.after_redirect(page.url)
        return self.scope.address(page.url) or start

    def meet(self, links: Iterable[str], depth: int) -> None:
        self._frontier.add(filter(None, map(self.scope.address, links)), depth)

    def meet_again(self, known: Collection[str], depth: int) -> None:
        """Take up the addresses of an earlier crawl, once no link is left to follow."""
        inside = [url for url in known if self.scope.address(url) == url]
        # One that had a page, and now leads out of the site or is no page, had links too.
        is_any_unread = any(self._frontier.state(url) is State.UNREAD for url in inside)
        is_any_too_deep = self._frontier.count(State.WAITING) > 0
        self._has_seen_all_links = not (is_any_unread or is_any_too_deep or self._links_were_hidden)
        self._frontier.add(inside, depth)

    def miss_listing(self, url: str, reply: Download | WebError, *, is_named: bool) -> None:
        """Take note of a sitemap that could not be read. One that nothing names may not exist."""
        is_success = isinstance(reply, Download) and reply.status_code < 300
        failure = _NO_LISTING if is_success else _failure(reply)
        if is_named:
            self._links_were_hidden |= failure.state is not State.GONE
            self._count(url, failure._replace(is_failure=True))
        elif failure.state is not State.GONE:
            self._failed_guesses[url] = failure.reason
            if not is_success and self._frontier.absent.get(url) != failure.reason:
                self._count(url, failure._replace(is_failure=True))

    def find_listing(self, url: str) -> None:
        """Take note of a listing that is there, so that its failure counts from now on."""
        absent = self._frontier.absent
        if absent.pop(url, None):
            self._frontier.set_absent(absent)

    def settle_guesses(self, *, is_first_run: bool) -> None:
        """Weigh the failures at the usual addresses of listings, once all have been tried.

        Many hosts answer 403, or with a page, for a file that they never had. An answer that has
        been the same since the first run hides nothing.
        """
        robots = f"{self.scope.origin}/robots.txt"
        if self._client.robots_were_withheld:
            self._failed_guesses[robots] = "withheld"
        else:
            self.find_listing(robots)
        if is_first_run:
            self._frontier.set_absent(self._failed_guesses)
        self._links_were_hidden |= bool(
            self._failed_guesses.items() - self._frontier.absent.items()
        )

    def skips(self, visit: Visit) -> bool:
        """Settle an address that is not to be requested."""
        if not self._client.robots.allows(visit.url):
            self._settle(visit.url, _DISALLOWED)
        elif not may_be_document(visit.url):
            self._settle(visit.url, _NO_DOCUMENT)
        else:
            return False
        return True

    def page_of(self, visit: Visit, reply: WebPage | WebError) -> WebPage | None:
        """The page that this reply adds, under its one address. Any other reply is settled."""
        self.outages = self.outages + 1 if _is_outage(reply) else 0
        page = self._verdict(visit, reply)
        if isinstance(page, _NoPage):
            self._settle(visit.url, page)
            return None
        if self._has_seen_all_links and page.url == visit.url:
            self._settle(visit.url, _UNLINKED)
            return page  # What it says now may show that the site is in trouble.
        self.meet(page.links, visit.depth + 1)
        if original := self._original(visit, page):
            self._frontier.add([original], visit.depth)
            self._frontier.settle(visit.url, State.COPY, original=original)
            return None
        if identity(page.url) != identity(visit.url):
            self._frontier.settle(visit.url, State.MOVED, original=page.url)
        self._report.read += 1
        return page

    def mark_read(self, page: WebPage, visit: Visit) -> None:
        if self._frontier.state(visit.url) is not State.UNLINKED:
            self._frontier.mark_read(page.url, visit.depth, _digest(page))

    def settle_copies(self) -> None:
        for url in self._frontier.settle_copies():
            self._count(url, _DUPLICATE)

    def skip_deeper_than(self, depth: int) -> None:
        for url in self._frontier.waiting_below(depth):
            self._count(url, _TOO_DEEP)

    def _verdict(self, visit: Visit, reply: WebPage | WebError) -> WebPage | _NoPage:
        if isinstance(reply, WebError):
            return _failure(reply)
        if (address := self.scope.address(reply.url)) is None:
            return _ELSEWHERE
        if reply.status_code >= 300:
            return _failure(reply)
        if not self._client.robots.allows(address):
            return _DISALLOWED
        self._links_were_hidden |= reply.truncated
        if reply.problem:
            self.meet(reply.links, visit.depth + 1)
            return _BY_PROBLEM[reply.problem]
        if not reply.markdown.strip() and not reply.links:
            return _EMPTY
        is_read = self._frontier.state(address) is State.READ
        if twin := address if is_read else self._frontier.twin(address, _digest(reply)):
            self.meet(reply.links, visit.depth + 1)
            return _DUPLICATE._replace(successor=twin)
        return attrs.evolve(reply, url=address)

    def _original(self, visit: Visit, page: WebPage) -> str | None:
        """The other page that this one calls canonical, where that can be believed."""
        original = self.scope.address(page.canonical_url or "")
        if original is None or visit.stands_alone:
            return None
        if stem(original) in (stem(page.url), stem(visit.url)):
            return None
        if stem(original) == stem(self.scope.url):  # A template may name it on every page.
            return original if self._frontier.twin(original, _digest(page)) else None
        return original

    def _settle(self, url: str, outcome: _NoPage) -> None:
        self._frontier.settle(url, outcome.state, original=outcome.successor)
        self._links_were_hidden |= outcome.is_failure and outcome.state is State.UNREAD
        self._count(url, outcome)

    def _count(self, url: str, outcome: _NoPage) -> None:
        (self._report.failed if outcome.is_failure else self._report.skipped)[outcome.reason] += 1
        examples = self._report.examples.setdefault(outcome.reason, [])
        if len(examples) < MAX_EXAMPLES:
            examples.append(url)


def _failure(reply: WebPage | Download | WebError) -> _NoPage:
    """What a reply that is no success amounts to."""
    if isinstance(reply, WebError):
        return _BY_ERROR.get(reply.code) or _NoPage(reply.code, is_failure=True)
    state = State.GONE if reply.status_code in GONE_STATUSES else State.UNREAD
    return _NoPage(f"HTTP {reply.status_code}", is_failure=True, state=state)


def _digest(page: WebPage) -> str:
    return hashlib.sha256(page.markdown.encode(errors="replace")).hexdigest()[:32]


def _is_outage(reply: WebPage | WebError) -> bool:
    if isinstance(reply, WebError):
        return reply.code in _OUTAGE_CODES
    return reply.status_code in _OUTAGE_STATUSES
