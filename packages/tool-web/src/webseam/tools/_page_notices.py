"""The notes that a model needs before it trusts a page: on its origin, its age and its gaps."""

import math

from webseam.extract import Document
from webseam.read import WebPage
from webseam.read._page import TRUNCATION_NOTICE
from webseam.text.invisible import one_line
from webseam.web._policy.urls import is_same_site

from ._escaping import address

_ADDRESS_CHARS = 300
# A younger copy passes for the page itself, unless it is older than its server allows.
_OLD_SECONDS = 60
_STALE_SECONDS = 5
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_PROBLEMS = {
    "script-shell": (
        "This page is an empty shell that JavaScript fills in, and its content is missing here. "
        "Look for the content at another URL, such as an API, a feed or a raw file."
    ),
    "bot-challenge": (
        "The site answered with a bot challenge instead of the page. Fetching it again will not "
        "help; use another source."
    ),
    "scanned-pdf": (
        "This PDF holds no text, probably because its pages are scanned images. To see one, pass "
        "image=true with #page=N."
    ),
}


def page_notice(page: WebPage) -> str:
    """All the notes on a page, but that on its age."""
    notes = []
    if is_from_elsewhere(page):
        asked = address((page.requested_url or "").strip()[:_ADDRESS_CHARS])
        notes.append(f"This page is from another site, to which <{asked}> redirects.")
    wait = f"{math.ceil(page.retry_after)} seconds" if page.retry_after else None
    if page.status_code == 429:
        notes.append(f"The site is rate limiting requests. Wait {wait or 'a while'} and try again.")
    elif wait and page.status_code >= 400:
        notes.append(f"The site asks to wait {wait} before trying again.")
    return sentences(*notes, content_notice(page))


def is_from_elsewhere(page: WebPage) -> bool:
    asked = page.requested_url or page.url
    try:
        return not is_same_site(asked, page.url)
    except ValueError:  # A plugin may take, or report, an address that no browser would.
        return asked != page.url


def age_to_tell(seconds: float, is_stale: bool = False) -> int | None:
    """A copy's age in whole seconds, or `None` if it is too young to matter."""
    return int(seconds) if seconds > (_STALE_SECONDS if is_stale else _OLD_SECONDS) else None


def age_notice(seconds: int | None, was_fresh: bool) -> str | None:
    if seconds is None:
        return None
    advice = None if was_fresh else "If you need the latest, pass fresh=true."
    return sentences(f"This is a cached copy, {duration(seconds)} old.", advice)


def duration(seconds: int) -> str:
    unit = next(name for name, length in _UNITS.items() if seconds >= length)
    count = round(seconds / _UNITS[unit])
    return f"{count} {unit}{'' if count == 1 else 's'}"


def sentences(*each: str | None) -> str:
    return " ".join(filter(None, each))


def content_notice(document: Document | WebPage) -> str | None:
    """The notes on why a document has nothing to read, or what was left unread."""
    notes = []
    if document.problem:
        notes.append(_PROBLEMS[document.problem])
    elif not document.images and (not document.markdown or document.markdown.isspace()):
        notes.append("The page has no readable text.")
    if document.notice:
        notes.append(one_line(document.notice))
    elif document.truncated:
        notes.append(TRUNCATION_NOTICE)
    return sentences(*notes) or None
