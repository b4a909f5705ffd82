"""What a reply's headers allow a cache to do with it, by RFC 9111.

Where two readings are possible, or a directive is repeated, the stricter one holds.
"""

import re
from collections.abc import Mapping
from typing import Self

import attrs

from webseam.web._providers.dates import http_time

_DIRECTIVE = re.compile(r'([\w-]+)\s*(?:=\s*(?:"([^"]*)"|([^\s,;]*)))?')
_MAX_SECONDS = 2**31


@attrs.frozen(kw_only=True)
class Freshness:
    """A reply's terms as they stood when it was asked for.

    `age` is the time that it had spent in other caches. `seconds_left` is how much longer it may
    answer a new read, or `None` if the server did not say.
    """

    age: float = 0
    seconds_left: float | None = None
    may_be_shared: bool = True

    @classmethod
    def of(cls, headers: Mapping[str, str], now: float) -> Self:
        """Read the terms from `headers`, whose names are in lower case."""
        found = _DIRECTIVE.findall(headers.get("cache-control", "").lower())
        directives = [(name, quoted or bare) for name, quoted, bare in found]
        names = {name for name, _ in directives}
        sent_at = http_time(headers.get("date", "")) or now
        age = _seconds(headers.get("age", "").partition(",")[0])
        lifetime = _lifetime(directives, headers, sent_at)
        return cls(
            age=age,
            seconds_left=None if lifetime is None else lifetime - max(age, now - sent_at),
            may_be_shared=not names & {"no-store", "private"},
        )


def _lifetime(
    directives: list[tuple[str, str]], headers: Mapping[str, str], sent_at: float
) -> float | None:
    if any(name in ("no-store", "no-cache") for name, _ in directives):
        return 0
    if "*" in headers.get("vary", ""):
        return 0
    if limits := [_seconds(value) for name, value in directives if name in ("max-age", "s-maxage")]:
        return min(limits)
    if "no-cache" in headers.get("pragma", "").lower():
        return 0
    if "expires" in headers:  # A date that cannot be read, such as 0, lies in the past.
        return (http_time(headers["expires"]) or sent_at) - sent_at
    return None


def _seconds(written: str) -> float:
    return min(float(written), _MAX_SECONDS) if written.strip().isdecimal() else 0
