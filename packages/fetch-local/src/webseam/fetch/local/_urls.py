"""Which URLs may be fetched, and which redirects followed.

URLs are read as browsers read them, so every spelling of a host (`0x7f.1`, `127.1`, full-width
digits) has become the one that will be connected to before any rule looks at it.
"""

import re
from typing import Literal

from ada_url import URL

from webseam.web import WebError
from webseam.web._policy.urls import is_same_site, web_url
from webseam.web.http import page_url

RedirectRule = Literal["same-site", "same-origin", "any"]


def checked_url(written: str, max_length: int) -> URL:
    if len(written) > max_length:
        raise WebError(
            f"The URL has {len(written):,} characters, and the limit is {max_length:,} "
            "([local] max_url_length). Use a shorter one.",
            "WEB_INVALID_URL",
        )
    return URL(page_url(written))


def redirect_target(origin: str, location: str) -> str:
    if (target := web_url(location, base=origin)) is None:
        shown = re.sub("//[^/]*@", "//", location[:300])  # Less any password.
        raise WebError(
            f"{origin} redirects to {shown!r}, which is not an HTTP(S) URL. Use another source.",
            "WEB_REDIRECT_BLOCKED",
        )
    if "#" not in location:  # RFC 9110, 10.2.2: the fragment that was asked for then still holds.
        target.hash = URL(origin).hash
    return target.href


def may_follow(rule: RedirectRule, origin: str, target: str) -> bool:
    if rule == "same-origin":
        return URL(origin).origin == URL(target).origin
    return rule == "any" or is_same_site(origin, target)
