"""Lift tool calls out of a model's answer as it streams.

Prose is passed on at once, but for a tail that might be the start of an opener. From the first
opener that is not in code, the rest of the reply is kept, and read whole when it ends. Little comes
after a call, and no call could be sent before the end in any case.

Invariants:

- The result does not depend on how the text is cut.
- Work is linear. Only the tail, which is bounded, is searched more than once.
- A block that is not taken for a call is shown exactly as it was written.
- A block that is cut off is never a call.
"""

import re
from collections.abc import Callable

from .._conversation.values import Call
from .._json import Malformed
from .calls import Schemas, UnknownTool, names_a_tool, to_call
from .cursor import Cursor, Match, any_of, first_word, markup
from .prose import Context, Prose
from .syntaxes import FAMILIES, HEREDOCS, MARKER, Syntax

# Some templates put <think> in the prompt, so that only its closer comes.
_THOUGHT_END = "</think>"
# After its calls, a model that does not stop repeats the closer, or invents results or a turn.
_PAST_THE_TURN = (
    r"RCC_|\nRCC\b|<tool_result|<tool_response>|\[TOOL_RESULTS\]|</s>|<[|｜][\w▁]{1,32}[|｜]?>"
)
_SENTENCE_GOES_ON = re.compile(r" [a-z(]|[.,;:)\"'`”’」，。、；]")
_NEXT_WORD = re.compile(r" [a-z]")
_LOOKAHEAD = 2  # Characters that those two patterns need.


class Syntaxes:
    """The syntaxes of one tool mode, and patterns that find any of their openers.

    An opener begins with one of `initials`, or at the start of a reply with one of
    `_REPLY_INITIALS`. Prose that has none of them passes without a search.
    """

    def __init__(self, *syntaxes: Syntax, lone_closers: tuple[str, ...], initials: str) -> None:
        self.all = syntaxes
        self.first = any_of(*(s.opener for s in syntaxes if s.opens_reply))
        self.anywhere = any_of(*(s.opener for s in syntaxes if not s.opens_reply), *lone_closers)
        self.initial = re.compile(f"[{re.escape(initials)}]")


_REPLY_INITIALS = tuple("<{`Rt")
NATIVE = Syntaxes(*FAMILIES, lone_closers=(_THOUGHT_END,), initials="<[")
TAUGHT = Syntaxes(*HEREDOCS, *FAMILIES, lone_closers=(_THOUGHT_END, MARKER), initials="<[-*•R")


