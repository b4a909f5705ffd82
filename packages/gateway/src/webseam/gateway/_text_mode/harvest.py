"""Lift tool calls out of a model's answer as it streams.

Prose is passed on at once, but for a tail that might be the start of a marker. From the first
opener that is not in code, the rest of the reply is kept, and read whole when it ends. Little comes
after a call, and no call could be sent before the end in any case.

Invariants:

- The result does not depend on how the text is cut.
- Work is linear. Only the tail, which is bounded, is searched more than once.
- A block that is not taken for a call is shown exactly as it was written.
- A block that is cut off is never a call.
- A result that the model copies keeps its words, and loses the tags that we put around it.
"""

import re
from collections.abc import Callable

from .._conversation.values import Call
from .._json import Malformed
from .calls import Schemas, UnknownTool, names_a_tool, to_call
from .cursor import Cursor, Match, markup
from .markers import RESULT_END, RESULT_START, THOUGHT_END, Markers, is_stray
from .prose import Context, Prose
from .syntaxes import MARKER, Syntax

# After its calls, a model that does not stop repeats the closer, or invents results or a turn.
_PAST_THE_TURN = (
    r"RCC_|\nRCC\b|<tool_result|<tool_response>|\[TOOL_RESULTS\]|</s>|<[|｜][\w▁]{1,32}[|｜]?>"
)
_SENTENCE_GOES_ON = re.compile(r" [a-z(]|[.,;:)\"'`”’」，。、；]")
_NEXT_WORD = re.compile(r" [a-z]")
_LOOKAHEAD = 2  # Characters that those two patterns need.


class Harvester:
    """The reader of one answer. `feed` and `close` return the text to show, and fill in `calls`."""

    def __init__(
        self, markers: Markers, schemas: Schemas, was_in_a_result: Callable[[str], bool]
    ) -> None:
        self.calls: list[Call] = []
        self.problem: str | None = None
        """What was wrong with a block that was meant as a call, in words for the model."""
        self.began_in_thought = False
        self._markers = markers
        self._schemas = schemas
        self._was_in_a_result = was_in_a_result
        self._prose = Prose()
        self._undecided = ""  # The tail that might be the start of a marker.
        self._from_first_block: list[str] = []
        self._to_show: list[str] = []  # White space waits here for the first word.
        self._has_words = False
        self._has_removed_block = False
        self._is_in_copied_result = False

    def feed(self, text: str) -> str:
        if self._from_first_block:
            self._from_first_block.append(text)
            return ""
        if self._has_words and not self._undecided and not self._markers.initial.search(text):
            self._prose.add(text)
            return text
        text = self._undecided + text
        self._undecided = text[self._show_certain_prose(text) :]
        return self._take_shown() if self._has_words else ""

    def close(self) -> str:
        had_words = self._has_words
        self._read_to_end(Cursor("".join(self._from_first_block) or self._undecided))
        text = self._take_shown()
        if not self._has_removed_block:
            return text
        # The white space that stood around the blocks goes with them.
        return text.rstrip() if had_words else text.strip()

    def _show_certain_prose(self, text: str) -> int:
        """Show all that is certain to be prose, and return where the undecided tail starts."""
        at = 0
        while marker := self._next_marker(text, at, partial=True):
            self._show(text[at : marker.start()])
            if marker.partial or marker.end() + _LOOKAHEAD > len(text):
                return marker.start()
            if self._opens_block(marker):
                self._from_first_block.append(text[marker.start() :])
                return len(text)
            self._show_or_drop(marker)
            at = marker.end()
        self._show(text[at:])
        return len(text)

    def _read_to_end(self, cursor: Cursor) -> None:
        while True:
            marker = self._next_marker(cursor.text, cursor.at, partial=False)
            prose = cursor.text[cursor.at : marker.start() if marker else None]
            invented = re.search(_PAST_THE_TURN, prose) if self._has_removed_block else None
            self._show(prose[: invented.start()] if invented else prose)
            if marker is None or invented:
                return
            if self._opens_block(marker):
                cursor.at = marker.start()
                self._read_block(cursor)
            elif self._has_removed_block and marker[0].startswith(RESULT_START):
                return  # It answers a call that has not run yet.
            else:
                self._show_or_drop(marker)
                cursor.at = marker.end()

    def _next_marker(self, text: str, at: int, *, partial: bool) -> "Match | None":
        return self._markers.find(text, at, opens_reply=not self._has_words, partial=partial)

    def _opens_block(self, marker: Match) -> bool:
        return not is_stray(marker) and self._prose.context() is not Context.IN_CODE

    def _show_or_drop(self, marker: Match) -> None:
        """Deal with a marker that opens no block. It is text, unless it can only be markup."""
        written, context = marker[0], self._prose.context()
        if written == THOUGHT_END and self._ends_thought(marker):
            self.began_in_thought = True
            self.calls, self.problem = [], None  # They were only drafts.
            self._prose.add("\n")
            self._to_show.append("" if marker.string.startswith("\n", marker.end()) else "\n\n")
        elif written == MARKER and context is Context.OWN_LINE and _ends_line(marker):
            pass  # Small models sign an answer with it.
        elif written.startswith(RESULT_START) and context is not Context.IN_CODE:
            self._is_in_copied_result = True
        elif written == RESULT_END and self._is_in_copied_result:
            self._is_in_copied_result = False
        else:
            self._show(written)

    def _ends_thought(self, closer: Match) -> bool:
        if self.began_in_thought or self._prose.has_think_tag():
            return False
        starts_sentence = _NEXT_WORD.match(closer.string, closer.end())
        stands_apart = self._prose.context() in (Context.OWN_LINE, Context.AFTER_SENTENCE)
        return stands_apart and not starts_sentence

    def _read_block(self, cursor: Cursor) -> None:
        start = cursor.at
        syntaxes = self._markers.syntaxes
        syntax = next(each for each in syntaxes if markup(each.opener).match(cursor.text, start))
        calls, problem = [], None
        try:
            calls = [to_call(written, self._schemas) for written in syntax.read(cursor)]
        except Malformed as error:
            problem = error
        block = cursor.text[start : cursor.at]
        if self._is_quoted(block, cursor, syntax) or not self._is_for_us(block, syntax, problem):
            self._prose.add_quoted_block()
            self._to_show.append(block)
            self._has_words = True
            return
        self.calls += calls
        self.problem = str(problem) if problem else self.problem
        self._has_removed_block = True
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
        self._to_show.append(text)
        self._has_words = self._has_words or bool(text.strip())

    def _take_shown(self) -> str:
        text = "".join(self._to_show)
        self._to_show.clear()
        return text


def _ends_line(marker: Match) -> bool:
    return marker.string[marker.end() : marker.end() + 1] in ("", "\r", "\n")
