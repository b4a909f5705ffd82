"""What each reply of a crawl amounts to: a page, a duplicate, something skipped, or a failure.

A page has left its address only on the site's own word: a 404 or 410, a redirect, a canonical link,
`noindex`, robots.txt, or no link to it on a site that was seen whole. Any other failure leaves it
`UNREAD`, and may have hidden links.
"""

from collections import Counter

from webseam.web import WebError
from webseam.web.robots import RobotsTxt

from .._addresses import identity, may_be_document, stem
from .._scope import Scope
from . import outcomes
from .crew import Progress
from .frontier import Frontier, State, Visit
from .links import Links, twins_of
from .outcomes import NoPage
from .past import Past
from .reply import Reply
from .report import CrawlReport

# A wiki has several tools for each page, such as `?title=…&action=history`. Once this many
# addresses of one kind were all marked noindex and led nowhere, no more of them are requested.
MAX_DEAD_ENDS = 20

_OUTAGE_CODES = ("WEB_PROVIDER_ERROR", "WEB_FETCH_TIMEOUT")
_OUTAGE_STATUSES = (429, 502, 503, 504)


class Judge:
    """Settles each address in the frontier, and counts it in the report."""

    def __init__(
        self,
        scope: Scope,
        robots: RobotsTxt,
        frontier: Frontier,
        past: Past,
        progress: Progress,
        report: CrawlReport,
    ) -> None:
        self.links = Links(scope, frontier)
        self._progress = progress
        self._scope = scope
        self._robots = robots
        self._frontier = frontier
        self._past = past
        self._report = report
        self._dead_ends: Counter[str] = Counter()
        self._live_kinds = {_kind(url) for url in past.urls}

    def meet_stored(self, depth: int) -> None:
        """Take up the addresses of an earlier crawl, once no link is left to follow."""
        inside = [url for url in self._past.urls if self._scope.address(url) == url]
        # One that had a page, and now leads out of the site or is no page, had links too.
        is_any_unread = any(self._frontier.state(url) is State.UNREAD for url in inside)
        is_any_too_deep = self._frontier.count(State.WAITING) > 0
        self._progress.has_seen_all_links = not (
            is_any_unread or is_any_too_deep or self._progress.links_were_hidden
        )
        self._frontier.add(sorted(inside), depth)
        self._progress.has_met_stored = True

    def skips(self, visit: Visit) -> bool:
        """Settle an address that is not to be requested."""
        outcome = self._bar(visit.url)
        if not outcome and not may_be_document(visit.url) and not self._scope.names(visit.url):
            outcome = outcomes.NO_DOCUMENT
        if not outcome and self._is_dead_end(visit.url):
            outcome = outcomes.DEAD_END
        if outcome:
            self._settle(visit.url, outcome)
        return bool(outcome)

    def accept(self, visit: Visit, answer: Reply | WebError) -> Reply | None:
        """The reply under its one address, if its page is to be looked at. Others are settled."""
        self._progress.outages = self._progress.outages + 1 if _is_outage(answer) else 0
        reply = self._arrived(visit, answer)
        if isinstance(reply, NoPage):
            self._progress.links_were_hidden |= reply.is_failure and visit.depth == 0
            self._settle(visit.url, reply)
            return None
        self._past.remember(visit.url, reply)
        self._learn_kind(visit, reply)
        outcome = self._objection(visit, reply)
        if outcome is not outcomes.UNLINKED:
            self.links.follow(reply, visit.depth + 1)
        if not outcome and (original := self._original(visit, reply)):
            self._frontier.add([original], visit.depth)
            self._frontier.settle(visit.url, State.COPY, original=original)
            return None
        # What a stored page says as it leaves may show that the site is in trouble.
        is_leaving = outcome in (outcomes.UNLINKED, outcomes.NOINDEX) and self._is_stored(visit)
        is_shown = not outcome or is_leaving
        if is_shown and self._past.lacks_text(reply):
            self._past.memory.forget_reply(visit.url)
            return None  # It goes on waiting, and is asked for in full.
        if outcome:
            self._settle(visit.url, outcome)
        else:
            self._report.read += 1
            self._progress.read += 1
            if identity(reply.url) != identity(visit.url):
                self._frontier.settle(visit.url, State.MOVED, original=reply.url)
        return reply if is_shown else None

    def mark_read(self, reply: Reply, visit: Visit) -> None:
        if self._frontier.state(visit.url) not in (State.UNLINKED, State.WITHDRAWN):
            self._frontier.mark_read(reply.url, visit.depth, reply.digest)

    def settle_copies(self) -> None:
        """A copy whose original was read is a duplicate. The others wait again, and stand alone."""
        for url, original in self._frontier.copies():
            twins = twins_of(url)
            states = {self._frontier.state(each): each for each in (original, *twins)}
            if State.READ in states:
                self._settle(url, outcomes.DUPLICATE._replace(successor=states[State.READ]))
            elif twins and State.WITHDRAWN in states:
                self._settle(url, outcomes.NOINDEX)
            elif twins and State.EXCLUDED in states:
                self._settle(url, outcomes.EXCLUDED)
            else:
                self._frontier.settle(url, State.WAITING)

    def skip_deeper_than(self, depth: int) -> None:
        for url in self._frontier.waiting_below(depth):
            outcomes.TOO_DEEP.count_in(self._report, url)

    def _bar(self, address: str) -> NoPage | None:
        if self._scope.excludes(address):
            return outcomes.EXCLUDED
        return None if self._robots.allows(address) else outcomes.DISALLOWED

    def _arrived(self, visit: Visit, reply: Reply | WebError) -> Reply | NoPage:
        """The reply under its one address, if that is in the site and it has something to read."""
        if isinstance(reply, WebError):
            return outcomes.failure(reply)
        if (address := self._scope.address(reply.url)) is None:
            return outcomes.ELSEWHERE
        if reply.status_code >= 300:
            return outcomes.failure(reply)
        if address != visit.url and (barred := self._bar(address)):
            return barred
        self._progress.links_were_hidden |= reply.truncated
        if reply.problem:
            self.links.follow(reply, visit.depth + 1)
            return outcomes.BY_PROBLEM[reply.problem]
        if reply.is_empty and reply.page and reply.page.images:
            return outcomes.NO_DOCUMENT
        return outcomes.EMPTY if reply.is_empty else reply.at(address)

    def _objection(self, visit: Visit, reply: Reply) -> NoPage | None:
        """Why a page that could be read is not one to keep."""
        if not self._scope.wants(reply.url):
            return outcomes.EXCLUDED if self._scope.excludes(reply.url) else outcomes.UNWANTED
        if reply.is_noindex:
            # Logins and notices are marked so too, and they hide the links of what they replace.
            self._progress.links_were_hidden |= reply.url in self._past.urls
            is_diverted = self._is_stored(visit) and reply.url != visit.url
            return outcomes.LEADS_TO_NOINDEX if is_diverted else outcomes.NOINDEX
        is_read = self._frontier.state(reply.url) is State.READ
        if twin := reply.url if is_read else self._frontier.twin(reply.url, reply.digest):
            return outcomes.DUPLICATE._replace(successor=twin)
        return (
            outcomes.UNLINKED
            if self._progress.has_seen_all_links and reply.url == visit.url
            else None
        )

    def _original(self, visit: Visit, reply: Reply) -> str | None:
        """The other page of which this one is a copy, where that can be believed."""
        if visit.stands_alone:
            return None
        if twin := self._past.stored_twin(reply):
            return twin
        original = self._scope.address(reply.canonical_url or "")
        if original is None or stem(original) in (stem(reply.url), stem(visit.url)):
            return None
        if stem(original) == stem(self._scope.url):  # A template may name it on every page.
            return original if self._frontier.twin(original, reply.digest) else None
        return original

    def _is_stored(self, visit: Visit) -> bool:
        return visit.url in self._past.urls

    def _learn_kind(self, visit: Visit, reply: Reply) -> None:
        if reply.is_noindex and not reply.links:
            self._dead_ends[_kind(visit.url)] += 1
        else:
            self._live_kinds.add(_kind(visit.url))

    def _is_dead_end(self, url: str) -> bool:
        kind = _kind(url)
        return (
            bool(kind) and self._dead_ends[kind] >= MAX_DEAD_ENDS and kind not in self._live_kinds
        )

    def _settle(self, url: str, outcome: NoPage) -> None:
        self._frontier.settle(url, outcome.state, original=outcome.successor)
        self._progress.links_were_hidden |= outcome.is_failure and outcome.state is State.UNREAD
        outcome.count_in(self._report, url)


def _kind(url: str) -> str:
    """The path of an address with the names of its parameters, if it has several."""
    path, _, query = url.partition("?")
    names = sorted(pair.partition("=")[0] for pair in query.split("&"))
    return f"{path}?{'&'.join(names)}" if len(names) > 1 else ""


def _is_outage(reply: Reply | WebError) -> bool:
    if isinstance(reply, WebError):
        return reply.code in _OUTAGE_CODES
    return reply.status_code in _OUTAGE_STATUSES
