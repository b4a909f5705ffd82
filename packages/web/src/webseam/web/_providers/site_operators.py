"""Taking `site:example.org` and `-site:example.org` out of a query."""

import re
from collections.abc import Callable

import attrs

_OPERATOR = re.compile(
    r"""
      "[^"]*+"                                 # A quoted phrase stays as it is.
    | (?P<joiner>\b(?:OR|AND)\s+|\|\s*)?
      (?:(?P<minus>\bNOT\s+|(?<![^\s(])-) | (?<![A-Za-z0-9_./:@=#$`-]))
      (?i:site)[:：]
      (?:"(?P<quoted>[^"\s]++)"|(?P<bare>[^\s"()，。？、；]++))
    """,
    re.VERBOSE,
)
_TAKEN = "\0"
_ONLY_OPERATORS_IN_BRACKETS = re.compile(rf"\(\s*+{_TAKEN}[\s{_TAKEN}]*+\)")


@attrs.frozen
class SplitQuery:
    """A query's words, the sites to keep to, of which any will do, and those to leave out."""

    words: str
    wanted: tuple[str, ...]
    unwanted: tuple[str, ...]

    @property
    def has_sites(self) -> bool:
        return bool(self.wanted or self.unwanted)


def split_query(query: str, is_site: Callable[[str], bool] = bool) -> SplitQuery:
    """Split a query. What follows `site:` stays among the words unless `is_site` accepts it."""
    wanted: list[str] = []
    unwanted: list[str] = []

    def take(found: re.Match[str]) -> str:
        site = (found["quoted"] or found["bare"] or "").rstrip(".,;:!?")
        if not (site and is_site(site)):
            return found[0]
        (unwanted if found["minus"] else wanted).append(site)
        return _TAKEN

    rest = _OPERATOR.sub(take, query)
    if not wanted and not unwanted:
        return SplitQuery(query, (), ())
    words = _ONLY_OPERATORS_IN_BRACKETS.sub(" ", rest).replace(_TAKEN, " ").split()
    # Vendors need words, and a site's own name finds its main pages.
    return SplitQuery(" ".join(words or wanted) or query, tuple(wanted), tuple(unwanted))
