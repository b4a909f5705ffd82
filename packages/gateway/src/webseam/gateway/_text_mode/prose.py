"""The text around a model's calls, and enough about its end to tell a call from a quotation."""

import enum
import re

_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(?P<mark>`{3,}|~{3,})(?P<info>.*)")
_BACKTICKS = re.compile(r"`+")
_LIST_MARKER = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s*")
_CODE_INDENT = ("    ", "\t")
_SENTENCE_ENDS = tuple(".!?…。！？")
_COLONS = tuple(":：")
# Markup that touches one of these is being shown, as in “…”, (…) or <code>…</code>.
_OPENING_MARKS = tuple("“‘«「『([{<>}=|/\\")
_TWO_WAY_MARKS = "\"'*_~"  # These open something after a space, and close it after a word.
_KEPT_OF_LINE = 32  # Characters at each end, which is all that the questions need.


class Context(enum.Enum):
    """The kind of place in which the next character would stand."""

    OWN_LINE = enum.auto()
    INDENTED = enum.auto()
    AFTER_SENTENCE = enum.auto()
    """This includes touching the last word, which is how many families start a call."""
    AFTER_COLON = enum.auto()
    IN_SENTENCE = enum.auto()
    IN_CODE = enum.auto()
    """This is inline code, a code fence or a block quotation."""


class Prose:
    """The text so far. It is read only when asked for a context, which most replies never are."""

    def __init__(self) -> None:
        self._unread: list[str] = []
        self._fence = ""  # The mark of the open code fence.
        self._ticks = ""  # The backticks of the open inline code.
        self._line_start = self._line_end = ""
        self._has_think_tag = False

    def add(self, text: str) -> None:
        self._unread.append(text)

    def add_quoted_block(self) -> None:
        """Stand in for a quoted block, whose own lines and backticks say nothing of the prose."""
        self.add("{}")

    def has_think_tag(self) -> bool:
        self._catch_up()
        return self._has_think_tag

    def context(self) -> Context:
        self._catch_up()
        if self._fence:
            return Context.OWN_LINE if self._line_closes_fence() else Context.IN_CODE
        if self._ticks or self._line_start.lstrip().startswith(">"):
            return Context.IN_CODE
        if not self._line_start.strip():
            return (
                Context.INDENTED if self._line_start.startswith(_CODE_INDENT) else Context.OWN_LINE
            )
        return self._context_in_line()

    def _context_in_line(self) -> Context:
        words = self._line_end.rstrip()
        touches_last_word = words == self._line_end
        if _LIST_MARKER.fullmatch(self._line_start) or _ends_in_opening_mark(words):
            return Context.IN_SENTENCE
        if touches_last_word or words.endswith(_SENTENCE_ENDS):
            return Context.AFTER_SENTENCE
        return Context.AFTER_COLON if words.endswith(_COLONS) else Context.IN_SENTENCE

    def _catch_up(self) -> None:
        text = "".join(self._unread)
        self._unread.clear()
        self._has_think_tag |= "<think>" in text
        *whole_lines, rest = text.split("\n")
        for line in whole_lines:
            self._extend_line(line)
            self._end_line()
        self._extend_line(rest)

    def _extend_line(self, text: str) -> None:
        self._line_start += text[: _KEPT_OF_LINE - len(self._line_start)]
        self._line_end = (self._line_end + text)[-_KEPT_OF_LINE:]
        for ticks in _BACKTICKS.findall(text):
            if not self._ticks:
                self._ticks = ticks
            elif ticks == self._ticks:
                self._ticks = ""

    def _end_line(self) -> None:
        if self._fence:
            self._fence = "" if self._line_closes_fence() else self._fence
        elif fence := _FENCE.match(self._line_start):
            is_inline_code = fence["mark"].startswith("`") and not self._ticks
            self._fence = "" if is_inline_code else fence["mark"]
        self._line_start = self._line_end = self._ticks = ""

    def _line_closes_fence(self) -> bool:
        fence = _FENCE.match(self._line_start)
        return bool(fence and fence["mark"].startswith(self._fence) and not fence["info"].strip())


def _ends_in_opening_mark(words: str) -> bool:
    before = words.rstrip(_TWO_WAY_MARKS)
    if before == words:
        return words.endswith(_OPENING_MARKS)
    return not before or before.endswith((" ", *_COLONS, *_OPENING_MARKS))
