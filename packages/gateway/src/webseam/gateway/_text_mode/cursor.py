"""Patterns for markup, and a place in a text that only moves forward.

The patterns are those of the `regex` package, which unlike `re` can say that a text which ends too
soon might yet match. That is how a marker is found however a stream cuts it. They take
long to compile, so they are kept as text until a reply needs them.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from .._json import Malformed

if TYPE_CHECKING:
    import regex

Match: TypeAlias = "regex.Match[str]"

_NOT_SPACE = re.compile(r"\S")


@cache
def markup(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern in which a space stands for a little white space, or none."""
    import regex

    return regex.compile(pattern.replace(" ", r"\s{0,64}"))


def any_of(*patterns: str) -> str:
    return "|".join(f"(?:{pattern})" for pattern in patterns if pattern)


def first_word(text: str, at: int) -> int:
    """Return where the white space at `at` ends."""
    word = _NOT_SPACE.search(text, at)
    return word.start() if word else len(text)


def cut_off() -> Malformed:
    return Malformed("it is not complete")


class Cursor:
    """A place in a text. Nothing behind it is read again, so reading is linear."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def sees(self, pattern: str) -> "Match | None":
        """Match `pattern` after any white space. An empty one is absent, and never matches."""
        return markup(pattern).match(self.text, first_word(self.text, self.at)) if pattern else None

    def take(self, pattern: str) -> "Match | None":
        """Move past `pattern` if it comes next."""
        if found := self.sees(pattern):
            self.at = found.end()
        return found

    def skip_to(self, pattern: str) -> None:
        """Stop before the next match of `pattern`, or at the end."""
        found = markup(pattern).search(self.text, self.at)
        self.at = found.start() if found else len(self.text)
