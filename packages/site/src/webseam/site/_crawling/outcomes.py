"""Why an address gave no page, and what that says of a page that is stored for it."""

from typing import NamedTuple

from webseam.read._visiting import GONE_STATUSES
from webseam.web import Download, WebError

from .frontier import State
from .reply import Reply
from .report import CrawlReport


class NoPage(NamedTuple):
    reason: str
    is_failure: bool = False
    state: State = State.UNREAD
    successor: str | None = None

    def count_in(self, report: CrawlReport, url: str) -> None:
        report.count(url, self.reason, is_failure=self.is_failure)


DISALLOWED = NoPage("disallowed by robots.txt", state=State.GONE)
DUPLICATE = NoPage("the same as another page", state=State.MOVED)
UNLINKED = NoPage("nothing links to it any more", state=State.UNLINKED)
NOINDEX = NoPage("marked noindex ([site] heed_robots_tags)", state=State.WITHDRAWN)
LEADS_TO_NOINDEX = NoPage("redirected to a page marked noindex", is_failure=True)
DEAD_END = NoPage("of a kind that was marked noindex each time")
NOFOLLOW = NoPage("marked nofollow ([site] heed_robots_tags)")
EXCLUDED = NoPage("matched by --exclude", state=State.EXCLUDED)
UNWANTED = NoPage("not matched by --include", state=State.UNWANTED)
OUTSIDE = NoPage("outside the folder")
EMPTY = NoPage("empty", is_failure=True)
NO_LISTING = NoPage("a sitemap that could not be read", is_failure=True)
ELSEWHERE = NoPage("blocked, or redirected out of the site")
NO_DOCUMENT = NoPage("not a page or document")
NO_TEXT = NoPage("it has no text")
TOO_DEEP = NoPage("deeper than [site] max_depth")
TOO_LARGE = NoPage("too large", is_failure=True)

BY_PROBLEM = {
    "bot-challenge": NoPage("a bot challenge", is_failure=True),
    "scanned-pdf": NoPage("a scan with no text", is_failure=True),
    "script-shell": NoPage("empty until a browser runs its scripts", is_failure=True),
}
_BY_ERROR = {
    "WEB_BLOCKED_URL": ELSEWHERE,
    "WEB_REDIRECT_BLOCKED": ELSEWHERE,
    "WEB_UNSUPPORTED_CONTENT_TYPE": NO_DOCUMENT,
    "WEB_FETCH_TIMEOUT": NoPage("timed out", is_failure=True),
    "WEB_FETCH_TOO_LARGE": TOO_LARGE,
    "WEB_PROVIDER_ERROR": NoPage("the connection failed", is_failure=True),
    "WEB_UNREADABLE": NoPage("could not be converted", is_failure=True),
}
_NEEDS_EXTRA = NoPage("needs the `documents` extra", is_failure=True)


def failure(reply: Reply | Download | WebError) -> NoPage:
    """What a reply that is no success amounts to."""
    if isinstance(reply, WebError):
        if "the `documents` extra" in reply.message:
            return _NEEDS_EXTRA
        return _BY_ERROR.get(reply.code) or NoPage(reply.code, is_failure=True)
    state = State.GONE if reply.status_code in GONE_STATUSES else State.UNREAD
    return NoPage(f"HTTP {reply.status_code}", is_failure=True, state=state)
