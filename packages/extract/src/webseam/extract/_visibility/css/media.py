"""Tell whether the rules under a condition apply on a person's screen."""

import re
from enum import IntEnum
from functools import lru_cache

NARROWEST_SCREEN = 280
WIDEST_SCREEN = 3_840
PIXELS_PER_EM = 16

_QUERY = re.compile(r"(?:only\s+)?(?P<negation>not\b)?(?P<tests>.*)", re.S)
_SIZE_TEST = re.compile(
    r"\((?:(?P<bound>min|max)-(?:device-)?(?:width|height):|(?:width|height)(?P<sign>[<>])=?)"
    r"(?P<amount>\d+(?:\.\d+)?)(?P<unit>px|r?em|)\)"
)
_UNIVERSAL_SUPPORT = re.compile(r"\((?:display:(?:block|none|flex|grid)|color:#?\w+)\)")


class Applies(IntEnum):
    """When a rule applies. Ordered, so that `min` is "and" and `max` is "or"."""

    NEVER = 0
    SOMETIMES = 1
    ALWAYS = 2


@lru_cache(maxsize=256)
def media_applies(queries: str) -> Applies:
    """When a list of media queries applies, as in `@media` or a `media` attribute."""
    return max(_query_applies(query.strip()) for query in queries.lower().split(","))


def support_applies(condition: str) -> Applies:
    """When an `@supports` applies. It is mostly a way to tell one browser from another."""
    is_universal = _UNIVERSAL_SUPPORT.fullmatch("".join(condition.lower().split()))
    return Applies.ALWAYS if is_universal else Applies.SOMETIMES


def _query_applies(query: str) -> Applies:
    parts = _QUERY.match(query)
    assert parts is not None  # Every part of the pattern is optional.
    tests = re.split(r"\band\b", parts["tests"])
    applies = min(_test_applies("".join(test.split())) for test in tests)
    return Applies(Applies.ALWAYS - applies) if parts["negation"] else applies


def _test_applies(test: str) -> Applies:
    if test in ("", "all", "screen"):
        return Applies.ALWAYS
    if test in ("print", "speech"):
        return Applies.NEVER
    size = _SIZE_TEST.fullmatch(test)
    if size is None:
        return Applies.SOMETIMES
    limit = float(size["amount"]) * (PIXELS_PER_EM if "em" in size["unit"] else 1)
    if NARROWEST_SCREEN < limit < WIDEST_SCREEN:
        return Applies.SOMETIMES
    is_minimum = size["bound"] == "min" or size["sign"] == ">"
    return Applies.ALWAYS if is_minimum == (limit <= NARROWEST_SCREEN) else Applies.NEVER
