"""Which URLs may be fetched, and which redirects followed.

URLs are read as browsers read them, so every spelling of a host (`0x7f.1`, `127.1`, full-width
digits) has become the one that will be connected to before any rule looks at it.
"""

import re
from typing import Literal

from ada_url import URL

from webseam.web import WebError

RedirectRule = Literal["same-site", "same-origin", "any"]


def checked_url(written: str, max_length: int) -> URL:
    if len(written) > max_length:
        raise WebError(
            f"The URL has {len(written):,} characters, and the limit is {max_length:,} "
            "([local] max_url_length). Use a shorter one.",
            "WEB_INVALID_URL",
        )
    try:
        url = URL(written.strip())
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise WebError(
            f"{_shown(written)} is not an HTTP(S) URL. Give one that starts with https://.",
            "WEB_INVALID_URL",
        )
    if url.username or url.password:
        raise WebError(
            f"The URL for {url.host} holds a user name or password. Remove the credentials.",
            "WEB_BLOCKED_URL",
        )
    return url


def redirect_target(origin: URL, location: str, max_length: int) -> URL:
    try:
        target = URL(location, base=origin.href)
    except ValueError:
        target = None
    if target is None or target.protocol not in ("http:", "https:"):
        raise WebError(
            f"{origin.href} redirects to {_shown(location)}, which is not an HTTP(S) URL. "
            "Use another source.",
            "WEB_REDIRECT_BLOCKED",
        )
    return checked_url(target.href, max_length)


def may_follow(rule: RedirectRule, origin: URL, target: URL) -> bool:
    if rule == "any" or origin.origin == target.origin:
        return True
    same_host = origin.hostname.removeprefix("www.") == target.hostname.removeprefix("www.")
    upgraded = (origin.protocol, target.protocol) == ("http:", "https:")
    same_service = (origin.protocol, origin.port) == (target.protocol, target.port)
    return rule == "same-site" and same_host and (upgraded or same_service)


def _shown(written: str) -> str:
    """What is no URL, quoted without anything that could be a password."""
    return repr(re.sub(r"^(\w*:?//)?[^/]*@", r"\1", written.strip())[:300])