class Harvester:
    """Reads one answer. `feed` and `close` return the text to show, and fill in `calls`."""

    def __init__(
        self, syntaxes: Syntaxes, schemas: Schemas, was_in_a_result: Callable[[str], bool]
    ) -> None:
        self.calls: list[Call] = []
        self.problem: str | None = None
        """What was wrong with a block that was meant as a call, in words for the model."""
        self.began_in_thought = False
        self._syntaxes = syntaxes
        self._schemas = schemas
        self._was_in_a_result = was_in_a_result
        self._prose = Prose()
        self._tail = ""  # What might be the start of an opener.
        self._kept: list[str] = []  # All from the first opener on.
        self._ready: list[str] = []  # Prose to show. White space waits here for the first word.
        self._has_words = False
        self._has_hidden = False  # Whether a block has been taken out.

    def feed(self, text: str) -> str:
        if self._kept:
            self._kept.append(text)
            return ""
        text = self._tail + text
        if self._has_words and not self._tail and not self._syntaxes.initial.search(text):
            self._prose.add(text)
            return text
        self._tail = text[self._stream(text) :]
        return self._take() if self._has_words else ""

    def close(self) -> str:
        had_words = self._has_words
        self._read(Cursor("".join(self._kept) or self._tail))
        text = self._take()
        if not self._has_hidden:
            return text
        # The white space that stood around the blocks goes with them.
        return text.rstrip() if had_words else text.strip()

    def _stream(self, text: str) -> int:
        """Show all that is certain to be prose, and return where the undecided tail starts."""
        at = 0
        while opener := self._next_opener(text, at, partial=True):
            self._show(text[at : opener.start()])
            if opener.partial or opener.end() + _LOOKAHEAD > len(text):
                return opener.start()
            if not self._skip_marker(opener):
                self._kept.append(text[opener.start() :])
                return len(text)
            at = opener.end()
        self._show(text[at:])
        return len(text)

    def _read(self, cursor: Cursor) -> None:
        """Read the rest of a reply that has ended."""
        while True:
            opener = self._next_opener(cursor.text, cursor.at, partial=False)
            prose = cursor.text[cursor.at : opener.start() if opener else None]
            invented = re.search(_PAST_THE_TURN, prose) if self._has_hidden else None
            self._show(prose[: invented.start()] if invented else prose)
            if opener is None or invented:
                return
            if self._skip_marker(opener):
                cursor.at = opener.end()
            else:
                cursor.at = opener.start()
                self._read_block(cursor)

    def _next_opener(self, text: str, at: int, *, partial: bool) -> "Match | None":
        syntaxes = self._syntaxes
        start = first_word(text, at)
        may_open_reply = not self._has_words and text.startswith(_REPLY_INITIALS, start)
        if may_open_reply and (
            opener := markup(syntaxes.first).match(text, start, partial=partial)
        ):
            return opener
        initial = syntaxes.initial.search(text, at)
        return initial and markup(syntaxes.anywhere).search(text, initial.start(), partial=partial)

    def _skip_marker(self, opener: Match) -> bool:
        """Show or drop a marker that opens no block, and return whether this was one."""
        if opener[0] == _THOUGHT_END and self._ends_thought(opener):
            self.began_in_thought = True
            self.calls, self.problem = [], None  # They were only drafts.
            self._prose.add("\n")
            self._ready.append("" if opener.string.startswith("\n", opener.end()) else "\n\n")
        elif opener[0] == MARKER and self._stands_alone(opener):
            pass  # Small models sign an answer with it.
        elif opener[0] in (_THOUGHT_END, MARKER) or self._prose.context() is Context.IN_CODE:
            self._show(opener[0])
        else:
            return False
        return True

    def _stands_alone(self, marker: Match) -> bool:
        ends_line = marker.string[marker.end() : marker.end() + 1] in ("", "\r", "\n")
        return ends_line and self._prose.context() is Context.OWN_LINE

    def _ends_thought(self, closer: Match) -> bool:
        if self.began_in_thought or self._prose.has_think_tag():
            return False
        is_subject = _NEXT_WORD.match(closer.string, closer.end())
        return not is_subject and self._prose.context() in (
            Context.OWN_LINE,
            Context.AFTER_SENTENCE,
        )

    def _read_block(self, cursor: Cursor) -> None:
        start = cursor.at
        syntax = next(s for s in self._syntaxes.all if markup(s.opener).match(cursor.text, start))
        calls, problem = [], None
        try:
            calls = [to_call(written, self._schemas) for written in syntax.read(cursor)]
        except Malformed as error:
            problem = error
        block = cursor.text[start : cursor.at]
        if self._is_quoted(block, cursor, syntax) or not self._is_for_us(block, syntax, problem):
            self._prose.add_quoted_block()
            self._ready.append(block)
            self._has_words = True
            return
        self.calls += calls
        self.problem = str(problem) if problem else self.problem
        self._has_hidden = True
        self._prose.add("\n")

    def _is_quoted(self, block: str, after: Cursor, syntax: Syntax) -> bool:
        """Whether the model only shows this block, as part of a sentence or as an example."""
        is_one_line = "\n" not in block
        sentence_goes_on = bool(_SENTENCE_GOES_ON.match(after.text, after.at))
        match self._prose.context():
            case Context.OWN_LINE:
                return is_one_line and sentence_goes_on
            case Context.INDENTED:
                return not syntax.is_taught
            case Context.AFTER_SENTENCE:
                return sentence_goes_on
            case Context.AFTER_COLON:
                return is_one_line or sentence_goes_on
        return True

    def _is_for_us(self, block: str, syntax: Syntax, problem: Malformed | None) -> bool:
        """Whether the model itself meant this block as a call to a declared tool."""
        if self._was_in_a_result(block):
            return False
        if syntax.is_taught:
            return "{" in block or self._prose.context() is Context.OWN_LINE
        # A client may teach the model tools of its own in the prompt, and read those calls itself.
        if isinstance(problem, UnknownTool):
            return False
        return problem is None or names_a_tool(block, self._schemas)

    def _show(self, text: str) -> None:
        self._prose.add(text)
        self._ready.append(text)
        self._has_words = self._has_words or bool(text.strip())

    def _take(self) -> str:
        text = "".join(self._ready)
        self._ready.clear()
        return text
