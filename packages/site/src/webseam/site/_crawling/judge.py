"""What each reply of a crawl amounts to: a page, a duplicate, something skipped, or a failure.

An address is `GONE` only on the site's own word: a 404 or 410, a redirect, a canonical link,
robots.txt, or no link to it on a site that was seen whole. Whatever a site in trouble might say
leaves it `UNREAD`, so an index keeps its page.
"""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import attrs

from webseam.read import WebPage
from webseam.web import WebError

from .._scope import Scope, identity, may_be_document, stem
from .frontier import Frontier, State, Visit
from .polite import NO_ANSWER, REFUSALS, PoliteClient
from .report import CrawlReport

MAX_EXAMPLES = 3
# Where a start leads out of its folder, it takes this share of the former pages to show that the
# site has moved there, and is not just behind a login.
MIN_SHARE_AFTER_MOVE = 0.5


class _NoPage(NamedTuple):
    """Why an address gave no page."""

    reason: str
    is_failure: bool = False
    state: State = State.UNREAD


_DISALLOWED = _NoPage("disallowed by robots.txt", state=State.GONE)
_DUPLICATE = _NoPage("the same as another page", state=State.GONE)
_UNLINKED = _NoPage("nothing links to it any more", state=State.GONE)
_ELSEWHERE = _NoPage("blocked, or redirected out of the site")
_NO_DOCUMENT = _NoPage("not a page or document")
_TOO_DEEP = _NoPage("deeper than [site] max_depth")
_BY_ERROR = {
    **dict.fromkeys(REFUSALS, _ELSEWHERE),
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
_PROBLEMS_THAT_HIDE_LINKS = ("bot-challenge", "script-shell")
_OUTAGE_STATUSES = (429, 502, 503, 504)
_GONE_STATUSES = (404, 410)


class Judge:
    def __init__(
        self, scope: Scope, client: PoliteClient, frontier: Frontier, report: CrawlReport
    ) -> None:
        self.scope = scope
        self.outages = 0
        """How many of the latest replies in a row were those of a site that is down."""
        self._client = client
        self._frontier = frontier
        self._report = report
        self._diverted_to: str | None = None
        self._has_moved = False
        self._links_were_hidden = False
        self._has_seen_all_links = False

    def land(self, start: str, page: WebPage) -> str:
        """Follow the start to where it led, and give its address there."""
        self._has_moved = self.scope.address(page.url) is None
        self.scope = self.scope.after_redirect(page.url)
        landing = self.scope.address(page.url) or start
        if stem(landing) != stem(start):
            self._diverted_to = landing
        return landing

    def meet(self, links: Iterable[str], depth: int) -> None:
        self._frontier.add(filter(None, map(self.scope.address, links)), depth)

    def meet_again(self, known: Iterable[str], depth: int) -> None:
        """Take up the addresses of an earlier crawl, once no link is left to follow."""
        self._has_seen_all_links = self._is_seen_whole()
        outside = []
        for url in known:
            if self.scope.address(url) == url:
                self._frontier.add([url], depth)
            else:
                outside.append(url)
        is_as_large = self._frontier.count(State.READ) >= MIN_SHARE_AFTER_MOVE * len(outside)
        if not self._has_moved or (self._has_seen_all_links and is_as_large):
            self._frontier.add(outside, depth)
            for url in outside:
                self._frontier.settle(url, State.GONE)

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
        if original := self._original(visit, page):
            self._frontier.add([original], visit.depth)
            self._frontier.settle(visit.url, State.COPY, original=original)
            return None
        if identity(page.url) != identity(visit.url):
            self._frontier.settle(visit.url, self._left_behind_by(page))
        self._report.read += 1
        return page

    def mark_read(self, page: WebPage, depth: int) -> None:
        self._frontier.mark_read(page.url, depth, _digest(page))

    def settle_copies(self) -> None:
        for url in self._frontier.settle_copies():
            self._count(url, _DUPLICATE)

    def skip_deeper_than(self, depth: int) -> None:
        for url in self._frontier.waiting_below(depth):
            self._count(url, _TOO_DEEP)

    def _is_seen_whole(self) -> bool:
        """Whether every link was followed. A site that has only one text is showing a notice."""
        is_too_deep = self._frontier.count(State.WAITING) > 0
        if self._client.met_trouble or self._links_were_hidden or is_too_deep:
            return False
        return self._frontier.has_several_texts()

    def _verdict(self, visit: Visit, reply: WebPage | WebError) -> WebPage | _NoPage:
        """The links of a page that may be read are met here, even if it is then dropped."""
        if isinstance(reply, WebError):
            return _BY_ERROR.get(reply.code) or _NoPage(reply.code, is_failure=True)
        if (address := self.scope.address(reply.url)) is None:
            return _ELSEWHERE
        if reply.status_code >= 300:
            state = State.GONE if reply.status_code in _GONE_STATUSES else State.UNREAD
            return _NoPage(f"HTTP {reply.status_code}", is_failure=True, state=state)
        if not self._client.robots.allows(address):
            return _DISALLOWED
        if self._has_seen_all_links and address == visit.url and not reply.problem:
            return _UNLINKED
        self.meet(reply.links, visit.depth + 1)
        if reply.problem:
            self._links_were_hidden |= reply.problem in _PROBLEMS_THAT_HIDE_LINKS
            return _BY_PROBLEM[reply.problem]
        page = attrs.evolve(reply, url=address)
        if self._frontier.state(address) is State.READ:
            return _DUPLICATE._replace(state=self._left_behind_by(page))
        return _DUPLICATE if self._frontier.has_read(address, _digest(page)) else page

    def _left_behind_by(self, page: WebPage) -> State:
        """A site that redirects its start and its other pages to one place is only closed."""
        return State.UNREAD if page.url == self._diverted_to else State.GONE

    def _original(self, visit: Visit, page: WebPage) -> str | None:
        """The other page that this one calls canonical, where that can be believed."""
        original = self.scope.address(page.canonical_url or "")
        if original is None or visit.stands_alone:
            return None
        if stem(original) in (stem(page.url), stem(visit.url)):
            return None
        if stem(original) == stem(self.scope.url):  # A template may name it on every page.
            return original if self._frontier.has_read(original, _digest(page)) else None
        return original

    def _settle(self, url: str, outcome: _NoPage) -> None:
        self._frontier.settle(url, outcome.state)
        self._count(url, outcome)

    def _count(self, url: str, outcome: _NoPage) -> None:
        (self._report.failed if outcome.is_failure else self._report.skipped)[outcome.reason] += 1
        examples = self._report.examples.setdefault(outcome.reason, [])
        if len(examples) < MAX_EXAMPLES:
            examples.append(url)


def _digest(page: WebPage) -> str:
    return hashlib.sha256(page.markdown.encode(errors="replace")).hexdigest()[:32]


def _is_outage(reply: WebPage | WebError) -> bool:
    if isinstance(reply, WebError):
        return reply.code in NO_ANSWER
    return reply.status_code in _OUTAGE_STATUSES
