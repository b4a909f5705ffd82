"""Patterns for markup, and a place in a text that only moves forward.

The patterns are those of the `regex` package, which unlike `re` can say that a text which ends too
soon might yet match. That is how a marker is found however a stream cuts it.
"""

import regex

from .._json import Malformed

Pattern = regex.Pattern[str]
Match = regex.Match[str]

_SPACE = regex.compile(r"\s*+")


def markup(source: str | Pattern) -> Pattern:
    """Compile a pattern in which a space stands for a little white space, or none."""
    if not isinstance(source, str):
        return source
    return regex.compile(source.replace(" ", r"\s{0,64}"))


def any_of(*patterns: Pattern | None) -> Pattern:
    return regex.compile("|".join(f"(?:{pattern.pattern})" for pattern in patterns if pattern))


def cut_off() -> Malformed:
    return Malformed("it is not complete")


class Cursor:
    """Nothing that it has passed is read again, even after a failure, so reading is linear."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def sees(self, pattern: Pattern | None) -> Match | None:
        """Match `pattern` after any white space."""
        space = _SPACE.match(self.text, self.at)
        return pattern.match(self.text, space.end()) if pattern and space else None

    def take(self, pattern: Pattern | None) -> Match | None:
        """Move past `pattern` if it comes next."""
        if found := self.sees(pattern):
            self.at = found.end()
        return found

    def skip_to(self, pattern: Pattern) -> None:
        """Stop before the next match of `pattern`, or at the end."""
        found = pattern.search(self.text, self.at)
        self.at = found.start() if found else len(self.text)
