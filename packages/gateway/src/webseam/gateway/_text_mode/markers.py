"""What each tool mode looks for in an answer: the openers of calls, and markers that stray."""

import re

from .cursor import Match, any_of, first_word, markup
from .syntaxes import FAMILIES, HEREDOCS, MARKER, Syntax

THOUGHT_END = "</think>"  # Some templates put <think> in the prompt, so that only this comes.
RESULT_START, RESULT_END = "<tool_result", "</tool_result>"

_REST_OF_TAG = r"[^<>\n]{0,300}>\n?"
_ANY_RESULT = f'{RESULT_START} (?:name|id)="{_REST_OF_TAG}'
# In native mode only a direct route frames results. Any other such tag is the client's own.
_SEARCH_RESULT = f'{RESULT_START} name="websearch"{_REST_OF_TAG}'
_REPLY_INITIALS = tuple("<{`Rt")


class Markers:
    """The syntaxes of one tool mode, and the `strays` that it may drop.

    A marker begins with one of `initials`, or at the start of a reply with one of
    `_REPLY_INITIALS`. Prose that has none of them passes without a search.
    """

    def __init__(self, *syntaxes: Syntax, strays: tuple[str, ...], initials: str) -> None:
        self.syntaxes = syntaxes
        self.initial = re.compile(f"[{re.escape(initials)}]")
        self._at_start = any_of(*(each.opener for each in syntaxes if each.opens_reply))
        openers = (each.opener for each in syntaxes if not each.opens_reply)
        self._anywhere = any_of(*openers, *strays)

    def find(self, text: str, at: int, *, opens_reply: bool, partial: bool) -> "Match | None":
        """Return the next marker. With `partial`, that may be one which the text cuts short."""
        start = first_word(text, at)
        may_open = opens_reply and text.startswith(_REPLY_INITIALS, start)
        if may_open and (opener := markup(self._at_start).match(text, start, partial=partial)):
            return opener
        initial = self.initial.search(text, at)
        return initial and markup(self._anywhere).search(text, initial.start(), partial=partial)


def is_stray(marker: Match) -> bool:
    return marker[0] in (THOUGHT_END, RESULT_END, MARKER) or marker[0].startswith(RESULT_START)


NATIVE = Markers(*FAMILIES, strays=(THOUGHT_END, _SEARCH_RESULT, RESULT_END), initials="<[")
TAUGHT = Markers(
    *HEREDOCS, *FAMILIES, strays=(THOUGHT_END, _ANY_RESULT, RESULT_END, MARKER), initials="<[-*•R"
)
